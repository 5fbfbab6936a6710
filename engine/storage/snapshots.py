"""Temporary directories for copies of the database, and their removal after a crash."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from docentbot.engine.storage.database import DATABASE_FILE_NAME

_DIRECTORY_PATTERN = ".docent-????????"
_LOCK_FILENAME = "snapshots.lock"
_RECORD_SUFFIX = ".snapshot"


@contextmanager
def create_snapshot_directory(home: Path, parent: Path) -> Iterator[Path]:
    """Yield a temporary directory in `parent`, recorded in `home` so that a crash cannot leak it.

    The caller must hold `lock_snapshots`.
    """
    token = secrets.token_hex(4)
    directory, record_path = parent.absolute() / f".docent-{token}", home / (token + _RECORD_SUFFIX)
    try:
        # A full disk in `home` must not prevent a backup to another disk.
        with suppress(OSError):
            record_path.write_bytes(bytes(directory))
        directory.mkdir(mode=0o700)
        yield directory
    finally:
        _remove_directory(directory)
        record_path.unlink(missing_ok=True)


@contextmanager
def lock_snapshots(home: Path) -> Iterator[None]:
    """Remove the abandoned snapshots of `home`, and hold the lock that protects new ones."""
    remove_abandoned_snapshots(home)
    with FileLock(home / _LOCK_FILENAME, mode=0o600):
        yield


def remove_abandoned_snapshots(home: Path) -> None:
    """Remove the snapshot directories of `home`, unless a backup or restore is running."""
    record_paths = list(home.glob(f"*{_RECORD_SUFFIX}"))
    # Release 0.3.0 kept no records.
    directories = [*home.glob(_DIRECTORY_PATTERN), *home.glob(f"backups/{_DIRECTORY_PATTERN}")]
    if not record_paths and not directories:
        return
    # A busy lock raises `Timeout`, which is an `OSError`. The next call tries again.
    with suppress(OSError), FileLock(home / _LOCK_FILENAME, mode=0o600, blocking=False):
        for directory in directories:
            _remove_directory(directory)
        for record_path in record_paths:
            directory = Path(os.fsdecode(record_path.read_bytes()))
            if directory.match(_DIRECTORY_PATTERN):
                _remove_directory(directory)
            record_path.unlink()


def _remove_directory(directory: Path) -> None:
    """Remove `directory` if it exists and contains only a database and its auxiliary files."""
    if directory.is_dir():
        paths = list(directory.iterdir())
        if all(path.name.startswith(DATABASE_FILE_NAME) for path in paths):
            shutil.rmtree(directory)
