"""A shelf with a missing or corrupt file is rebuilt, and never blocks /export or /forget."""

import os
import shutil

import pytest

from docentbot.engine.ingest import operations
from tests.chat_client import BotHarness, ChatClient
from tests.ingest.samples import CATALOG_CSV

DAMAGE_FUNCTIONS = {
    "deleted": lambda path: path.unlink(),
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "overwritten": lambda path: path.write_bytes(b"\xff" * path.stat().st_size),
}


@pytest.fixture
def shelf(shelf_manager, write_directory):
    """Return the three-item shelf `town`."""
    return shelf_manager.add_source("csv", write_directory({"items.csv": CATALOG_CSV}), "town")


@pytest.fixture
def reader(shelf, tmp_path):
    """Yield a client on the shelf `town`, in a home whose default shelf is a copy of it."""
    shutil.copytree(tmp_path / "home/shelves/town", tmp_path / "home/shelves/films")
    bot = BotHarness(tmp_path / "home")
    client = ChatClient(bot, "Ana")
    client.send_message("/town")
    yield client
    bot.close()


@pytest.mark.parametrize("damage", DAMAGE_FUNCTIONS)
def test_damage_to_any_file_triggers_a_rebuild(shelf_manager, shelf, monkeypatch, damage):
    rebuilt_paths = []
    paths = [path for path in shelf.directory.rglob("*") if path.is_file() and path.stat().st_size]
    for path in paths:
        content = path.read_bytes()

        def restore_file(*_, path=path, content=content):
            rebuilt_paths.append(path)
            path.write_bytes(content)

        monkeypatch.setattr(operations, "rebuild_shelf", restore_file)
        shelf_manager.open_shelf("town")
        DAMAGE_FUNCTIONS[damage](path)
        shelf_manager.open_shelf("town")
    assert rebuilt_paths == paths and len(paths) > 20


@pytest.mark.parametrize("damage", DAMAGE_FUNCTIONS)
def test_damaged_manifest_is_restored_with_its_sources(shelf_manager, shelf, damage):
    DAMAGE_FUNCTIONS[damage](path := shelf.directory.parents[1] / "shelf.json")
    assert "town" in shelf_manager.list_names()
    assert len(shelf_manager.open_shelf("town").catalog) == 3
    assert '"csv"' in path.read_text()


def test_full_verification_detects_damage_that_keeps_the_timestamp(shelf_manager, shelf):
    status = (path := shelf.directory / "titles/words.txt").stat()
    DAMAGE_FUNCTIONS["overwritten"](path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert shelf_manager.open_shelf("town", verify_content=True).version != shelf.version


def test_lazily_opened_file_that_is_lost_while_running_is_rebuilt(reader, shelf):
    reader.bot.restart()
    reader.send_message("/help")
    shutil.rmtree(shelf.directory / "preference")
    assert reader.send_message("/picks").items


def test_export_and_forget_work_when_no_shelf_can_be_rebuilt(reader, tmp_path):
    reader.send_message("/rate B1 5")
    for pattern in ("*/builds/*/label.json", "*/sources/*/dataset.json", "*/shelf.json*"):
        for path in (tmp_path / "home/shelves").glob(pattern):
            path.write_text("{")
        if pattern.endswith("label.json"):
            continue
        reader.bot.restart()
        assert "is damaged" in reader.send_message("/picks")
        assert "docent-export" in reader.send_message("/export")
    reader.send_callback(reader.send_message("/forget").buttons[0].data)
    assert reader.bot.run(reader.bot.database.fetch_rows("SELECT * FROM people")) == []
