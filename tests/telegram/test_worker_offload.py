"""Under load, picks are computed in the worker process."""

import asyncio
import multiprocessing
from unittest.mock import create_autospec

from docentbot.bot.dialogue.workers.inference import WORKER_START_CONCURRENCY, run_in_worker


async def test_replies_are_identical_under_load_and_after_a_worker_crash(
    bot, telegram, caplog, monkeypatch
):
    worker_spy = create_autospec(run_in_worker, side_effect=run_in_worker)
    monkeypatch.setattr("docentbot.bot.dialogue.workers.inference.run_in_worker", worker_spy)

    async def simulate_users(user_count):
        users = [telegram.create_user("Ana") for _ in range(user_count)]
        for user in users:
            for text in ("/interview", "/rate Heat 1995 5", "/picks", "/why Fargo", "/tweeters"):
                user.send_message(text)
        await bot.wait_until_idle()
        return {tuple(user.chat.texts) for user in users}

    expected = await simulate_users(1)
    assert not multiprocessing.active_children()
    for _ in range(30):
        assert await simulate_users(3 * WORKER_START_CONCURRENCY) == expected
        if worker_spy.call_count > 3 * WORKER_START_CONCURRENCY:
            break
        await asyncio.sleep(0.5)
    (process,) = multiprocessing.active_children()
    process.kill()
    assert await simulate_users(1) == expected
    assert "worker process has ended" in caplog.text
