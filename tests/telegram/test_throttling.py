"""Outbound rate limits, tested on a simulated clock."""

import asyncio
import selectors
from types import SimpleNamespace

import pytest

from docentbot.bot.dialogue.events import Chat
from docentbot.bot.telegram.outbound.api_requests import AlbumContent, ApiRequest, TextContent
from docentbot.bot.telegram.outbound.throttle import SendThrottle


class SimulatedClock(selectors.SelectSelector):
    """A selector that advances `now` by the timeout instead of blocking."""

    now = 0.0

    def select(self, timeout=None):
        self.now += timeout and timeout + 1e-6
        return []


@pytest.fixture
def simulate_sends(monkeypatch):
    """Yield a function that submits `requests` concurrently and returns their admission times."""
    clock = SimulatedClock()
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = lambda: clock.now
    for module in ("dialogue.rate_limiter", "telegram.outbound.throttle"):
        fake_time = SimpleNamespace(monotonic=loop.time)
        monkeypatch.setattr(f"docentbot.bot.{module}.time", fake_time)

    def simulate_sends(requests, pause_seconds=0):
        throttle = SendThrottle(enabled=True)
        throttle.pause_broadcasts(pause_seconds)

        async def wait_for_admission(request):
            await throttle.acquire(request)
            return clock.now

        tasks = [loop.create_task(wait_for_admission(request)) for request in requests]
        return loop.run_until_complete(asyncio.gather(*tasks))

    yield simulate_sends
    loop.close()


def make_text_request(chat_id, kind="private", broadcast=False):
    """Return a text request for the chat with `chat_id` and `kind`."""
    return ApiRequest(Chat(f"tg:{chat_id}", kind), TextContent("hi"), broadcast)


def count_max_in_window(seconds, times):
    """Return the maximum number of `times` in any window of `seconds`."""
    return max(sum(start <= time < start + seconds for time in times) for start in times)


def test_global_limit_is_thirty_messages_per_second(simulate_sends):
    times = simulate_sends([make_text_request(chat_id) for chat_id in range(300)])
    assert count_max_in_window(1, times) == 30
    assert max(times) < 10


def test_chat_limit_is_one_message_per_second_after_a_burst(simulate_sends):
    assert count_max_in_window(3, simulate_sends([make_text_request(1)] * 12)) == 3


def test_group_limit_is_twenty_per_minute_counting_each_album_image(simulate_sends):
    album = ApiRequest(Chat("tg:-1", "channel"), AlbumContent(("poster",) * 10))
    album_time, *text_times = simulate_sends([album] + [make_text_request(-1, "channel")] * 30)
    assert count_max_in_window(60, [album_time] * 10 + text_times) == 20


def test_replies_have_priority_over_broadcasts(simulate_sends):
    times = simulate_sends(
        [make_text_request(chat_id, broadcast=True) for chat_id in range(400)]
        + [make_text_request("a"), make_text_request(399)]
    )
    assert times[-2:] == [0, 0]
    assert count_max_in_window(1, times[:-2]) == 20


def test_retry_after_pauses_only_broadcasts(simulate_sends):
    broadcast_time, reply_time = simulate_sends(
        [make_text_request(1, broadcast=True), make_text_request(2)], pause_seconds=9
    )
    assert (round(broadcast_time), reply_time) == (9, 0)
