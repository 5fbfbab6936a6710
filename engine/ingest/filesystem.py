"""Creates, locks, syncs and deletes the library's directories."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from docentbot.engine.ingest.progress import ProgressReporter


def create_private_directories(*directories: Path) -> None:
    """Create each of `directories` that is missing, accessible only to its owner."""
    for directory in directories:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)


@contextmanager
def acquire_file_lock(path: Path, progress: ProgressReporter) -> Iterator[None]:
    """Hold an exclusive lock on `path`, reporting any wait to `progress`.

    The lock is released on process exit, so a killed build never blocks the next.
    """
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress.start_step("Waiting for another change to the library to finish")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def sync_directory(directory: Path) -> None:
    """Fsync every file under `directory`, so it is durable before a manifest references it."""
    for path in filter(Path.is_file, directory.rglob("*")):
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def remove_directory(directory: Path) -> None:
    """Delete `directory`, ignoring errors. The cleanup after the next build tries again."""
    shutil.rmtree(directory, ignore_errors=True)


def prune_subdirectories(parent: Path, retained_names: Collection[str]) -> None:
    """Delete the subdirectories of `parent` whose names are not in `retained_names`."""
    for directory in parent.glob("*"):
        if directory.name not in retained_names:
            remove_directory(directory)
