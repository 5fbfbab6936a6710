"""Size limits for imports, each far above the size of a real export."""

from docentbot.engine.domain.errors import DocentError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 20 * MEGABYTE
"""Telegram's download limit for bots."""
MAX_UNPACKED_BYTES = 50 * MEGABYTE
MAX_ARCHIVE_MEMBERS = 5_000
MAX_ROWS = 100_000
MAX_LINES = 10 * MAX_ROWS
"""Includes blank lines and line breaks inside reviews."""
MAX_JSON_CONTAINERS = 10 * MAX_ROWS


def check_file_size(name: str, size: int) -> None:
    """Raise `DocentError`, naming the file `name`, if `size` exceeds `MAX_FILE_BYTES`."""
    if size > MAX_FILE_BYTES:
        raise DocentError(f"{name} is too large: the limit is {MAX_FILE_BYTES // MEGABYTE} MB.")


def make_row_limit_error() -> DocentError:
    """Return the error for a file with more than `MAX_ROWS` rows."""
    return DocentError(f"That file is too long: the limit is {MAX_ROWS:,} rows. Split it in parts.")
