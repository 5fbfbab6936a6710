"""What one user's long reviews cost the database, the process and another user.

    python -m benchmarks.long_reviews [--reviews 2400]

The user uploads three small ZIP files, each with that many reviews of 20,000 characters, and then
sends /help without pause.
"""

import argparse
import asyncio
import io
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from docentbot.bot.console.platform import LocalPlatform
from docentbot.bot.console.session import ConsoleSession
from docentbot.bot.dialogue.dialogue import Dialogue
from docentbot.engine.ingest.shelf_manager import ShelfManager
from docentbot.engine.storage.database import DATABASE_FILE_NAME, Database

ARCHIVE_COUNT = 3
REVIEW_LENGTH = 20_000
REQUEST_COUNT = 30


def build_shelves(home: Path) -> None:
    """Build the starter shelves in `home`."""
    for shelf in ("films", "books"):
        ShelfManager(home).open_shelf(shelf)


def write_archive(path: Path, review_count: int) -> None:
    """Write a ZIP file to `path` with `review_count` distinct, highly compressible reviews."""
    with (
        ZipFile(path, "w", ZIP_DEFLATED) as archive,
        io.TextIOWrapper(archive.open("reviews.csv", "w")) as file,
    ):
        file.write("Name,Year,Rating,Review\n")
        for index in range(review_count):
            title = f"Zq {path.stem} {index}"
            file.write(f"{title},1901,4,{title.ljust(REVIEW_LENGTH, 'a')}\n")


async def measure_latency(session: ConsoleSession) -> float:
    """Return the mean CPU seconds that the process uses while `session` awaits a reply."""
    durations = []
    for _ in range(REQUEST_COUNT):
        start_time = time.process_time()
        await session.send_text("/help")
        durations.append(time.process_time() - start_time)
    return mean(durations)


async def send_help_requests(session: ConsoleSession) -> None:
    """Send /help from `session` until canceled."""
    while True:
        await session.send_text("/help")


async def measure_contended_latency(session: ConsoleSession, other: ConsoleSession) -> float:
    """Return `measure_latency` of `session` while `other` sends requests without pause."""
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(send_help_requests(other))
        latency = await measure_latency(session)
        tasks.cancel()
    return latency


async def measure_load(home: Path, review_count: int) -> None:
    """Upload archives of `review_count` reviews to a bot in `home`, and print the costs."""
    async with await Database.open(home) as database:
        dialogue = Dialogue(database, home, LocalPlatform())
        reviewer, bystander = ConsoleSession(dialogue, "Ana"), ConsoleSession(dialogue, "Ben")
        await measure_latency(bystander)
        baseline_latency = await measure_contended_latency(bystander, reviewer)
        for index in range(ARCHIVE_COUNT):
            write_archive(path := home / f"part{index}.zip", review_count)
            start_time = time.process_time()
            (reply,) = await reviewer.upload_file(path)
            if reply.buttons:
                (reply,) = await reviewer.click_button(str(reply.buttons[0][0].data))
            print(
                f"{path.stat().st_size / 1e3:.0f} KB, {time.process_time() - start_time:.1f} s "
                f"of CPU: {reply.text.splitlines()[0]}"
            )
        latency = await measure_contended_latency(bystander, reviewer)
        await dialogue.close()
    print(
        f"Database {(home / DATABASE_FILE_NAME).stat().st_size / 1e6:.1f} MB, "
        f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB, "
        f"another user's reply {latency * 1e3:.1f} ms of CPU, "
        f"or {latency / baseline_latency:.1f} times that before the uploads"
    )


def main() -> None:
    """Parse the command line and run the measurement."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=int, default=2_400, help="reviews in each ZIP file")
    options = parser.parse_args()
    with TemporaryDirectory() as directory:
        # Another process builds the shelves, so that they do not count toward peak memory.
        with ProcessPoolExecutor(1) as executor:
            executor.submit(build_shelves, Path(directory)).result()
        asyncio.run(measure_load(Path(directory), options.reviews))


if __name__ == "__main__":
    main()
