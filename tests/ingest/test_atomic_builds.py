"""A shelf remains usable after a failed, killed or concurrent build."""

import errno
import multiprocessing
import os
import signal
import stat
from functools import partial

import pytest

from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest import stages
from tests.ingest.samples import CATALOG_CSV

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and file modes")


@pytest.fixture
def shelf_directory(shelf_manager, write_directory, tmp_path):
    """Add the three-item shelf `town` and return its directory."""
    shelf_manager.add_source("csv", write_directory({"items.csv": CATALOG_CSV}), "town")
    return tmp_path / "home/shelves/town"


def write_source(directory, item_id):
    return directory({"items.csv": f"id,title\n{item_id},{item_id}\n"}, item_id)


def add_item(shelf_manager, write_directory, item_id):
    """Add a CSV source that contains only `item_id` to the shelf `town`."""
    return shelf_manager.add_source("csv", write_source(write_directory, item_id), "town")


def add_and_die_during_build(shelves, source_directory):
    stages.STAGES = (stages.Stage("Dying", lambda shelf: os.kill(os.getpid(), signal.SIGKILL)),)
    shelves.add_source("csv", source_directory, "town")


def run_in_processes(*jobs):
    """Run each of `jobs` in a forked process and return the exit codes."""
    processes = [multiprocessing.get_context("spawn").Process(target=job) for job in jobs]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


def count_children(directory):
    """Return the number of files and subdirectories in `directory`."""
    return len(list(directory.iterdir()))


@pytest.mark.parametrize(
    ("error", "expected_type"),
    [
        (OSError(errno.ENOSPC, "No space left"), DocentError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_failed_build_leaves_the_shelf_unchanged(
    shelf_manager, write_directory, shelf_directory, monkeypatch, error, expected_type
):
    def raise_error(shelf):
        raise error

    version = shelf_manager.get_version("town")
    monkeypatch.setattr(stages, "STAGES", (stages.Stage("Failing", raise_error),))
    with pytest.raises(expected_type):
        add_item(shelf_manager, write_directory, "B4")
    assert (shelf_manager.get_version("town"), len(shelf_manager.open_shelf("town").catalog)) == (
        version,
        3,
    )
    assert count_children(shelf_directory / "sources") == 1


@requires_posix
def test_killed_build_releases_its_lock_and_is_cleaned_up(
    shelf_manager, write_directory, shelf_directory
):
    job = partial(add_and_die_during_build, shelf_manager, write_source(write_directory, "B4"))
    assert run_in_processes(job) == [-signal.SIGKILL]
    assert len(shelf_manager.open_shelf("town").catalog) == 3
    assert len(add_item(shelf_manager, write_directory, "B5").catalog) == 4
    assert (
        count_children(shelf_directory / "builds"),
        count_children(shelf_directory / "sources"),
    ) == (1, 2)


@requires_posix
def test_concurrent_builds_preserve_all_sources(shelf_manager, write_directory, shelf_directory):
    jobs = [
        partial(shelf_manager.add_source, "csv", write_source(write_directory, item_id), "town")
        for item_id in ("B4", "B5")
    ]
    assert run_in_processes(*jobs) == [0, 0]
    assert sorted(shelf_manager.open_shelf("town").catalog.ids) == ["B1", "B2", "B3", "B4", "B5"]


def test_old_build_is_retained_while_it_is_open(shelf_manager, write_directory, shelf_directory):
    old_shelf = shelf_manager.open_shelf("town")
    add_item(shelf_manager, write_directory, "B4")
    assert shelf_manager.get_version("town") != old_shelf.version
    assert old_shelf.directory.exists()
    del old_shelf
    shelf_manager.rebuild_shelf("town")
    assert count_children(shelf_directory / "builds") == 1


def test_corrupt_source_is_reported_and_can_be_added_again(
    shelf_manager, write_directory, shelf_directory
):
    next(shelf_directory.glob("sources/*/dataset.json")).write_text("{")
    with pytest.raises(DocentError, match="Add that source again"):
        shelf_manager.rebuild_shelf("town")
    assert (
        len(
            shelf_manager.add_source(
                "csv", write_directory({"items.csv": CATALOG_CSV}), "town"
            ).catalog
        )
        == 3
    )


@requires_posix
def test_library_directories_have_owner_only_permissions(shelf_directory):
    assert {
        stat.S_IMODE(path.stat().st_mode)
        for path in (shelf_directory, *shelf_directory.parents[:2])
    } == {0o700}
