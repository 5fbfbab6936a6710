"""A source's review digest on disk: statistics for each item, and quotation candidates."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from docentbot.engine.domain.arrays import Floats, load_arrays, save_arrays
from docentbot.engine.domain.facets import ELEMENTS, FACETS
from docentbot.engine.reviews.index import Quotation

SENTIMENT_SIGNALS = ("sWNr", "sWNs", "cNLPr", "cNLPs")
_ITEMS_FILE = "items.json"
REVIEW_WORDS_FILE = "words.jsonl"
"""For full-text search: one JSON line per review, with its item's id and its distinct words."""
_SENTENCES_FILE = "sentences.sqlite3"

_get_quotation_fields = attrgetter("text", "kind", "element", "author", "outlet", "url")
_COLUMNS = "item, merit, needs_title, text, kind, element, author, outlet, url"
# More are kept than a shelf shows, because the name check later rejects some.
_SELECT_TOP_SQL = f"""
CREATE TABLE sentences AS SELECT {_COLUMNS} FROM (
    SELECT *, row_number() OVER (
        PARTITION BY item, kind, element, needs_title ORDER BY merit DESC, text
    ) AS place FROM found
) WHERE place <= 4
"""


class ReviewStatistics(NamedTuple):
    """Sums with one row per item, additive across sources and editions.

    Each field is stored as an array file of the same name.
    """

    reviews: Floats
    words: Floats
    mentions: Floats
    """[items, ELEMENTS]: mention counts."""
    affirmed: Floats
    """[items, FACETS]: the number of reviews that affirm each facet."""
    denied: Floats
    critics: Floats
    sentiment: Floats
    """[items, SENTIMENT_SIGNALS]: sums over the critic reviews that `scored` counts."""
    scored: Floats

    @classmethod
    def create_zeros(cls, item_count: int) -> ReviewStatistics:
        """Return all-zero statistics for `item_count` items."""
        return cls(
            reviews=np.zeros(item_count),
            words=np.zeros(item_count),
            mentions=np.zeros((item_count, len(ELEMENTS))),
            affirmed=np.zeros((item_count, len(FACETS))),
            denied=np.zeros((item_count, len(FACETS))),
            critics=np.zeros(item_count),
            sentiment=np.zeros((item_count, len(SENTIMENT_SIGNALS))),
            scored=np.zeros((item_count, len(SENTIMENT_SIGNALS))),
        )


class QuotationCandidate(NamedTuple):
    """A self-contained sentence whose names have not yet been checked against its item."""

    item_id: str
    quality: float
    needs_title: bool
    """Whether its subject is identified only by a name: that of the work or of a creator."""
    quotation: Quotation


def save_statistics(directory: Path, item_ids: Sequence[str], statistics: ReviewStatistics) -> None:
    """Write `statistics` and the `item_ids` of their rows to `directory`."""
    columns = {name: sums.astype(np.float32) for name, sums in statistics._asdict().items()}
    save_arrays(directory, **columns)
    (directory / _ITEMS_FILE).write_text(json.dumps(list(item_ids)))


def load_statistics(directory: Path) -> tuple[list[str], ReviewStatistics]:
    """Return the item ids and statistics stored in `directory`."""
    return json.loads((directory / _ITEMS_FILE).read_bytes()), ReviewStatistics(
        **load_arrays(directory)
    )


def save_candidates(directory: Path, candidates: Iterable[QuotationCandidate]) -> None:
    """Write the best `candidates` per item, kind and element to `directory`, sorting on disk."""
    rows = (
        (*candidate[:3], *_get_quotation_fields(candidate.quotation)) for candidate in candidates
    )
    (directory / _SENTENCES_FILE).unlink(missing_ok=True)
    with closing(sqlite3.connect(directory / _SENTENCES_FILE)) as database, database:
        database.execute(f"CREATE TEMP TABLE found ({_COLUMNS})")
        database.executemany("INSERT INTO found VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        database.execute(_SELECT_TOP_SQL)


def load_candidates(directory: Path) -> Iterator[QuotationCandidate]:
    """Yield the candidates stored in `directory`, grouped by item."""
    with closing(sqlite3.connect(directory / _SENTENCES_FILE)) as database:
        for item_id, quality, needs_title, *quotation_fields in database.execute(
            "SELECT * FROM sentences"
        ):
            yield QuotationCandidate(item_id, quality, needs_title, Quotation(*quotation_fields))


def load_review_words(directory: Path) -> Iterator[tuple[str, str]]:
    """Yield (item id, words) for each review in `directory`. Digests of release 0.3.0 have none."""
    if (path := directory / REVIEW_WORDS_FILE).exists():
        with path.open(encoding="utf-8") as file:
            yield from map(json.loads, file)
