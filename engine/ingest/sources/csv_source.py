"""The `csv` source: an operator's own items, ratings and reviews."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal

from docentbot.engine.domain.dataset import Dataset, Review
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.items import Medium
from docentbot.engine.ingest.ratings import RatingScale, read_ratings
from docentbot.engine.ingest.source_files import SourceFiles
from docentbot.engine.ingest.sources.base import Source, SourceOptions
from docentbot.engine.ingest.sources.csv_fields import has_columns, resolve_column
from docentbot.engine.ingest.sources.csv_items import read_item_records
from docentbot.engine.tables import MissingColumnsError, Table, TableRow
from docentbot.engine.tables.workbook import WORKBOOK_SUFFIXES
from docentbot.engine.text.ids import BOOK_ID_PATTERN, FILM_ID_PATTERN
from docentbot.engine.text.titles import collapse_whitespace, sanitize_url

# A file with another name is tested against these table types, in this order.
_REQUIRED_COLUMNS = {
    "reviews.csv": ("item", "text"),
    "ratings.csv": ("user", "item", "rating"),
    "items.csv": ("title",),
}
_MEDIUM_INDICATORS: dict[Medium, tuple[re.Pattern[str], tuple[str, ...]]] = {
    "film": (FILM_ID_PATTERN, ("director", "directors", "runtime", "imdb id")),
    "book": (BOOK_ID_PATTERN, ("author", "authors", "pages", "isbn", "isbn13")),
}
_REVIEW_KINDS: dict[str, Literal["audience", "critic"]] = {
    "": "audience",
    "audience": "audience",
    "critic": "critic",
}
_SCALE_HINT = "; if the file uses another, name it, as in --scale 1-10"
_SAMPLE_ROW_COUNT = 200


def read_dataset(files: SourceFiles, options: SourceOptions) -> Dataset:
    """Parse the items, ratings and reviews in `files`, with ratings on `options.scale`."""
    tables = _open_tables(files)
    dataset = Dataset(medium=_infer_medium(tables))
    if table := tables.get("items.csv"):
        dataset.records, dataset.warnings = read_item_records(table)
    if table := tables.get("ratings.csv"):
        columns = [resolve_column(table, name) for name in ("user", "item", "rating", "time")]
        builder = read_ratings(table, columns, options.scale, _SCALE_HINT)
        dataset.ratings = builder.build_columns("member", "csv")
    if (table := tables.get("reviews.csv")) and any(table.iter_rows()):
        dataset.reviews = _iter_reviews(table, options.scale)
    if not (dataset.records or dataset.ratings or dataset.reviews):
        raise DocentError(f"{files.origin} has headings but no rows.")
    return dataset


def _open_tables(files: SourceFiles) -> dict[str, Table]:
    """Return the tables in `files` by type: from their names, or from a single file's headings."""
    tables = {name: _open_table(files, name, [name]) for name in _REQUIRED_COLUMNS if name in files}
    if tables:
        return tables
    filenames = files.list_names("*.[ct]sv") or files.list_names("*")
    if len(filenames) == 1:
        table = _open_table(files, filenames[0], list(_REQUIRED_COLUMNS))
        return {_detect_table_types(table.headings)[0]: table}
    if files.origin.lower().endswith(WORKBOOK_SUFFIXES):
        return _open_sheets(files, filenames)
    raise DocentError(
        f"{files.origin} holds no items.csv, ratings.csv or reviews.csv. "
        "Rename your files so, or name a single file."
    )


def _open_sheets(files: SourceFiles, names: list[str]) -> dict[str, Table]:
    """Return the workbook's sheets `names` by table type, omitting those that are no such table."""
    tables: dict[str, Table] = {}
    for name in names:
        with suppress(MissingColumnsError):
            table = files.open_table(name, lambda headings: bool(_detect_table_types(headings)))
            first_table = tables.setdefault(_detect_table_types(table.headings)[0], table)
            if first_table is not table:
                raise DocentError(
                    f"The sheets {Path(first_table.name).stem} and {Path(table.name).stem} hold "
                    "the same kind of rows. Combine them, or hide one."
                )
    if not tables:
        raise DocentError(f"No sheet of {files.origin} has a Title column.")
    return {name: tables[name] for name in _REQUIRED_COLUMNS if name in tables}


def _open_table(files: SourceFiles, name: str, table_types: list[str]) -> Table:
    """Open the file `name`, whose header must match one of `table_types`."""
    try:
        return files.open_table(
            name,
            lambda headings: any(
                table_type in table_types for table_type in _detect_table_types(headings)
            ),
        )
    except MissingColumnsError as error:
        requirements = "; ".join(
            f"{Path(table_type).stem} need {', '.join(_REQUIRED_COLUMNS[table_type])}"
            for table_type in table_types[::-1]
        )
        raise DocentError(f"{error} {requirements.capitalize()}.") from None


def _detect_table_types(headings: Collection[str]) -> list[str]:
    """Return the table types whose required columns are all in `headings`."""
    return [
        table_type
        for table_type, column_names in _REQUIRED_COLUMNS.items()
        if has_columns(headings, column_names)
    ]


def _infer_medium(tables: dict[str, Table]) -> Medium | None:
    """Infer the medium from the ids and headings of the last of `tables`; None if unclear."""
    table_type, table = list(tables.items())[-1]
    id_column = resolve_column(table, "id" if table_type == "items.csv" else "item")
    ids = [
        row[id_column] for row in islice(table.iter_rows(include_malformed=True), _SAMPLE_ROW_COUNT)
    ]
    for medium, (pattern, headings) in _MEDIUM_INDICATORS.items():
        if 2 * sum(map(bool, map(pattern.fullmatch, ids))) > len(ids):
            return medium
        if table_type == "items.csv" and any(heading in table for heading in headings):
            return medium
    return None


def _iter_reviews(table: Table, scale: RatingScale) -> Iterator[Review]:
    """Yield a review for each row of `table` that has text, converting ratings from `scale`."""
    item_column, text_column = resolve_column(table, "item"), resolve_column(table, "text")
    for row in table.iter_rows():
        if not row[text_column]:
            continue
        if not row[item_column]:
            raise table.create_error(row.line_number, "it has no item")
        if row["kind"].lower() not in _REVIEW_KINDS:
            raise table.create_error(
                row.line_number, f"kind is {row['kind'][:40]!r}; write audience or critic"
            )
        yield Review(
            row[item_column],
            row[text_column],
            _REVIEW_KINDS[row["kind"].lower()],
            author=collapse_whitespace(row["author"]) or None,
            outlet=collapse_whitespace(row["outlet"]) or None,
            rating=_parse_stars(row, scale),
            url=sanitize_url(row["url"]),
        )


def _parse_stars(row: TableRow, scale: RatingScale) -> float | None:
    """Return the rating in `row` converted from `scale` to stars, or None if it is blank."""
    rating = row.get_number("rating")
    try:
        return None if rating is None else float(scale.to_stars(scale.validate_rating(rating)))
    except ValueError as error:
        raise row.table.create_error(row.line_number, f"{error}{_SCALE_HINT}") from None


SOURCE = Source(
    "csv",
    None,
    description="Your own titles, ratings and reviews",
    license_terms="Your own.",
    read=read_dataset,
    repeatable=True,
)
