"""`docent backup` and `docent restore`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from docentbot.bot.settings import Settings
from docentbot.bot.telegram.locks import acquire_serve_lock
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.storage.database import DATABASE_FILE_NAME
from docentbot.engine.storage.schema import check_database, migrate_database, open_read_only
from docentbot.engine.storage.snapshots import create_snapshot_directory, lock_snapshots


def backup(
    where: Annotated[
        str | None, typer.Argument(help="A new file, or a folder. Default: DOCENT_HOME/backups.")
    ] = None,
) -> None:
    """Copy people's data to one file. Safe while the bot is running."""
    home = Settings().docent_home
    if not (home / DATABASE_FILE_NAME).exists():
        raise DocentError(f"There is nothing to back up in {home}. Check DOCENT_HOME.")
    target = Path(where) if where else None
    if target and str(where).endswith(("/", os.sep)):
        target.mkdir(mode=0o700, exist_ok=True)
    if target is None or target.is_dir():
        target = (
            target or _ensure_backup_directory(home)
        ) / f"docent-{_format_current_time()}.sqlite3"
    if target.exists():
        raise DocentError(f"{target} already exists. Name a new file, or a folder.")
    if not target.parent.is_dir():
        raise DocentError(f"There is no folder {target.parent}.")
    with (
        lock_snapshots(home),
        _create_snapshot(home, home / DATABASE_FILE_NAME, target.parent) as snapshot_path,
    ):
        snapshot_path.replace(target)
    print(f"Backed up to {target}")


def restore(file: Annotated[Path, typer.Argument(help="A file from `docent backup`.")]) -> None:
    """Replace people's data with a backup. What it replaces is kept."""
    home = Settings().docent_home
    database_path = home / DATABASE_FILE_NAME
    with (
        acquire_serve_lock(home, "Stop it, then restore."),
        lock_snapshots(home),
        _create_snapshot(home, file, home) as snapshot_path,
    ):
        backup_path = (
            _ensure_backup_directory(home) / f"before-restore-{_format_current_time()}.sqlite3"
        )
        if database_path.exists():
            _preserve_database(database_path, backup_path)
            print(f"What was there is now in {backup_path}")
        database_path.touch(mode=0o600)
        # Use SQLite's backup API, so that the replacement is atomic and visible to an open console.
        with (
            closing(sqlite3.connect(snapshot_path)) as source,
            closing(sqlite3.connect(database_path)) as database,
        ):
            source.backup(database)
            database.execute("PRAGMA journal_mode = WAL")
    print(f"Restored {file}")


@contextmanager
def _create_snapshot(home: Path, path: Path, directory: Path) -> Iterator[Path]:
    """Yield a verified, migrated, owner-only copy of the database at `path`.

    The copy is a single temporary file inside `directory`, so that it can be renamed atomically.
    Its location is recorded in `home`.
    """
    check_database(path)
    with create_snapshot_directory(home, directory) as temporary_directory:
        snapshot_path = temporary_directory / DATABASE_FILE_NAME
        snapshot_path.touch(mode=0o600)
        try:
            with (
                open_read_only(path) as source,
                closing(sqlite3.connect(snapshot_path)) as database,
            ):
                source.backup(database)
            migrate_database(snapshot_path)
            # The queues contain message text, and a restored bot must not resend old replies.
            with closing(sqlite3.connect(snapshot_path)) as database:
                database.executescript(
                    "PRAGMA journal_mode = DELETE; DELETE FROM inbox; DELETE FROM outbox; VACUUM"
                )
        except sqlite3.Error as error:
            raise DocentError(f"Cannot copy {path} into {directory}: {error}.") from error
        yield snapshot_path


def _preserve_database(database_path: Path, backup_path: Path) -> None:
    """Save the database at `database_path` to `backup_path`, even if it is corrupt."""
    try:
        check_database(database_path)
    except DocentError:
        # SQLite can neither copy nor overwrite a corrupt database, so move its files.
        for suffix in ("-wal", "-shm", ""):
            if (file_path := Path(f"{database_path}{suffix}")).exists():
                file_path.rename(f"{backup_path}{suffix}")
    else:
        with _create_snapshot(
            database_path.parent, database_path, backup_path.parent
        ) as snapshot_path:
            snapshot_path.replace(backup_path)


def _ensure_backup_directory(home: Path) -> Path:
    """Return the backup directory in `home`, creating it if needed."""
    directory = home / "backups"
    directory.mkdir(mode=0o700, exist_ok=True)
    return directory


def _format_current_time() -> str:
    """Return the local time, to the millisecond, for use in a file name."""
    return datetime.now().astimezone().strftime("%Y-%m-%d-%H%M%S-%f")[:-3]
