"""Queue primitives shared by the inbox and the outbox."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence

from docentbot.engine.storage.database import Database

log = logging.getLogger(__name__)


async def commit_statement(database: Database, sql: str, parameters: Sequence[object]) -> None:
    """Execute `sql` with `parameters` on `database` and commit it."""
    await database.commit([(sql, [parameters])])


def generate_timestamps() -> Iterator[int]:
    """Yield strictly increasing nanosecond timestamps, usable as row ids before a commit."""
    timestamp = 0
    while True:
        yield (timestamp := max(timestamp + 1, time.time_ns()))


class KeyedQueue[T]:
    """Runs jobs with the same key in order, and jobs with different keys concurrently."""

    def __init__(self, handler: Callable[[T], Awaitable[None]]) -> None:
        self._handler = handler
        self._jobs: dict[Hashable, deque[T]] = {}
        self._workers: dict[Hashable, asyncio.Task[None]] = {}
        self._size = 0

    def __len__(self) -> int:
        """Return the number of pending and running jobs."""
        return self._size

    def enqueue(self, key: Hashable, job: T) -> None:
        """Append `job` to the queue for `key`, starting a worker if that key has none."""
        if key not in self._jobs:
            self._jobs[key] = deque()
            self._workers[key] = asyncio.create_task(self._run_worker(key))
        self._jobs[key].append(job)
        self._size += 1

    def get_pending_jobs(self, key: Hashable) -> Sequence[T]:
        """Return the jobs for `key` that have not started."""
        return self._jobs.get(key, ())

    async def cancel_workers(self) -> None:
        """Cancel all workers and wait for them to exit."""
        workers = list(self._workers.values())
        for worker in workers:
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)

    async def _run_worker(self, key: Hashable) -> None:
        """Run the jobs for `key` until none remain, logging any exception."""
        jobs = self._jobs[key]
        while jobs:
            try:
                await self._handler(jobs.popleft())
            except Exception:
                log.exception("A queued job failed, and stays stored until the next start")
            self._size -= 1
        del self._jobs[key], self._workers[key]


async def wait_until(predicate: Callable[[], bool], timeout_seconds: float) -> bool:
    """Poll `predicate` for up to `timeout_seconds`, and return its final value."""
    deadline = time.monotonic() + timeout_seconds
    while not predicate() and time.monotonic() < deadline:
        await asyncio.sleep(0.02)
    return predicate()
