"""Loads the bundled data: two starter shelves, and labels for well-known titles."""

import csv
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from docentbot import data
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.domain.items import Medium
from docentbot.engine.ingest.progress import ProgressReporter
from docentbot.engine.ingest.source_files import open_source_files
from docentbot.engine.ingest.sources import movielens
from docentbot.engine.ingest.sources.base import SourceOptions

_DATA_DIRECTORY = Path(data.__file__).parent
# A typical value for each tier, from 1 to 5, on IMDb's scale for films and Goodreads' for books.
VOTES_BY_TIER = {
    "film": (8_000, 27_000, 85_000, 270_000, 800_000),
    "book": (15_000, 55_000, 170_000, 550_000, 2_000_000),
}
STARS_BY_TIER = {"film": (2.6, 3.05, 3.4, 3.75, 4.1), "book": (3.55, 3.8, 4.0, 4.2, 4.4)}


def load_starter_datasets(medium: Medium) -> list[Dataset]:
    """Return the datasets that add the starter titles for `medium`."""
    if medium == "book":
        return [
            Dataset(_load_labeled_records("book"), joins_by_title=True, has_estimated_votes=True)
        ]
    # Only the titles: their other facts come from the labels, which rank below every source.
    titles = [
        ItemRecord(film.id, film.title, film.year, film.genres, other_titles=film.other_titles)
        for film in _load_labeled_records("film")
    ]
    with (
        TemporaryDirectory() as temp_directory,
        open_source_files(
            _DATA_DIRECTORY / "films", Path(temp_directory), ProgressReporter()
        ) as files,
    ):
        return [
            movielens.read_dataset(files, SourceOptions()),
            Dataset(titles, joins_by_title=True),
        ]


def load_label_datasets(medium: Medium) -> list[Dataset]:
    """Return the bundled labels for `medium`. They add no items, so they apply to any shelf."""
    record_lists = [_load_film_series()] if medium == "film" else []
    if medium != "title":
        record_lists.append(_load_labeled_records(medium))
    return [
        Dataset(records, adds_titles=False, joins_by_title=True, has_estimated_votes=True)
        for records in record_lists
    ]


@cache
def _load_labeled_records(medium: Medium) -> list[ItemRecord]:
    """Return the model-labeled records for `medium`. Merging copies them, so they can be shared."""
    return [_parse_labeled_row(row, medium) for row in _read_labels(f"{medium}s.csv")]


def _parse_labeled_row(row: dict[str, str], medium: Medium) -> ItemRecord:
    """Return the record for `row` of the label file for `medium`."""

    def split_cell(column: str) -> list[str]:
        """Return the values in `column`, which a book's row may lack."""
        return row[column].split("|") if row.get(column) else []

    def parse_integer(column: str) -> int | None:
        """Return the number in `column`, or None if it is blank."""
        return int(row[column]) if row[column] else None

    popularity, quality = parse_integer("popularity"), parse_integer("quality")
    content_notes = split_cell("content_notes")
    return ItemRecord(
        row["id"],
        row["title"],
        parse_integer("year"),
        genres=split_cell("genres"),
        creators=split_cell("creators"),
        cast=split_cell("cast"),
        tags=split_cell("tags"),
        series=row["series"] or None,
        series_number=parse_integer("series_number"),
        length=parse_integer("length"),
        other_titles=split_cell("other_titles"),
        facets=split_cell("facets"),
        votes=VOTES_BY_TIER[medium][popularity - 1] if popularity else 0,
        # Goodreads numbers even series that can be read in any order, such as Poirot.
        standalone=not row["series"] if medium == "book" else row["standalone"] == "1",
        premise=row["premise"] or None,
        languages=split_cell("languages"),
        countries=split_cell("countries"),
        certification=row.get("certification") or None,
        min_age=parse_integer("min_age"),
        content_notes=[] if content_notes == ["none"] else content_notes or None,
        average_rating=STARS_BY_TIER[medium][quality - 1] if quality else None,
    )


def _load_film_series() -> list[ItemRecord]:
    """Return records that give the series and number of well-known films."""
    return [
        ItemRecord(
            row["id"] or f"series:{index}",
            row["title"].partition("|")[0],
            int(row["year"]),
            other_titles=row["title"].split("|")[1:],
            series=row["series"],
            series_number=int(row["number"]),
            standalone=row["standalone"] == "1",
        )
        for index, row in enumerate(_read_labels("film_series.csv"))
    ]


def _read_labels(filename: str) -> Iterator[dict[str, str]]:
    """Yield the rows of the bundled label file `filename`."""
    with (_DATA_DIRECTORY / "labels" / filename).open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)
