"""Detects a CSV table's encoding, delimiter and header, and reads its rows."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO

lazy import chardet

from docentbot.engine.domain.cancellation import raise_if_cancelled
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.tables.cells import clean_cell, normalize_heading, parse_number

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman")
DELIMITERS = ",;\t|"
MAX_PREAMBLE_LINES = 30
MAX_COLUMNS = 500
MAX_UNCLOSED_QUOTES = 50

_BLOCK_SIZE = 1 << 16
_ENCODING_SAMPLE_BYTES = 1 << 26
_NOT_TEXT_MESSAGE = "{} is not CSV text. In a spreadsheet, choose Save As, then CSV UTF-8."
_CODE_FENCE = ["```"]


class MissingColumnsError(DocentError):
    """No line near the start of the file has the required headings."""


@dataclass(frozen=True, slots=True)
class TableRow:
    """One data row, whose cells are accessed by column name."""

    table: Table
    line_number: int
    cells: list[str]
    parse_error: str | None = None
    """Why the cells may be misaligned with the headings; None for a well-formed row."""

    def __getitem__(self, column: str) -> str:
        """Return the text in `column`, or `""` if the table or the row lacks that column."""
        index = self.table.get_column_index(column)
        return (
            clean_cell(self.cells[index]) if index is not None and index < len(self.cells) else ""
        )

    def get_number(self, column: str, *, integer: bool = False) -> float | None:
        """Parse the cell in `column` with `parse_number`. Errors name the line and the column."""
        try:
            return parse_number(self[column], integer=integer)
        except DocentError as error:
            raise self.table.create_error(self.line_number, f"{column}: {error}") from None


class Table:
    """A CSV file or upload. Column names are compared after `normalize_heading`."""

    def __init__(
        self,
        source: Path | bytes,
        required: Collection[str] | Callable[[Collection[str]], bool],
        name: str = "",
    ) -> None:
        """Locate the header by `required`: column names, or a predicate on a line's headings."""
        self._source = source
        self.name = name or (source.name if isinstance(source, Path) else "The file")
        self.encoding = self._detect_encoding()
        self.header_line_number, self.delimiter, self.raw_headings = self._find_header(required)
        self.headings = tuple(map(normalize_heading, self.raw_headings))
        self._column_index_cache: dict[str, int | None] = {}

    def __contains__(self, column: str) -> bool:
        return normalize_heading(column) in self.headings

    def get_column_index(self, column: str) -> int | None:
        """Return the index of `column`, or None if it is absent. Raise if it occurs twice."""
        if column not in self._column_index_cache:
            if self.headings.count(normalize_heading(column)) > 1:
                raise self.create_error(
                    self.header_line_number, f"two columns are called '{column}'; keep one"
                )
            self._column_index_cache[column] = (
                self.headings.index(normalize_heading(column)) if column in self else None
            )
        return self._column_index_cache[column]

    def create_error(self, line_number: int, message: str) -> DocentError:
        """Return an error that reports `message` at `line_number` of this table."""
        return DocentError(f"{self.name}, line {line_number}: {message}.")

    def iter_rows(self, *, include_malformed: bool = False) -> Iterator[TableRow]:
        """Yield the data rows. A malformed row raises, unless `include_malformed` is set."""
        column_count = len(self.raw_headings)
        with self.open_body() as stream:
            for line_number, cells, parse_error in self._iter_records(stream):
                raise_if_cancelled()
                if not any(map(str.strip, cells)) or cells[:column_count] in (
                    self.raw_headings,
                    _CODE_FENCE,
                ):
                    continue
                if any(map(str.strip, cells[column_count:])):
                    parse_error = (
                        "it has more cells than the header; put quotes round text with commas"
                    )
                if parse_error and not include_malformed:
                    raise self.create_error(line_number, parse_error)
                yield TableRow(self, line_number, cells, parse_error)

    def open_body(self) -> TextIO:
        """Return a text stream that starts at the line after the header."""
        stream = self._open_text()
        for _ in range(self.header_line_number):
            stream.readline()
        return stream

    def _open_binary(self) -> BinaryIO:
        """Open the source as a binary stream."""
        if isinstance(self._source, bytes):
            return io.BytesIO(self._source)
        try:
            return self._source.open("rb")
        except OSError as error:
            raise DocentError(f"Cannot read {self._source}: {error.strerror}.") from None

    def _open_text(self) -> TextIO:
        """Open the source as a text stream that replaces undecodable bytes."""
        return io.TextIOWrapper(self._open_binary(), self.encoding, errors="replace")

    def _detect_encoding(self) -> str | None:
        """Detect the encoding from a sample at the start of the source."""
        with self._open_binary() as file:
            sample = file.read(_ENCODING_SAMPLE_BYTES) + file.readline(_BLOCK_SIZE)
        return chardet.detect(
            sample, max_bytes=len(sample) or 1, include_encodings=ENCODINGS, prefer_superset=True
        )["encoding"]

    def _find_header(
        self, required: Collection[str] | Callable[[Collection[str]], bool]
    ) -> tuple[int, str, list[str]]:
        """Return the line number, delimiter and headings of the first line that satisfies
        `required`.
        """
        with self._open_text() as stream:
            prefix = stream.read(_BLOCK_SIZE).removeprefix("\ufeff")
        if "\0" in prefix:
            raise DocentError(_NOT_TEXT_MESSAGE.format(self.name))
        if not prefix.strip():
            raise MissingColumnsError(f"{self.name} is empty.")
        required_columns = [] if callable(required) else list(required)
        is_header = (
            required
            if callable(required)
            else set(map(normalize_heading, required_columns)).issubset
        )
        widest_headings: list[str] = []
        for line_number, line in enumerate(islice(prefix.split("\n"), MAX_PREAMBLE_LINES + 1), 1):
            delimiter, raw_headings = _split_header(line)
            if len(raw_headings) > MAX_COLUMNS:
                raise self.create_error(line_number, f"it has more than {MAX_COLUMNS} columns")
            if is_header(set(map(normalize_heading, raw_headings))):
                return line_number, delimiter, raw_headings
            widest_headings = max(widest_headings, raw_headings, key=len)
        requirement = (
            f"the columns {', '.join(required_columns)}"
            if required_columns
            else "the expected columns"
        )
        raise MissingColumnsError(
            f"{self.name} needs a header row with {requirement}. "
            f"It has: {', '.join(widest_headings)[:200]}."
        )

    def _iter_records(self, stream: TextIO) -> Iterator[tuple[int, list[str], str | None]]:
        """Yield (line number, cells, parse error) for each CSV record in `stream`.

        Parsing is strict, so a stray quote invalidates only its own line.
        """
        pending_lines: deque[str] = deque()
        consumed_lines: list[str] = []

        def iter_lines() -> Iterator[str]:
            """Yield `pending_lines`, then the lines of `stream`, appending each to
            `consumed_lines`.
            """
            while line := pending_lines.popleft() if pending_lines else stream.readline():
                consumed_lines.append(line)
                yield line

        line_number, unclosed_quote_count = self.header_line_number + 1, 0
        while True:
            try:
                for cells in csv.reader(
                    iter_lines(), delimiter=self.delimiter, skipinitialspace=True, strict=True
                ):
                    yield line_number, cells, None
                    line_number += len(consumed_lines)
                    consumed_lines.clear()
                return
            except csv.Error:
                unclosed_quote_count += len(consumed_lines) > 1
                if unclosed_quote_count > MAX_UNCLOSED_QUOTES:
                    raise self.create_error(
                        line_number, "too many quotation marks are never closed"
                    ) from None
                yield line_number, *self._parse_leniently(consumed_lines[0])
                line_number += 1
                pending_lines.extendleft(reversed(consumed_lines[1:]))
                consumed_lines.clear()

    def _parse_leniently(self, line: str) -> tuple[list[str], str | None]:
        """Return the cells and the parse error, if any, of a `line` that failed strict parsing."""
        limit = csv.field_size_limit()
        cells = _split_line(line[:limit], self.delimiter)
        if len(line) > limit:
            return cells, f"a cell is longer than {limit:,} characters"
        return cells, "a quotation mark is never closed" if line.count('"') % 2 else None


def _split_line(line: str, delimiter: str) -> list[str]:
    """Split `line` into cells at `delimiter`, honoring quotes."""
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _split_header(line: str) -> tuple[str, list[str]]:
    """Return the delimiter that splits `line` into the most headings, and those headings.

    This makes `sep=` lines redundant.
    """
    line = re.sub(r"^#\s+", "", line)
    delimiter = max(DELIMITERS, key=lambda candidate: len(_split_line(line, candidate)))
    raw_headings = _split_line(line, delimiter)
    while raw_headings and not raw_headings[-1].strip():
        raw_headings.pop()
    return delimiter, raw_headings
