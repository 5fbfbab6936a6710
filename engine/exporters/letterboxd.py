"""Export of films in Letterboxd's import format (letterboxd.com/about/importing-data)."""

import csv
import html
import io
from collections.abc import Iterator, Sequence

from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.exporters.docent_csv import FORMULA_PREFIX, escape_formula
from docentbot.engine.text.ids import IMDB_ID_IN_TEXT

MAX_FILE_BYTES = 1_000_000

_FILM_COLUMNS = ("imdbID", "Title", "Year", "Directors")
_SEEN_COLUMNS = (*_FILM_COLUMNS, "Rating", "Review")
# Letterboxd escapes a quote with a backslash, and a spreadsheet by doubling it. A cell with neither
# character parses identically in both.
_SAFE_SUBSTITUTES = str.maketrans({'"': "”", "\\": "＼"})
_HTML_SUBSTITUTES = str.maketrans({'"': "&quot;", "\\": "&#92;", "\n": "<br>"})


def write_letterboxd_files(films: Sequence[Interaction]) -> dict[str, bytes]:
    """Return the CSV files for `films`, keyed by file name.

    Letterboxd marks every imported row as watched, so the watchlist is a separate file.
    """
    seen_rows = [
        [*_format_film_cells(film), *_format_viewing_cells(film)] for film in films if film.seen
    ]
    saved_rows = [_format_film_cells(film) for film in films if film.saved_at is not None]
    return {
        f"{stem}{f'-{part_number}' if part_number > 1 else ''}.csv": content
        for stem, columns, rows in (
            ("letterboxd-watched", _SEEN_COLUMNS, seen_rows),
            ("letterboxd-watchlist", _FILM_COLUMNS, saved_rows),
        )
        for part_number, content in enumerate(_split_into_files(columns, rows), 1)
    }


def _format_film_cells(interaction: Interaction) -> list[str]:
    """Return the cells that identify the film of `interaction`."""
    imdb_id = next(filter(IMDB_ID_IN_TEXT.fullmatch, interaction.item_query.ids), "")
    cells = [imdb_id, interaction.title, str(interaction.year or ""), interaction.creator or ""]
    # A title such as "'71" is already text to a spreadsheet.
    return [
        (cell if cell.startswith("'") else escape_formula(cell)).translate(_SAFE_SUBSTITUTES)
        for cell in cells
    ]


def _format_viewing_cells(interaction: Interaction) -> list[str]:
    """Return the rating and review cells of `interaction`.

    There is no date: Letterboxd would log it in the diary as a viewing.
    """
    review = html.escape(interaction.review or "", quote=False).translate(_HTML_SUBSTITUTES)
    if FORMULA_PREFIX.match(review):
        review = f"&#{ord(review[0])};{review[1:]}"
    return [f"{interaction.stars:g}" if interaction.stars else "", review]


def _split_into_files(columns: Sequence[str], rows: list[list[str]]) -> Iterator[bytes]:
    """Yield `rows` as CSV files of at most `MAX_FILE_BYTES`, each with the header `columns`."""
    header, body = _encode_row(columns), bytearray()
    for line in map(_encode_row, rows):
        if body and len(header) + len(body) + len(line) > MAX_FILE_BYTES:
            yield header + body
            body.clear()
        body += line
    if body:
        yield header + body


def _encode_row(cells: Sequence[str]) -> bytes:
    """Return `cells` as one UTF-8 encoded CSV line."""
    buffer = io.StringIO()
    csv.writer(buffer).writerow(cells)
    return buffer.getvalue().encode()
