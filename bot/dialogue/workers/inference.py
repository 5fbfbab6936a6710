"""Execution of short `Curator` calls, which are half of the bot's CPU time under load."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Concatenate

from docentbot.bot.dialogue.workers.process import WorkerExitedError, WorkerProcess
from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.curator import Curator

type Task[**P, T] = Callable[Concatenate[Curator, P], T]

# The worker starts at this many concurrent calls, which a console or an idle bot never reaches.
WORKER_START_CONCURRENCY = 4

_curator_cache: dict[Path, Curator] = {}
"""In the worker process: a curator for the last requested build of each shelf."""


class InferenceExecutor:
    """Runs curator calls in threads, or in a worker process under load.

    The calls have no side effects, so a call is retried in a thread if the process exits.
    """

    def __init__(self) -> None:
        self._worker = WorkerProcess()
        self._startup_task: asyncio.Task[None] | None = None
        self._thread_call_count = 0

    async def run[**P, T](
        self,
        task: Task[P, T],
        curator: Curator,
        /,
        *arguments: P.args,
        **keyword_arguments: P.kwargs,
    ) -> T:
        """Like `asyncio.to_thread`, for a `task` whose first argument is `curator`."""
        if self._startup_task is None and self._thread_call_count >= WORKER_START_CONCURRENCY:
            self._startup_task = asyncio.create_task(self._start_worker())
        if self._startup_task and self._startup_task.done():
            try:
                return await run_in_worker(
                    self._worker, task, curator, *arguments, **keyword_arguments
                )
            except WorkerExitedError:
                self._startup_task = None
        self._thread_call_count += 1
        try:
            return await asyncio.to_thread(task, curator, *arguments, **keyword_arguments)
        finally:
            self._thread_call_count -= 1

    def close(self) -> None:
        """Stop the worker process."""
        self._worker.close()

    async def _start_worker(self) -> None:
        """Start the worker process and wait until it has imported this module."""
        with suppress(WorkerExitedError):
            await self._worker.run(_load_module)


async def run_in_worker[**P, T](
    worker: WorkerProcess,
    task: Task[P, T],
    curator: Curator,
    /,
    *arguments: P.args,
    **keyword_arguments: P.kwargs,
) -> T:
    """Run `task` in `worker`, which opens its own curator on the same build as `curator`."""
    return await worker.run(
        _call_with_curator, task, curator.shelf.directory, arguments, keyword_arguments
    )


def _load_module() -> None:
    """Do nothing. Unpickling this task makes the worker import this module in advance."""


def _call_with_curator[T](
    task: Callable[..., T], build_directory: Path, arguments: Any, keyword_arguments: Any
) -> T:
    """Call `task` with a curator for `build_directory`.

    The caller's read lock keeps that build on disk even if it has been replaced.
    """
    curator = _curator_cache.get(build_directory.parent)
    if curator is None or curator.shelf.directory != build_directory:
        curator = _curator_cache[build_directory.parent] = Curator(Shelf(build_directory))
    return task(curator, *arguments, **keyword_arguments)
