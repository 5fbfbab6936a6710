"""The exception for errors that the user can correct."""

import errno


class DocentError(Exception):
    """Invalid input or a missing resource. The message states the cause and the remedy."""


def is_storage_error(error: BaseException | None) -> bool:
    """Return whether `error` reports a full or failing disk, or a locked database."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    error_name: str = getattr(error, "sqlite_errorname", "")
    return error_name.startswith(("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR"))
