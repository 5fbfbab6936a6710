"""Select each item's quotations from the candidates in its sources' digests."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.reviews.digest import load_candidates
from docentbot.engine.reviews.quotations.names import NameChecker, has_item_name, has_title_subject

_MAX_PER_ELEMENT = 2
# An audience sentence of lower quality is too uninformative to show.
_MIN_AUDIENCE_QUALITY = -0.2

_SCHEMA = """
CREATE TEMP TABLE candidates (position, merit, text, kind, element, author, outlet, url);
CREATE TABLE quotations (
    position INTEGER, rank INTEGER, text TEXT, kind TEXT, element TEXT,
    author TEXT, outlet TEXT, url TEXT,
    PRIMARY KEY (position, rank)
) WITHOUT ROWID;
"""
# Sources overlap, so a sentence may come twice; SQLite takes the other columns from the max's row.
_INSERT_TOP_SQL = """
INSERT INTO quotations
SELECT position, row_number() OVER (PARTITION BY position ORDER BY merit DESC, text),
       text, kind, element, author, outlet, url
FROM (
    SELECT *, row_number() OVER (
        PARTITION BY position, kind, element ORDER BY merit DESC, text
    ) AS place
    FROM (
        SELECT position, max(merit) AS merit, text, kind, element, author, outlet, url
        FROM candidates GROUP BY position, text
    )
)
WHERE place <= ?
"""


def select_quotations(shelf: Shelf, path: Path) -> None:
    """Write the best quotations per item, kind and element of `shelf` to a database at `path`."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SCHEMA)
        database.executemany(
            "INSERT INTO candidates VALUES (?, ?, ?, ?, ?, ?, ?, ?)", _iter_candidate_rows(shelf)
        )
        database.execute(_INSERT_TOP_SQL, (_MAX_PER_ELEMENT,))


def _iter_candidate_rows(shelf: Shelf) -> Iterator[tuple[object, ...]]:
    """Yield a `candidates` table row for each candidate of `shelf` that passes the name checks."""
    name_checker = NameChecker(shelf.catalog)
    for directory, index_by_id in shelf.read_review_digests():
        for item_id, quality, needs_title, quotation in load_candidates(directory):
            if (index := index_by_id.get(item_id)) is None:
                continue
            item = shelf.catalog.get_item(index)
            is_title_subject = has_title_subject(quotation.text, item)
            unknown_name_count = name_checker.count_unknown_names(quotation.text, item)
            if unknown_name_count is not None and (
                is_title_subject or not needs_title or has_item_name(quotation.text, item)
            ):
                quality += 0.5 * is_title_subject - 0.4 * unknown_name_count
                attribution = (quotation.author, quotation.outlet, quotation.url)
                if quotation.kind == "critic" or quality >= _MIN_AUDIENCE_QUALITY:
                    yield (
                        index,
                        quality,
                        quotation.text,
                        quotation.kind,
                        quotation.element,
                        *attribution,
                    )
