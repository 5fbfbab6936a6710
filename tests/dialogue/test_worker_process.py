"""The worker process."""

import asyncio
import os
import time
from contextlib import closing

import pytest

from docentbot.bot.dialogue.workers.process import WorkerExitedError, WorkerProcess


@pytest.fixture
async def worker():
    """Yield a worker process that is closed after the test."""
    with closing(WorkerProcess()) as worker:
        yield worker


async def test_task_results_are_isolated_from_failed_and_cancelled_tasks(worker):
    large_payload = bytes(3_000_000)
    await worker.run(int)
    calls = [(time.sleep, 0.05), (int, "four"), (bytes, large_payload), (int, "4")]
    tasks = [asyncio.create_task(worker.run(*call)) for call in calls]
    await asyncio.sleep(0)
    tasks[0].cancel()

    _, error, *results = await asyncio.gather(*tasks, return_exceptions=True)
    assert isinstance(error, ValueError)
    assert results == [large_payload, 4]


async def test_crashed_process_fails_pending_tasks_and_is_replaced(worker):
    tasks = worker.run(os._exit, 1), worker.run(int)
    results = await asyncio.gather(*tasks, return_exceptions=True)

    assert [type(result) for result in results] == [WorkerExitedError, WorkerExitedError]
    assert await worker.run(int, "4") == 4
