"""The `docent library` command, and the first-run download prompt."""

from dataclasses import replace

import pytest
import typer
from typer.testing import CliRunner

from docentbot.bot.commands import library
from docentbot.bot.settings import Settings
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest import sources
from docentbot.engine.ingest.sources.base import Release
from tests.ingest import samples
from tests.ingest.samples import write_files


def run_command(*arguments, input=None, app=library.app):
    """Invoke `app` with `arguments` and `input`, and return its standard output."""
    return (
        CliRunner()
        .invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)
        .stdout
    )


@pytest.fixture(autouse=True)
def _use_loopback_urls(monkeypatch, file_server):
    """Replace every source's download URLs with URLs of `file_server`."""
    files = {"movietweetings": samples.MOVIETWEETINGS, "wikipedia": samples.WIKIPEDIA}
    local_sources = []
    for source in sources.SOURCES:
        urls = tuple(file_server.url + name for name in files.get(source.name, ["none"]))
        local_sources.append(replace(source, releases=source.releases and (Release(urls, 30),)))
    monkeypatch.setattr(sources, "SOURCES", tuple(local_sources))


@pytest.fixture
def interactive_terminal(monkeypatch):
    """Make the command behave as if it were attached to a terminal."""
    monkeypatch.setattr(library, "_is_interactive", lambda: True)


def run_first_download_prompt(answer):
    """Answer the first-run download prompt with `answer` and return the output."""
    app = typer.Typer()
    app.command()(lambda: library.offer_first_download(Settings()))
    return run_command(input=answer, app=app)


def test_source_can_be_added_listed_and_removed(write_directory):
    ratings = "user,item,rating\nana,B1,8\nana,B7,9\n"
    files = write_directory({"items.csv": samples.CATALOG_CSV, "ratings.csv": ratings})
    add_output = run_command(
        "add", "csv", "--from", files, "--shelf", "town", "--medium", "book", "--scale", "10"
    )
    assert add_output.splitlines() == [
        "Added csv: 3 titles, 1 rating.",
        "Set aside 1 rating of titles that are not on the shelf.",
        "The town shelf has 3 books and 1 rating by 1 rater.",
    ]
    list_output = run_command("list")
    assert str(files) in list_output
    assert all(source.name in list_output for source in sources.SOURCES)
    assert "Removed" not in run_command("remove", "--shelf", "town", input="n\n")
    assert run_command("remove", "csv") == "Removed the town shelf.\n"


def test_license_and_size_are_shown_before_download(interactive_terminal, file_server):
    output = run_command("add", "movietweetings", input="n\n")
    assert "about 30 MB" in output and "MIT" in output
    assert not file_server.requests


def test_download_prompt_is_skipped_without_a_terminal():
    assert run_first_download_prompt("y\n") == ""


def test_download_prompt_is_shown_once(interactive_terminal, file_server):
    assert "docent library add wikipedia" in run_first_download_prompt("n\n")
    assert run_first_download_prompt("y\n") == ""
    assert not file_server.requests


@pytest.mark.parametrize(
    ("answer", "expected_sources"), [("y", ["wikidata", "openlibrary"]), ("n", [])]
)
def test_live_sources_are_offered_for_the_background(
    interactive_terminal, monkeypatch, answer, expected_sources
):
    started_sources = []
    monkeypatch.setattr(
        library, "start_adding_source", lambda home, log_path, name: started_sources.append(name)
    )
    output = run_first_download_prompt(f"n\n{answer}\n")
    assert "hours" in output and "DOCENT_CONTACT" in output
    assert started_sources == expected_sources


def test_failed_first_download_is_not_fatal(interactive_terminal, shelf_manager):
    output = run_first_download_prompt("y\n")
    assert "Could not download" in output and "Going on without" in output
    assert shelf_manager.get_source_entries("films") == ()


def test_accepting_the_prompt_adds_movietweetings_and_posters(
    interactive_terminal, shelf_manager, file_server, monkeypatch
):
    starter_dataset = Dataset([ItemRecord("tt9000009", "In Place of the Starter")])
    monkeypatch.setattr(
        "docentbot.engine.ingest.shelf_writer.load_starter_datasets",
        lambda medium: [starter_dataset],
    )
    write_files(file_server.directory, samples.MOVIETWEETINGS | samples.WIKIPEDIA)
    run_first_download_prompt("y\n")
    assert shelf_manager.open_shelf("films").catalog.find_item("tt9000001").image
