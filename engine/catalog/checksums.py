"""Checksums of a build's files, which detect damage before any file is opened."""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path

CHECKSUMS_FILENAME = "checksums.json"
LOCK_FILENAME = "lease.sqlite3"
_BLOCK_BYTES = 1 << 20


def write_checksums(directory: Path) -> None:
    """Record the size, modification time and CRC-32 of each file of the build in `directory`."""
    records = [
        (path.relative_to(directory).as_posix(), status.st_size, status.st_mtime_ns, checksum)
        for path in directory.rglob("*")
        if path.is_file() and not path.name.startswith(LOCK_FILENAME)
        for status, checksum in [(path.stat(), _compute_checksum(path))]
    ]
    (directory / CHECKSUMS_FILENAME).write_text(json.dumps(records))


def is_build_intact(directory: Path, *, verify_content: bool = False) -> bool:
    """Return whether every file of the build in `directory` matches its record.

    A file with the recorded size and modification time is read only if `verify_content`.
    """
    try:
        records = json.loads((directory / CHECKSUMS_FILENAME).read_bytes())
        for name, size, modified_ns, checksum in records:
            status = (path := directory / name).stat()
            if status.st_size != size:
                return False
            if verify_content or status.st_mtime_ns != modified_ns:
                if _compute_checksum(path) != checksum:
                    return False
                # Copying a home resets the times. Restore them, so that a file is read only once.
                with suppress(OSError):
                    os.utime(path, ns=(status.st_atime_ns, modified_ns))
    except OSError, ValueError, TypeError:
        return False
    return bool(records)


def _compute_checksum(path: Path) -> int:
    """Return the CRC-32 of the file at `path`."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum
