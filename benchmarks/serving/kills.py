"""Kill `docent serve` at random times under load, and count lost and duplicated updates.

    python -m benchmarks.serving.kills [--kills 100]

Each user repeatedly rates two new titles and undoes the second, so a lost, duplicated or
reordered /undo leaves incorrect ratings. An SQL trigger also counts each update's commits.
"""

import argparse
import asyncio
import random
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, cycle
from pathlib import Path

from benchmarks.serving.workload import create_temp_home, load_popular_films
from docentbot.bot.telegram.api import to_docent_id
from docentbot.engine.curator import Curator
from docentbot.engine.domain.items import Item
from tests.telegram.botapi import FakeTelegramServer, FakeUser
from tests.telegram.botapi.runner import BotRunner, wait_until

UPDATES_PER_SECOND = 150
MAX_UPTIME_SECONDS = 0.8
# One kill in five occurs during startup or recovery from the previous kill.
STARTUP_KILL_PROBABILITY = 0.2
_AUDIT_STATEMENTS = (
    "CREATE TABLE commits (key TEXT)",
    """CREATE TRIGGER audit AFTER INSERT ON inbox WHEN new.payload IS NULL
    BEGIN INSERT INTO commits VALUES (new.key); END""",
)


class ScriptedRater:
    """A simulated user that sends /rate and /undo commands and tracks the expected result."""

    def __init__(self, user: FakeUser, films: Sequence[Item]) -> None:
        self.user = user
        self.expected_ratings: dict[str, int] = {}
        """The stars by item id that the commands sent so far should have stored."""
        self.update_ids: list[int] = []
        self._commands = self._generate_commands(films)

    def send_next_command(self) -> None:
        """Send the next command and record its update id."""
        self.update_ids.append(self.user.send_message(next(self._commands)).update["update_id"])

    def _generate_commands(self, films: Sequence[Item]) -> Iterator[str]:
        """Yield a /rate command for each of `films`, and /undo after every second one."""
        for index, film in enumerate(films):
            stars = self.expected_ratings[film.id] = 1 + index % 5
            yield f"/rate {film.title} {film.year} {stars}"
            if index % 2:
                del self.expected_ratings[film.id]
                yield "/undo"


async def run_crash_test(
    runner: BotRunner, kill_count: int, user_count: int, seed: int
) -> dict[str, int]:
    """Kill the bot `kill_count` times while `user_count` users rate films; return the counts."""
    rng, title_search = random.Random(seed), Curator.open(runner.home, "films").title_search
    films = [
        film
        for film in load_popular_films(runner.home, 300)
        if film.title.replace(" ", "").isalpha()
        and title_search.find_exact(film.title).certain_index is not None
    ]
    raters = [
        ScriptedRater(runner.telegram.create_user(f"Person {index}"), films)
        for index in range(user_count)
    ]
    rater_cycle, clock, busy_kill_count = cycle(raters), asyncio.get_running_loop().time, 0

    async def start_bot() -> float:
        start_time = clock()
        await runner.spawn_server()
        return clock() - start_time

    startup_seconds = await start_bot()
    for statement in _AUDIT_STATEMENTS:
        runner.execute_sql(statement)
    for _ in range(kill_count):
        if not runner.process and rng.random() < STARTUP_KILL_PROBABILITY:
            runner.process = await runner.start_subprocess("serve", output=subprocess.DEVNULL)
            await asyncio.sleep(startup_seconds * rng.uniform(0.7, 1))
        else:
            startup_seconds = startup_seconds if runner.process else await start_bot()
            kill_time = clock() + rng.uniform(0.05, MAX_UPTIME_SECONDS)
            while clock() < kill_time:
                next(rater_cycle).send_next_command()
                await asyncio.sleep(rng.expovariate(UPDATES_PER_SECOND))
        await runner.stop(kill=True)
        busy_kill_count += runner.is_busy()
    await start_bot()
    await wait_until(lambda: not runner.telegram.pending_updates and not runner.is_busy(), 120)
    return {"kills": kill_count, "kills with work under way": busy_kill_count} | _count_failures(
        runner, raters
    )


def _count_failures(runner: BotRunner, raters: Sequence[ScriptedRater]) -> dict[str, int]:
    """Return the numbers of lost or duplicated updates, ratings and replies of `raters`."""
    commit_counts = Counter(
        int(key.partition(":")[0]) for (key,) in runner.execute_sql("SELECT key FROM commits")
    )
    update_ids = list(chain.from_iterable(rater.update_ids for rater in raters))
    stored_ratings = set(runner.execute_sql("SELECT person, item, stars FROM entries"))
    expected_ratings = {
        (to_docent_id(rater.user.id), *rating)
        for rater in raters
        for rating in rater.expected_ratings.items()
    }
    # Each reply contains its title, so a user's expected replies are all distinct.
    unique_replies = {rater: len(set(rater.user.chat.texts)) for rater in raters}
    return {
        "updates": len(update_ids),
        "updates lost": sum(commit_counts[update_id] == 0 for update_id in update_ids),
        "updates applied twice": sum(commit_counts[update_id] > 1 for update_id in update_ids),
        "ratings wrong or missing": len(stored_ratings ^ expected_ratings),
        "replies lost": sum(
            max(len(rater.update_ids) - unique_replies[rater], 0) for rater in raters
        ),
        "replies repeated": sum(
            len(rater.user.chat.posts) - unique_replies[rater] for rater in raters
        ),
    }


async def run_benchmark(home: Path, options: argparse.Namespace) -> None:
    """Run the crash test in `home` with `options`; print its counts and an integrity check."""
    async with FakeTelegramServer() as telegram:
        runner = BotRunner(telegram, home)
        try:
            counts = await run_crash_test(runner, options.kills, 5 * options.kills, options.seed)
        finally:
            await runner.stop()
    for name, count in counts.items():
        print(f"{count:7,} {name}")
    print("Integrity check:", *runner.execute_sql("PRAGMA integrity_check")[0])


def main() -> None:
    """Parse the command line and run the benchmark in a temporary home."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    with create_temp_home(None) as home:
        asyncio.run(run_benchmark(home, parser.parse_args()))


if __name__ == "__main__":
    main()
