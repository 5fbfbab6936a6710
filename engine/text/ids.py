"""Parsing and formatting of item ids: IMDb ids, Goodreads ids and ISBNs."""

import re

lazy from stdnum import isbn

IMDB_ID_IN_TEXT = re.compile(r"\btt\d{7,9}\b")
_NUMERIC_ID = re.compile(r"0{0,9}([1-9]\d{0,8})(?:[.,]0+)?", re.ASCII)
_ISBN = re.compile(r"97[89]\d{10}|\d{7,9}[\dX]", re.ASCII)

FILM_ID_PATTERN = re.compile(r"tt\d{7,10}")
BOOK_ID_PATTERN = re.compile(r"gr\d+|bk-[a-z0-9-]+")


def parse_imdb_id(cell: str) -> str | None:
    """Return the IMDb id in `cell`: an id, a URL, or a number that has lost its leading zeros."""
    if match := IMDB_ID_IN_TEXT.search(cell.lower()):
        return match[0]
    return f"tt{int(match[1]):07d}" if (match := _NUMERIC_ID.fullmatch(cell)) else None


def parse_goodreads_alias(cell: str) -> str | None:
    """Return the catalog alias for the Goodreads `Book Id` in `cell`, which is an edition's id."""
    return make_edition_alias(match[1]) if (match := _NUMERIC_ID.fullmatch(cell)) else None


def parse_isbn_alias(cell: str) -> str | None:
    """Return the catalog alias for the ISBN-10 or ISBN-13 in `cell`, or None if it is invalid."""
    digits = cell.replace("-", "").replace(" ", "").upper()
    if not _ISBN.fullmatch(digits):
        return None
    digits = digits.zfill(10)  # spreadsheets drop leading zeros
    return f"isbn:{isbn.to_isbn13(digits)}" if isbn.is_valid(digits) else None


def format_imdb_id(number: str | int) -> str:
    """Return the IMDb id for `number`, which may lack its leading zeros."""
    return f"tt{int(number):07d}"


def make_edition_alias(number: str | int) -> str:
    """Return the catalog alias for the Goodreads edition id `number`."""
    return f"goodreads:{number}"
