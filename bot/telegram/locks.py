"""File locks between processes that share a home directory. Each is released at process exit."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from docentbot.engine.domain.errors import DocentError


@contextmanager
def acquire_serve_lock(home: Path, advice: str) -> Iterator[None]:
    """Hold the `docent serve` lock on `home`; if it is taken, raise an error ending in `advice`."""
    try:
        lock = _create_lock(home, "serve.lock")
        lock.acquire(timeout=0.5)
    except Timeout:
        raise DocentError(f"`docent serve` is already running on {home}. {advice}") from None
    except OSError as error:
        raise DocentError(f"Cannot write in {home}: {error.strerror}. Check DOCENT_HOME.") from None
    try:
        yield
    finally:
        lock.release()


def create_sending_lock(home: Path) -> BaseFileLock:
    """Return the lock in `home` that a process must hold to send requests from the outbox."""
    return _create_lock(home, "outbox.lock")


def try_acquire(lock: BaseFileLock) -> bool:
    """Acquire `lock` without blocking, and return whether that succeeded."""
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


def _create_lock(home: Path, name: str) -> BaseFileLock:
    """Return a lock on the file `name` in `home`, creating the directory if needed."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(home / name, mode=0o600)
