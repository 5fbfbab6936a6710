"""Runs `docent library` in child processes, so that no chat waits for a download or a build."""

import asyncio
import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)

FIRST_CHECK_SECONDS = 600.0
CHECK_INTERVAL_SECONDS = 24 * 3600.0
_NICENESS = 10
_LIBRARY_COMMAND = (sys.executable, "-P", "-m", "docentbot.bot", "library")


def start_adding_source(home: Path, log_path: Path, *arguments: str) -> None:
    """Start `docent library add` with `arguments` for `home`, appending its output to `log_path`.

    The process outlives this one.
    """
    with log_path.open("ab") as log_file:
        process = subprocess.Popen(
            (*_LIBRARY_COMMAND, "add", *arguments),
            stdin=subprocess.DEVNULL,
            stdout=log_file,
            stderr=log_file,
            env=_create_environment(home),
            start_new_session=True,
        )
    _lower_priority(process.pid)
    threading.Thread(target=process.wait, daemon=True).start()


async def update_library_periodically(home: Path) -> None:
    """Refresh the sources of `home` that are due, once a day, until canceled."""
    await asyncio.sleep(FIRST_CHECK_SECONDS)
    while True:
        try:
            await update_due_sources(home)
        except OSError as error:
            log.warning("Cannot start the library update: %s", error)
        await asyncio.sleep(CHECK_INTERVAL_SECONDS)


async def update_due_sources(home: Path) -> None:
    """Run `docent library update --due` for `home`, and log its result. Canceling ends it."""
    process = await asyncio.create_subprocess_exec(
        *_LIBRARY_COMMAND,
        "update",
        "--due",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=_create_environment(home),
    )
    try:
        _lower_priority(process.pid)
        stdout, stderr = await process.communicate()
    except asyncio.CancelledError:
        # Builds are atomic and crawls resume, so the process may end at any point.
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
        raise
    for line in stdout.decode(errors="replace").splitlines():
        log.info("Library update: %s", line)
    if process.returncode:
        last_line = stderr.decode(errors="replace").strip().rpartition("\n")[2]
        log.warning("The library update ended with status %s: %s", process.returncode, last_line)


def _create_environment(home: Path) -> dict[str, str]:
    """Return the environment of a child process that works on `home`."""
    return os.environ | {"DOCENT_HOME": str(home)}


def _lower_priority(pid: int) -> None:
    """Lower the scheduling priority of the process `pid`, where the platform allows it."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, pid, _NICENESS)
