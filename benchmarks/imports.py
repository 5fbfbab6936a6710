"""Accuracy and speed of rating history imports.

    python -m benchmarks.imports [EXPORT.csv ...] [--home HOME] [--titles 87000] [--rows 50000]

Each EXPORT is a table of films with IMDb ids. The ids are masked and used as ground truth.
"""

import argparse
import asyncio
import csv
import io
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from docentbot.bot.console.platform import LocalPlatform
from docentbot.bot.dialogue.dialogue import Dialogue
from docentbot.bot.dialogue.events import ButtonClick, Chat, FileUpload, Sender, TextMessage
from docentbot.bot.dialogue.replies import Message
from docentbot.engine.curator import Curator
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.domain.items import Item, ItemQuery
from docentbot.engine.importers.plan import plan_import
from docentbot.engine.importers.upload import read_history
from docentbot.engine.ingest.shelf_manager import ShelfManager
from docentbot.engine.search.title_search import TitleSearch
from docentbot.engine.storage.database import Database

WORKLOADS = ("distinct titles", "repeated titles", "long reviews")
REPEATED_TITLE_COUNT = 20

FIELD_MASKS: dict[str, Callable[[ItemQuery], ItemQuery]] = {
    "ids": lambda item_query: replace(item_query, ids=()),
    "ids, directors": lambda item_query: replace(item_query, ids=(), creator=None),
    "ids, directors, years": lambda item_query: replace(
        item_query, ids=(), creator=None, year=None
    ),
}


def measure_accuracy(curator: Curator, path: Path, *, show_errors: bool) -> None:
    """Print the precision and recall of matching the export at `path` under each field mask.

    If `show_errors` is true, also print the incorrect and missed matches.
    """
    history, shelf = read_history(path.name, path.read_bytes()), curator.shelf.name
    expected_items = [
        row.item_query.ids and curator.catalog.find_item(row.item_query.ids[0])
        for row in history.rows
    ]
    in_catalog_count = sum(map(bool, expected_items))
    for name, mask_fields in FIELD_MASKS.items():
        masked_history = replace(
            history,
            rows=[row._replace(item_query=mask_fields(row.item_query)) for row in history.rows],
        )
        plan = plan_import(masked_history, shelf, {shelf: curator}, lambda _: {}, time.time())
        correct_count = incorrect_count = suggested_count = 0
        for expected, (row, status, interaction, _) in zip(
            expected_items, plan.outcomes, strict=True
        ):
            actual = interaction if status == "matched" else None
            if actual and expected and actual.item == expected.id:
                correct_count += 1
                continue
            incorrect_count += bool(actual)
            if expected and status == "ambiguous":
                candidates = curator.title_search.match(row.item_query).candidates
                suggested_count += curator.catalog.get_index(expected.id) in candidates
            if show_errors and name == "ids" and (actual or expected):
                print(
                    "   ",
                    status,
                    row.item_query,
                    "->",
                    actual and actual[1:4],
                    expected and expected.title,
                )
        print(
            f"{path.name}, hiding {name}: {len(expected_items)} rows, "
            f"{in_catalog_count} on the shelf, "
            f"precision {correct_count / max(correct_count + incorrect_count, 1):.2%} "
            f"({incorrect_count} wrong), "
            f"recall {correct_count / max(in_catalog_count, 1):.2%}, "
            f"{(correct_count + suggested_count) / max(in_catalog_count, 1):.2%} after questions"
        )


def generate_titles(films: list[Item], rng: random.Random) -> Iterator[tuple[str, int]]:
    """Yield endless (title, year) pairs; each title joins halves of two titles in `films`."""
    while True:
        first_words, second_words = (film.title.split() for film in rng.sample(films, 2))
        words = first_words[: len(first_words) // 2 + 1] + second_words[len(second_words) // 2 :]
        yield " ".join(words), rng.randint(1920, 2025)


def add_typo(title: str, rng: random.Random) -> str:
    """Return `title` with one random character deleted."""
    index = rng.randrange(len(title))
    return title[:index] + title[index + 1 :]


def measure_search(curator: Curator, rng: random.Random) -> None:
    """Print the cold-start time and p95 latency of title search on the shelf of `curator`."""
    start_time = time.process_time()
    title_search = TitleSearch(curator.shelf)
    title_search.search("heat")
    print(
        f"{len(curator.catalog)} titles: open and search once, "
        f"{_get_elapsed_cpu_seconds(start_time) * 1e3:.0f} ms"
    )
    items = [curator.catalog.get_item(rng.randrange(len(curator.catalog))) for _ in range(200)]
    query_builders: dict[str, Callable[[Item], str]] = {
        "exact": lambda item: f"{item.title} {item.year}",
        "misspelt": lambda item: add_typo(item.title, rng),
        "misspelt, with a year": lambda item: f"{add_typo(item.title, rng)} {item.year}",
        "one word": lambda item: max(item.title.split(), key=len),
    }
    for label, build_query in query_builders.items():
        durations = []
        for text in map(build_query, items):
            start_time = time.process_time()
            title_search.search(text)
            durations.append(_get_elapsed_cpu_seconds(start_time))
        print(f"  search, {label}: p95 {quantiles(durations, n=20)[-1] * 1e3:.1f} ms")


def generate_export(
    curator: Curator, row_count: int, unknown_titles: Iterator[tuple[str, int]], workload: str
) -> bytes:
    """Return a CSV export of `row_count` rows in Letterboxd's format, which has no ids.

    A third of the titles come from `unknown_titles` and are not on the shelf. `workload` is one
    of `WORKLOADS`.
    """
    buffer, catalog_items = io.StringIO(), iter(curator.catalog)
    writer = csv.writer(buffer)
    writer.writerow(["Date", "Name", "Year", "Letterboxd URI", "Rating", "Review"])
    titles = []
    for index in range(REPEATED_TITLE_COUNT if workload == "repeated titles" else row_count):
        item = next(catalog_items, None) if index % 3 else None
        titles.append((item.title, item.year) if item else next(unknown_titles))
    for index, (title, year) in zip(range(row_count), cycle(titles)):
        date = f"20{index % 25:02}-{index % 12 + 1:02}-{index % 28 + 1:02}"
        review = f"Viewing {index}." if workload == "repeated titles" else ""
        if workload == "long reviews" and index % 100 == 0:
            review = f"{index} {'A twisty plot. ' * 1_000}"
        writer.writerow(
            [date, title, year, f"https://boxd.it/{index}", (index % 10 + 1) / 2, review]
        )
    return buffer.getvalue().encode()


async def measure_import(dialogue: Dialogue, label: str, content: bytes) -> float:
    """Return the CPU seconds from uploading `content` to the commit.

    A second user concurrently sends /help ten times per second; that latency is printed too,
    after `label`, with the CPU time of the importer's next turn.
    """
    latencies: list[float] = []

    async def send_help_requests() -> None:
        while True:
            scheduled_time = time.perf_counter() + 0.1
            await asyncio.sleep(0.1)
            await dialogue.handle_event(TextMessage(*_make_chat_and_sender("bystander"), "/help"))
            latencies.append(time.perf_counter() - scheduled_time)

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(send_help_requests())
        start_time = time.process_time()
        chat_and_sender = _make_chat_and_sender(label)
        (preview,) = await dialogue.handle_event(
            FileUpload(*chat_and_sender, "ratings.csv", content)
        )
        preview_seconds = _get_elapsed_cpu_seconds(start_time)
        assert isinstance(preview, Message)
        await dialogue.handle_event(ButtonClick(*chat_and_sender, str(preview.buttons[0][0].data)))
        commit_seconds = _get_elapsed_cpu_seconds(start_time)
        tasks.cancel()
    start_time = time.process_time()
    await dialogue.handle_event(TextMessage(*chat_and_sender, "/help"))
    turn_seconds = _get_elapsed_cpu_seconds(start_time)
    print(
        f"{label}: preview {preview_seconds:.2f} s, "
        f"stored after {commit_seconds:.2f} s of CPU; another "
        f"chat waited {median(latencies or [0]) * 1e3:.0f} ms, "
        f"{max(latencies or [0]) * 1e3:.0f} at most; next turn {turn_seconds * 1e3:.0f} ms of CPU"
    )
    return commit_seconds


async def measure_import_scaling(
    home: Path, row_count: int, generate_content: Callable[[int, str], bytes]
) -> None:
    """Time imports of `row_count` rows and of a tenth as many, and print each workload's ratio.

    `generate_content` returns the export for a row count and a workload.
    """
    async with await Database.open(home) as database:
        dialogue = Dialogue(database, home, LocalPlatform())
        await measure_import(dialogue, "warm-up", generate_content(50, WORKLOADS[0]))
        for workload in WORKLOADS:
            medium_seconds, large_seconds = [
                await measure_import(
                    dialogue, f"{count} rows, {workload}", generate_content(count, workload)
                )
                for count in (row_count // 10, row_count)
            ]
            print(f"Ten times the rows take {large_seconds / medium_seconds:.1f} times as long.")
        await dialogue.close()


def _make_chat_and_sender(name: str) -> tuple[Chat, Sender]:
    """Return the private chat and the sender of the local user `name`."""
    return Chat(f"local:{name}"), Sender(f"local:{name}", name)


def _get_elapsed_cpu_seconds(start_time: float) -> float:
    """Return the CPU seconds since `start_time`, a `time.process_time` value."""
    return time.process_time() - start_time


def main() -> None:
    """Parse the command line and measure matching accuracy, search latency and import time."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exports", nargs="*", type=Path)
    parser.add_argument("--home", type=Path, help="measure accuracy on this home's films")
    parser.add_argument("--titles", type=int, default=87_000, help="0 measures only accuracy")
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--faults", action="store_true", help="list wrong matches and misses")
    options = parser.parse_args()
    with TemporaryDirectory() as directory:
        home, rng = Path(directory), random.Random(0)
        curator = Curator.open(options.home or home, "films")
        for path in options.exports:
            measure_accuracy(curator, path, show_errors=options.faults)
        if not options.titles:
            return
        titles = generate_titles(list(curator.catalog), rng)
        records = [
            ItemRecord(f"tt9{index:07}", *next(titles), votes=index % 1000)
            for index in range(options.titles)
        ]
        large_curator = Curator(
            ShelfManager(home).create_shelf("films", "film", [Dataset(records)])
        )
        measure_search(large_curator, rng)
        asyncio.run(
            measure_import_scaling(
                home,
                options.rows,
                lambda count, workload: generate_export(large_curator, count, titles, workload),
            )
        )


if __name__ == "__main__":
    main()
