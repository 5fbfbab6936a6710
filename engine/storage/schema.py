"""Schema migrations and integrity checks. `user_version` counts the applied migrations."""

import sqlite3
from contextlib import closing
from pathlib import Path

lazy from filelock import FileLock

from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.interaction import hash_review

MIGRATION_PATHS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))


def get_schema_version(connection: sqlite3.Connection) -> int:
    """Return the number of migrations applied to the database of `connection`."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    return version


def migrate_database(path: Path) -> None:
    """Apply the pending migrations to the database at `path`, each in its own transaction."""
    with closing(sqlite3.connect(path)) as connection:
        if get_schema_version(connection) == len(MIGRATION_PATHS):
            return
    with FileLock(f"{path}.migrating", mode=0o600), closing(sqlite3.connect(path)) as connection:
        version = get_schema_version(connection)
        if version > len(MIGRATION_PATHS):
            raise DocentError(f"{path} was written by a newer Docent. Upgrade Docent to open it.")
        connection.execute("PRAGMA journal_mode = WAL")
        connection.create_function("hash_review", 1, hash_review, deterministic=True)
        for number, script_path in enumerate(MIGRATION_PATHS[version:], start=version + 1):
            sql = script_path.read_text(encoding="utf-8")
            connection.executescript(f"BEGIN; {sql}; PRAGMA user_version = {number}; COMMIT")


def open_read_only(path: Path) -> closing[sqlite3.Connection]:
    """Return a context manager for a read-only connection to the database at `path`."""
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True))


def check_database(path: Path) -> None:
    """Raise `DocentError` unless `path` is an intact database that this release supports."""
    if not path.is_file():
        raise DocentError(f"There is no file {path}.")
    try:
        with open_read_only(path) as connection:
            if get_schema_version(connection) > len(MIGRATION_PATHS):
                raise DocentError(f"{path} was written by a newer Docent. Upgrade to open it.")
            connection.execute("SELECT person, preferences FROM people LIMIT 1")
            (integrity_result,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.Error as error:
        raise DocentError(f"{path} is damaged, or is not Docent's database: {error}.") from error
    if integrity_result != "ok":
        raise DocentError(f"{path} is damaged: {' '.join(integrity_result.split())}.")
