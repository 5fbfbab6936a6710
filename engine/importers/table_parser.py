"""Parsing of one table of titles, either a service's export or a generic CSV file."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import islice

from docentbot.engine.domain.cancellation import raise_if_cancelled
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.history import (
    History,
    HistoryRow,
    ListPurpose,
    NotAHistoryError,
    RowProblem,
    RowStatus,
)
from docentbot.engine.domain.items import ItemQuery
from docentbot.engine.importers import columns, docent_csv, netflix
from docentbot.engine.importers.cells import (
    infer_scale,
    is_recording,
    parse_review,
    parse_score,
    parse_title_type,
    parse_year,
)
from docentbot.engine.importers.limits import MAX_ROWS, make_row_limit_error
from docentbot.engine.importers.statuses import StatusColumns, infer_list_status
from docentbot.engine.importers.title_list import parse_title_list
from docentbot.engine.tables import DateParser, MissingColumnsError, Table, table
from docentbot.engine.text.ids import (
    IMDB_ID_IN_TEXT,
    parse_goodreads_alias,
    parse_imdb_id,
    parse_isbn_alias,
)
from docentbot.engine.text.spelling import MAX_TITLE_LENGTH, normalize_text
from docentbot.engine.text.titles import collapse_whitespace, split_year

_SAMPLE_SIZE = 200
_MAX_RATING_COLUMNS = 20
_SUMMARY_LABELS = frozenset({"total", "totals", "grand total", "average", "avg"})


def parse_table(name: str, content: bytes, max_rows: int = MAX_ROWS) -> History:
    """Parse `content`, the table in the file `name`, with at most `max_rows` rows."""
    try:
        table = _open_table(name, content)
    except MissingColumnsError:
        return _parse_headerless_file(name, content, max_rows)
    if len(table.headings) == 1 and not columns.is_header(table.headings):
        # In a single column, a comma is part of the title.
        with table.open_body() as body:
            text = "\n" * table.header_line_number + body.read()
        if history := parse_title_list(name, text, max_rows):
            fields = columns.map_fields(table.headings)
            return replace(history, medium=columns.detect_medium("table", fields))
    if "profilename" in table and "supplementalvideotype" in table:
        raise NotAHistoryError(
            f"{name} mixes every Netflix profile with trailers. "
            "Send NetflixViewingHistory.csv instead."
        )
    table_rows = list(islice(table.iter_rows(include_malformed=True), max_rows + 1))
    if len(table_rows) > max_rows:
        raise make_row_limit_error()
    if docent_csv.is_docent_csv(table):
        return History(
            "Docent", [docent_csv.parse_docent_row(table_row) for table_row in table_rows]
        )
    return _TableParser(table, table_rows).parse()


def _open_table(name: str, content: bytes) -> Table:
    """Return the table in `content`, or raise `MissingColumnsError` if it has no title header."""
    try:
        return Table(content, columns.is_header, name)
    except MissingColumnsError:
        pass
    except DocentError as error:
        raise NotAHistoryError(str(error)) from None
    return Table(content, columns.is_title_only_header, name)


def _parse_headerless_file(name: str, content: bytes, max_rows: int) -> History:
    """Parse `content` as a list of at most `max_rows` titles, or raise `NotAHistoryError`."""
    try:
        encoding = Table(content, lambda _: True, name).encoding
    except MissingColumnsError:
        raise NotAHistoryError(f"{name} is empty.") from None
    text = content.decode(encoding or "utf-8", "replace")
    if history := parse_title_list(name, text, max_rows):
        return history
    raise NotAHistoryError(f"{name} has no header row with a Title column.")


class _TableParser:
    """Converts the rows of one table to a `History`."""

    def __init__(self, table: Table, table_rows: list[table.TableRow]) -> None:
        self._table, self._table_rows = table, table_rows
        self._fields = columns.map_fields(table.headings)
        self._source = columns.detect_source(table.headings)
        if self._source == "LibraryThing" and self._fields.get("added") == "date":
            del self._fields["added"]  # its "Date" is the edition's year of publication
        self._status_columns = StatusColumns(table, self._fields, self._source)
        if self._is_netflix_history():
            self._source = "Netflix"
        self._medium = columns.detect_medium(self._source, self._fields)
        self._max_score = None
        if rating_heading := self._find_rating_heading():
            self._fields["rating"] = rating_heading
            self._max_score = columns.detect_scale(
                self._source, self._get_raw_heading(rating_heading)
            )
        self._is_diary = self._source == "Letterboxd" and "rewatch" in table
        self._file_status = self._infer_file_status()
        date_reader = DateParser(
            date for table_row in table_rows for date in self._get_dates(table_row)
        )
        self._parse_date: Callable[[str], float | None] = cache(date_reader.parse_timestamp)
        self._parse_score = cache(parse_score)

    def parse(self) -> History:
        """Return the table's rows with their inferred rating scale and purpose."""
        rows = [self._parse_row(table_row) for table_row in self._table_rows]
        if self._source == "Netflix":
            rows = netflix.mark_episodes(rows)
        max_score = infer_scale([row.score for row in rows if row.score and not row.max_score])
        return History(self._source, rows, self._medium, max_score, self._infer_purpose(rows))

    def _get_cell(self, table_row: table.TableRow, field: str) -> str:
        """Return the cell of `table_row` for `field`, or "" if the table lacks that column."""
        return table_row[self._fields[field]] if field in self._fields else ""

    def _is_netflix_history(self) -> bool:
        """Return whether the table has only Netflix's fields, and its name or episodes."""
        titles = (self._get_cell(table_row, "title") for table_row in self._table_rows)
        return (
            self._fields == {"title": "title", "added": "date"}
            and not self._status_columns.is_present
            and not columns.find_rating_headings(self._table.headings)
            and netflix.is_viewing_history(self._table.name, titles)
        )

    def _get_raw_heading(self, heading: str) -> str:
        """Return the normalized `heading` as the file spells it."""
        return self._table.raw_headings[self._table.headings.index(heading)]

    def _get_dates(self, table_row: table.TableRow) -> tuple[str, str]:
        """Return the date on which `table_row` was rated or seen, and that on which it was added.

        LibraryThing writes them in brackets.
        """
        rated_date = self._get_cell(table_row, "date") or self._status_columns.get_date(table_row)
        return rated_date.strip("[]"), self._get_cell(table_row, "added").strip("[]")

    def _find_rating_heading(self) -> str | None:
        """Return the heading of the user's rating column, if there is one.

        The cells are checked too: `Note` is a rating in French but a private comment in English.
        """
        candidates = columns.find_rating_headings(self._table.headings)[:_MAX_RATING_COLUMNS]
        score_headings = [heading for heading in candidates if self._is_score_column(heading)]
        if len(score_headings) > 1:
            score_headings = [
                heading for heading in score_headings if heading in ("rating", "starrating")
            ] or score_headings
        if len(score_headings) > 1:
            labels = map(self._get_raw_heading, score_headings)
            raise DocentError(
                f"{self._table.name} has several columns of ratings: {', '.join(labels)[:200]}. "
                "Call yours 'My rating'."
            )
        # Keep a column of invalid ratings, so that each row is reported instead of read as unrated.
        return next(
            iter(score_headings or [heading for heading in candidates if "rating" in heading]), None
        )

    def _is_score_column(self, heading: str) -> bool:
        """Return whether at least half of the sampled non-blank cells under `heading`
        are scores.
        """
        cells = list(
            islice(
                filter(None, (table_row[heading] for table_row in self._table_rows)), _SAMPLE_SIZE
            )
        )
        return 2 * sum(map(_is_score, cells)) >= max(len(cells), 1)

    def _infer_file_status(self) -> RowStatus | None:
        """Return the status that applies to every row of the file, if any.

        Letterboxd's watched.csv, watchlist.csv and likes/films.csv differ only in file name.
        """
        name = normalize_text(self._table.name)
        if self._is_diary:
            return "seen"
        if self._source != "Letterboxd":
            return None
        if "likes" in name.split() or name.startswith("films "):
            return "liked"
        return infer_list_status(name)

    def _infer_purpose(self, rows: list[HistoryRow]) -> ListPurpose | None:
        """Infer the meaning of the title-only `rows`; return None if it is ambiguous."""
        list_status = infer_list_status(self._table.name)
        if list_status == "saved":
            return "saved"
        if self._status_columns.is_present and any(row.is_title_only for row in rows):
            return None
        if list_status or 2 * sum(bool(row.score) for row in rows) >= len(rows):
            return "seen"
        is_list = "position" in self._table or not any(row.score for row in rows)
        return None if is_list and any(row.is_title_only for row in rows) else "seen"

    def _parse_row(self, table_row: table.TableRow) -> HistoryRow:
        """Convert `table_row` to a `HistoryRow`, with `problem` set if it cannot be imported."""
        raise_if_cancelled()
        item_query = self._parse_item_query(table_row)
        location = (self._table.name, table_row.line_number)
        if table_row.parse_error:
            # The cells are misaligned, so the Title column could contain a private note.
            first_is_title = self._table.headings[0] == self._fields.get("title")
            return HistoryRow(
                *location,
                ItemQuery(item_query.title if first_is_title else ""),
                problem="malformed",
            )
        if not item_query.title or self._is_summary_row(table_row, item_query):
            return HistoryRow(*location, item_query, problem="no_title")
        try:
            score, max_score = self._parse_score(self._get_cell(table_row, "rating"))
        except DocentError:
            return HistoryRow(*location, item_query, problem="rating")
        status, unknown_status = self._status_columns.read_status(table_row)
        status = self._file_status or status
        title_type = (
            "film"
            if self._medium == "book"
            else parse_title_type(self._get_cell(table_row, "kind"))
        )
        problem: RowProblem | None = "not_a_film" if title_type == "other" else None
        if self._source == "LibraryThing" and is_recording(table_row["media"]):
            problem = "not_a_book"
        time, has_invalid_date = self._parse_time(table_row, status)
        return HistoryRow(
            *location,
            item_query,
            score,
            max_score or self._max_score,
            time,
            has_invalid_date,
            status,
            parse_review(self._get_cell(table_row, "review")),
            is_diary_entry=self._is_diary,
            requires_id_match=title_type != "film",
            problem=problem,
            unknown_status=None if score or status else unknown_status,
        )

    def _is_summary_row(self, table_row: table.TableRow, item_query: ItemQuery) -> bool:
        """Return whether `table_row`, parsed as `item_query`, is a spreadsheet's closing total."""
        return (
            self._source == "table"
            and normalize_text(item_query.title) in _SUMMARY_LABELS
            and not (item_query.ids or item_query.creator)
            and any(table_row is last_row for last_row in self._table_rows[-2:])
        )

    def _parse_item_query(self, table_row: table.TableRow) -> ItemQuery:
        """Return the title, year, creator and ids in `table_row` as a query."""
        title, original_title, creator = (
            collapse_whitespace(self._get_cell(table_row, field)[:MAX_TITLE_LENGTH])
            for field in ("title", "original_title", "creator")
        )
        ids = self._parse_ids(table_row)
        item_query = ItemQuery(
            title or original_title or next(iter(ids), ""),
            parse_year(self._get_cell(table_row, "year")),
            creator or None,
            ids,
            (original_title,) if title and original_title and original_title != title else (),
        )
        title_without_year, year = split_year(item_query.title)
        return (
            replace(item_query, title=title_without_year, year=year)
            if year and item_query.year in (None, year)
            else item_query
        )

    def _parse_ids(self, table_row: table.TableRow) -> tuple[str, ...]:
        """Return the IMDb, Goodreads and ISBN ids in `table_row`."""
        link_match = IMDB_ID_IN_TEXT.search(self._get_cell(table_row, "link"))
        ids = (
            parse_imdb_id(self._get_cell(table_row, "imdb")) or (link_match and link_match[0]),
            parse_goodreads_alias(table_row["bookid"]) if self._source == "Goodreads" else None,
            parse_isbn_alias(self._get_cell(table_row, "isbn13"))
            or parse_isbn_alias(self._get_cell(table_row, "isbn").strip("[]")),
        )
        return tuple(filter(None, ids))

    def _parse_time(
        self, table_row: table.TableRow, status: RowStatus | None
    ) -> tuple[float | None, bool]:
        """Return the timestamp of `table_row`, and whether its date is present but invalid."""
        rated_date, added_date = self._get_dates(table_row)
        try:
            return self._parse_date(
                (added_date or rated_date) if status == "saved" else rated_date or added_date
            ), False
        except DocentError:
            return None, True


def _is_score(cell: str) -> bool:
    """Return whether `cell` parses as a score."""
    try:
        parse_score(cell)
    except DocentError:
        return False
    return True
