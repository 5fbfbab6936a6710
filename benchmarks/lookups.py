"""How soon a looked-up title is usable, and what a stalled service costs.

    python -m benchmarks.lookups

The starter films are served with the real rate limits, against the tests' loopback fake.
"""

import asyncio
import time
from collections.abc import Awaitable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pytest

from docentbot.bot.console.platform import LocalPlatform
from docentbot.bot.console.session import ConsoleSession
from docentbot.bot.dialogue.dialogue import Dialogue
from docentbot.bot.dialogue.workers import lookups
from docentbot.engine.ingest.live import client
from docentbot.engine.storage.database import Database
from tests.live_services import FakeLiveServices, serve_live_services

TITLES = [f"Zzyzx {letter * 5}" for letter in "abdefghjkl"]


async def measure_seconds(request: Awaitable[object]) -> float:
    """Return the seconds until `request` completes."""
    start_time = time.perf_counter()
    await request
    return time.perf_counter() - start_time


def print_durations(label: str, durations: list[float]) -> None:
    """Print the median and the maximum of `durations` after `label`."""
    print(f"{label}: median {median(durations) * 1e3:.0f} ms, most {max(durations) * 1e3:.0f} ms")


async def measure_lookups(dialogue: Dialogue, services: FakeLiveServices) -> None:
    """Add `TITLES` from `services` through `dialogue`, and print the durations."""
    ana, ben = ConsoleSession(dialogue, "Ana"), ConsoleSession(dialogue, "Ben")
    await ben.send_text("Heat")
    lookup_durations, click_durations = [], []
    for index, title in enumerate(TITLES):
        services.add_film(item_id := f"tt990000{index}", title, 2020, sitelinks=60)
        start_time = time.perf_counter()
        (question,) = await ana.send_text(f"/why {title}")
        lookup_durations.append((click_time := time.perf_counter()) - start_time)
        (card,) = await ana.click_button(str(question.buttons[0][0].data))
        await ben.send_text(f"/rate {title} 2020 4")
        click_durations.append(time.perf_counter() - click_time)
        assert card.items == (item_id,)
    print_durations("Look-up", lookup_durations)
    print_durations("From the click to its card and another user's rating", click_durations)

    services.responding.clear()
    print_durations("Another chat", [await measure_seconds(ben.send_text("Heat")) for _ in TITLES])
    stalled = asyncio.create_task(measure_seconds(ana.send_text("/rate Qwghlm 4")))
    durations = []
    while not stalled.done():
        durations.append(await measure_seconds(ben.send_text("Heat")))
    print_durations("Another chat, during a stalled look-up", durations)
    print(f"The stalled reply: {await stalled:.2f} s")


async def measure_home(home: Path, services: FakeLiveServices) -> None:
    """Run `measure_lookups` on a new `home`, and then time the build that a restart resumes."""
    async with await Database.open(home) as database:
        lookups.BUILD_DELAY_SECONDS = (3600, 3600)
        dialogue = Dialogue(database, home, LocalPlatform(), contact="ops@example.org")
        await measure_lookups(dialogue, services)
        await dialogue.close()
        lookups.BUILD_DELAY_SECONDS = (0, 0)
        dialogue = Dialogue(database, home, LocalPlatform(), contact="ops@example.org")
        await (ben := ConsoleSession(dialogue, "Ben")).send_text("/help")
        print(f"The build: {await measure_seconds(dialogue.lookups.wait_for_builds()):.1f} s")
        (ratings,) = await ben.send_text("/ratings")
        assert len(ratings.items) == len(TITLES)
        await dialogue.close()


def main() -> None:
    """Run the benchmark in a temporary home."""
    rate_limit = client.WIKIDATA.rate_limit
    with (
        TemporaryDirectory() as home,
        pytest.MonkeyPatch.context() as monkeypatch,
        serve_live_services(monkeypatch) as services,
    ):
        client.WIKIDATA.rate_limit = client.WIKIPEDIA.rate_limit = rate_limit
        asyncio.run(measure_home(Path(home), services))


if __name__ == "__main__":
    main()
