"""Restores the home that release 0.3.0 wrote, and runs `docent` on it with a fixed clock."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

FIXTURE_DIRECTORY = Path(__file__).parent / "release_0_3_0"
# Thursday 2026-05-28 12:10 UTC: every stored confirmation is unexpired, and no timer is due.
CAPTURE_TIME = 1_779_970_200

# Runs the `docent` entry point with the clock set to the Unix time in its first argument.
_LAUNCHER = """
import sys, time
from importlib.metadata import entry_points

start_time, start_ns = int(sys.argv.pop(1)), time.monotonic_ns()
time.time = lambda: float(start_time)
time.time_ns = lambda: start_time * 10**9 + time.monotonic_ns() - start_ns
(entry_point,) = entry_points(group="console_scripts", name="docent")
sys.exit(entry_point.load()())
"""


def load_dump(connection):
    """Execute the fixture's SQL dump on `connection`."""
    connection.executescript((FIXTURE_DIRECTORY / "people.sql").read_text(encoding="utf-8"))


class ReleasedHome:
    """A writable copy of the fixture under `directory`, with the shelves of `starter_home`."""

    def __init__(self, directory, starter_home):
        self.directory, self.path = directory, directory / "home"
        shutil.copytree(starter_home / "shelves", self.path / "shelves", copy_function=_link_arrays)
        with tarfile.open(FIXTURE_DIRECTORY / "shelves.tar.xz") as archive:
            archive.extractall(self.path, filter="data")
        with self.connect_database() as connection:
            load_dump(connection)

    def connect_database(self):
        return closing(sqlite3.connect(self.path / "people.sqlite3", timeout=30))

    def fetch_rows(self, sql, *parameters):
        with self.connect_database() as connection:
            return connection.execute(sql, parameters).fetchall()

    def start_command(self, *arguments, unix_time=CAPTURE_TIME, environment=None, **options):
        """Start `docent *arguments` at `unix_time`. `options` are passed to `Popen`."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("TELEGRAM_", "DOCENT_"))
        }
        defaults = {"DOCENT_HOME": str(self.path), "TELEGRAM_API_URL": "http://127.0.0.1:9"}
        return subprocess.Popen(
            [sys.executable, "-c", _LAUNCHER, str(unix_time), *arguments],
            cwd=self.directory,
            env=inherited | defaults | {"PYTHONUTF8": "1"} | (environment or {}),
            encoding="utf-8",
            **options,
        )

    def run_command(self, *arguments):
        """Return the output of `docent *arguments`, which must exit with status 0."""
        with self.start_command(*arguments, stdout=subprocess.PIPE) as process:
            output = process.stdout.read()
        assert process.returncode == 0, output
        return output


@dataclass
class JsonResponse:
    """The messages of one line of `docent chat --json`, concatenated."""

    text: str
    items: list[str]
    buttons: dict[str, str]
    """Callback data by label."""


class JsonChatClient:
    """Exchanges lines with `process`, a running `docent chat --json`."""

    def __init__(self, process):
        self._process = process

    def switch_user(self, name, group=None):
        self.send_text(f"/group {group}" if group else "/private")
        self.send_text(f"/as {name}")

    def send_text(self, text):
        return self._send_request({"text": text})

    def send_callback(self, data):
        return self._send_request({"tap": data})

    def _send_request(self, request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        assert line, f"docent chat exited on {request}"
        messages = json.loads(line)["messages"]
        buttons = [button for message in messages for row in message["buttons"] for button in row]
        return JsonResponse(
            text="\n".join(message["text"] for message in messages),
            items=[item for message in messages for item in message["items"]],
            buttons={button["label"]: button.get("data") for button in buttons},
        )


def _link_arrays(source, target):
    (os.link if str(source).endswith(".npy") else shutil.copy2)(source, target)
