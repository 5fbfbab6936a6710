"""No copy of a user's data outlives its retention period, and a full disk is reported plainly."""

import signal
import sqlite3
import subprocess
import sys

import pytest

from docentbot.bot.telegram.logs import RedactingFormatter
from docentbot.engine.storage.database import Database
from tests.telegram.botapi.runner import wait_until
from tests.telegram.conftest import bot_runner, telegram  # noqa: F401

DAY_SECONDS = 86_400
KILL_DURING_SNAPSHOT = """import os, signal
from docentbot.bot.commands import backup
backup.migrate_database = lambda path: os.kill(os.getpid(), signal.SIGKILL)"""
LIMIT_FILE_SIZE = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))"

requires_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and rlimits")


def run_docent(setup_code, *arguments, stdin=""):
    """Run `docent` with `arguments` and `stdin` in a process that first runs `setup_code`."""
    code = f"{setup_code}\nfrom docentbot.bot.cli import main\nmain()"
    command = [sys.executable, "-B", "-c", code, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)


def find_files_with(directory, text):
    paths = directory.rglob("people.sqlite3*")
    return [path for path in paths if text.encode() in path.read_bytes()]


@requires_posix
@pytest.mark.parametrize("command", ["backup", "restore"])
def test_forget_removes_the_copy_left_by_a_killed_command(client, home, tmp_path, command):
    user = client.create_client("Zenobia")
    user.send_message("/help")
    argument = tmp_path / "copy" if command == "backup" else home / "people.sqlite3"
    assert run_docent(KILL_DURING_SNAPSHOT, command, argument).returncode == -signal.SIGKILL
    assert len(list(tmp_path.rglob(".docent-*/people.sqlite3"))) == 1
    user.send_callback(user.send_message("/forget").buttons[0].data)
    assert list(tmp_path.rglob(".docent-*")) == find_files_with(tmp_path, "Zenobia") == []


def test_unconfirmed_import_expires_in_the_console(client, home, tmp_path):
    (path := tmp_path / "ratings.csv").write_text("Title,Year,Rating\nQuixotry,1995,4\nHeat,1995,5")
    client.upload_file(path)
    client.advance_clock(6 * DAY_SECONDS)
    assert find_files_with(home, "Quixotry")
    client.create_client("Ben").advance_clock(DAY_SECONDS + 1)
    assert find_files_with(home, "Quixotry") == []


async def test_unconfirmed_import_expires_in_the_server(bot_runner, telegram):  # noqa: F811
    await bot_runner.start()
    await telegram.create_user("Ana").upload_file("a.csv", b"Title,Year,Rating\nHeat,1995,5")
    await bot_runner.stop()
    assert bot_runner.execute_sql("UPDATE pending_imports SET sent_at = 0 RETURNING 1")
    await bot_runner.start()
    await wait_until(lambda: not bot_runner.execute_sql("SELECT 1 FROM pending_imports"))


@requires_posix
@pytest.mark.parametrize("arguments", [["chat"], ["backup"]])
def test_full_disk_prints_no_traceback(client, arguments):
    result = run_docent(LIMIT_FILE_SIZE, *arguments, stdin="/rate Heat 1995 5\n/undo\n" * 20)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "disk" in result.stderr or "too large" in result.stderr


async def test_server_waits_for_a_full_disk_without_tracebacks(
    bot_runner,  # noqa: F811
    telegram,  # noqa: F811
    monkeypatch,
    caplog,
):
    error = sqlite3.OperationalError("database or disk is full")
    error.sqlite_errorname = "SQLITE_FULL"
    await bot_runner.start()
    with monkeypatch.context() as patch:
        patch.setattr(Database, "_write_batch", lambda self, units: [error] * len(units))
        patch.setattr(caplog.handler, "formatter", RedactingFormatter([]))
        action = telegram.create_user("Ana").send_message("/help")
        await wait_until(lambda: "Cannot store updates" in caplog.text)
    assert "disk is full" in caplog.text and 'File "' not in caplog.text
    assert (await action).text
