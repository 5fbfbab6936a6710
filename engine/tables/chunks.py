"""Reads a table of millions of short rows in chunks, with vectorized column parsing."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from docentbot.engine.domain.arrays import Floats, Ints
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.tables.cells import DateParser, clean_cell, parse_number
from docentbot.engine.tables.table import Table

CHUNK_ROW_COUNT = 500_000
_UNIX_SECONDS_RANGE = (1e8, 1e11)


@dataclass(frozen=True)
class TableChunk:
    """Consecutive rows of a table. Each distinct value in a column is parsed only once."""

    table: Table
    frame: pd.DataFrame
    date_parser: DateParser

    def __len__(self) -> int:
        return len(self.frame)

    def get_line_number(self, row_index: int) -> int:
        """Return the file line number of the chunk's row at `row_index`."""
        return int(self.frame.index[row_index]) + self.table.header_line_number + 1

    def factorize_column(self, column: str) -> tuple[Ints, list[str]]:
        """Return each row's code and the distinct strings of `column`. Blank cells become `""`."""
        codes, values = pd.factorize(self._get_column(column), use_na_sentinel=False)
        blank_mask = pd.isna(values)
        return codes, [
            "" if is_blank else clean_cell(str(value))
            for value, is_blank in zip(values, blank_mask, strict=True)
        ]

    def parse_numbers(self, column: str) -> Floats:
        """Return `column` as floats, with NaN for blank cells."""
        cells = self._get_column(column)
        if cells.dtype.kind in "iuf":
            return cells.to_numpy(np.float64)
        return self._parse_column(column, *self.factorize_column(column), parse_number)

    def parse_timestamps(self, column: str) -> Floats:
        """Return `column` as Unix times, with NaN for blank cells."""
        cells = self._get_column(column)
        if cells.dtype.kind in "iuf" and (cells.isna() | cells.between(*_UNIX_SECONDS_RANGE)).all():
            return cells.to_numpy(np.float64)
        codes, texts = self.factorize_column(column)
        self.date_parser.infer_order(texts)
        return self._parse_column(column, codes, texts, self.date_parser.parse_timestamp)

    def _get_column(self, column: str) -> pd.Series[float]:
        """Return the cells of `column`; all NaN if the table does not have it."""
        index = self.table.get_column_index(column)
        return pd.Series(np.nan, self.frame.index) if index is None else self.frame[index]

    def _parse_column(
        self, column: str, codes: Ints, texts: list[str], parse: Callable[[str], float | None]
    ) -> Floats:
        """Apply `parse` to the distinct `texts` of `column`, and expand the results by `codes`."""
        values = np.empty(len(texts))
        for code, text in enumerate(texts):
            try:
                values[code] = np.nan if (value := parse(text)) is None else value
            except DocentError as error:
                line_number = self.get_line_number(int(np.argmax(codes == code)))
                raise self.table.create_error(line_number, f"{column}: {error}") from None
        return values[codes]


def read_chunks(table: Table, text_columns: Collection[str]) -> Iterator[TableChunk]:
    """Yield `table` in chunks. `text_columns` stay strings, so that `007` differs from `7`."""
    column_count, date_parser = len(table.raw_headings), DateParser()
    text_indices = [
        index for column in text_columns if (index := table.get_column_index(column)) is not None
    ]
    with table.open_body() as stream:
        try:
            for frame in pd.read_csv(
                stream,
                sep=table.delimiter,
                header=None,
                names=range(column_count + 1),  # the extra column detects cells beyond the header
                index_col=False,
                dtype=dict.fromkeys(text_indices, object),
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,  # so that a row's index maps to its line number
                low_memory=False,
                chunksize=CHUNK_ROW_COUNT,
            ):
                chunk = TableChunk(table, frame.dropna(how="all"), date_parser)
                if (overflow_mask := chunk.frame[column_count].notna()).any():
                    raise table.create_error(
                        chunk.get_line_number(int(overflow_mask.argmax())),
                        "it has more cells than the header",
                    )
                yield chunk
        except pd.errors.ParserError:
            # The row-by-row reader raises an error that names the malformed line.
            for _ in table.iter_rows():
                pass
            raise DocentError(f"The rows of {table.name} do not fit its header.") from None
