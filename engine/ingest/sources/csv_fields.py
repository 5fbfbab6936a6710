"""The fields of the `csv` source: the headings accepted for each, and their cell parsers."""

import re
from collections.abc import Collection

from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.items import MAX_STARS
from docentbot.engine.tables import Table, normalize_heading, parse_number
from docentbot.engine.text.titles import collapse_whitespace

ITEM_COLUMN_SYNONYMS = {
    "id": "item id, item, record id, record number, bib id, catalogue number, catalog number,"
    " accession number, imdb id, book id, barcode, isbn, isbn13",
    "title": "name, book title, film title",
    "year": "published, year published, publication year, publication date, release year,"
    " released, release date, pub date, pub year, date published",
    "genres": "genre, categories, category",
    "creators": "creator, authors, author, directors, director",
    "surname": "author surname, author last name, last name, family name",
    "first_name": "author first name, author forename, forename, given name",
    "cast": "actors, starring",
    "tags": "tag, subjects, subject, keywords",
    "series": "series name, series title",
    "series_number": "series no, number in series, volume, vol, volume number",
    "length": "pages, number of pages, page count, runtime, running time, minutes",
    "summary": "description, synopsis, blurb",
    "image": "cover, poster, image url, cover url",
    "url": "link",
    "premise": "logline",
    "other_titles": "alternative titles, alternate titles, original title",
    "languages": "language",
    "countries": "country",
    "certification": "certificate, age rating, content rating, audience",
    "votes": "num votes, vote count, ratings count",
    "average_rating": "mean rating",
    "status": "item status, copy status, availability",
    "withdrawn": "date withdrawn, withdrawn on, discarded",
    "isbn": "isbn13, isbn10",
    "imdb": "imdb id, imdb url, imdb link",
}
_FEEDBACK_COLUMN_SYNONYMS = {
    "user": "user id, member, member id, reader",
    "item": "item id",
    "rating": "stars, score",
    "time": "timestamp, date",
    "text": "review",
}

MAX_ID_LENGTH = 200
MAX_LIST_SIZE = 40
MAX_TERM_LENGTH = 80

_SCIENTIFIC_NOTATION = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)(1[0-9]{3}|20[0-9]{2}|2100)(?!\d)")
_BC_YEAR = re.compile(r"(\d{1,4}) ?B\.?C", re.IGNORECASE)
_UNDATED = re.compile(
    r"\[?(?:n\.? ?d\.?|unknown|undated|tb[acd]|\d\d[-u?]{2}\??|\d{3}[-u?]\??)\]?", re.IGNORECASE
)
_DURATION = re.compile(
    r"(\d\d?)(?::(?=\d\d)| ?h(?:ou)?r?s?\.? ?)(?:(\d\d?)(?::\d\d| ?m[a-z]*\.?)?)?", re.IGNORECASE
)
_LENGTH_WITH_UNIT = re.compile(
    r"(\d[\d,.]*)\]? ?(?:p|pp|pgs?|pages?|m|mins?|minutes?)\b", re.IGNORECASE
)
_UNPAGED = re.compile(r"unpaged|various pag|\d ?(?:v\.|vols?\b|volumes?\b)", re.IGNORECASE)
_WITHDRAWN_STATUS = re.compile(
    r"(?<!not )\b(?:withdrawn|discard(?:ed)?|weeded|deaccessioned|deleted|lost|missing)\b", re.I
)
_NEGATIVE_FLAGS = frozenset({"", "0", "n", "no", "false", "-", "n/a", "null", "none"})
_FORM_HEADINGS = frozenset({"fiction", "juvenile fiction", "juvenile literature"})
_SERIES_NUMBER = re.compile(
    r"(?:#|[a-z]+\.? ?)?(\d{1,4}(?:[.,]\d+)?)(?:st|nd|rd|th| of \d+)?", re.I
)


def resolve_column(table: Table, name: str) -> str:
    """Return the heading that `table` uses for the column `name`, or `name` if it has none."""
    return next((synonym for synonym in _get_synonyms(name) if synonym in table), name)


def has_columns(headings: Collection[str], names: Collection[str]) -> bool:
    """Return whether the normalized `headings` include a synonym of each of `names`."""
    return all(
        any(normalize_heading(synonym) in headings for synonym in _get_synonyms(name))
        for name in names
    )


def _get_synonyms(name: str) -> list[str]:
    """Return the accepted headings for the column `name`, in order of preference."""
    return [name, *(ITEM_COLUMN_SYNONYMS | _FEEDBACK_COLUMN_SYNONYMS)[name].split(", ")]


def validate_id(cell: str) -> str:
    """Return `cell` as an item id. Raise `DocentError` if it is blank, malformed or rounded."""
    if not cell:
        raise DocentError("it has no id")
    if len(cell) > MAX_ID_LENGTH or not cell.isprintable():
        raise DocentError(f"an id must be one line of at most {MAX_ID_LENGTH} characters")
    if _SCIENTIFIC_NOTATION.fullmatch(cell):
        raise DocentError(f"a spreadsheet has rounded the id to {cell}; format its column as text")
    return cell


def parse_list(cell: str) -> list[str]:
    """Split `cell` at `|`, `;` and line breaks or, if it contains none of those, at commas."""
    parts = re.split(r"[|;\n]" if re.search(r"[|;\n]", cell) else ",", cell)
    return [
        term[:MAX_TERM_LENGTH] for term in map(collapse_whitespace, parts[:MAX_LIST_SIZE]) if term
    ]


def parse_subjects(cell: str) -> list[str]:
    """Return the subjects in `cell`: `Cornwall (England) -- Fiction.` gives cornwall
    and england.
    """
    parts = (part for term in parse_list(cell.lower()) for part in re.split(r"--|—|[()]", term))
    subjects = (part.strip().removesuffix(".") for part in parts)
    return list(
        dict.fromkeys(subject for subject in subjects if subject and subject not in _FORM_HEADINGS)
    )


def parse_year(cell: str) -> int | None:
    """Parse `cell` such as `1999`, `c1999`, `[1999?]`, `700 BC` or a full date; None if undated."""
    if not cell or _UNDATED.fullmatch(cell):
        return None
    if bc_match := _BC_YEAR.search(cell):
        return -int(bc_match[1])
    if match := _YEAR.search(cell.removeprefix("-")):
        return -int(match[1]) if cell.startswith("-") else int(match[1])
    year = _try_parse_integer(cell)
    if year is None or not -4_000 <= year <= 2_100:
        raise DocentError(f"'{cell[:40]}' is not a year; write it as 1999")
    return year or None


def parse_length(cell: str) -> int | None:
    """Parse pages or minutes from `cell`: `320`, `xii, 320 p.`, `95 min`, `1h 35m` or `1:35`."""
    if not cell:
        return None
    if duration_match := _DURATION.fullmatch(cell):
        return 60 * int(duration_match[1]) + int(duration_match[2] or 0)
    unit_match = _LENGTH_WITH_UNIT.search(cell[:MAX_TERM_LENGTH])
    if not unit_match and _UNPAGED.search(cell):
        return None
    length = _try_parse_integer(unit_match[1] if unit_match else cell)
    if length is None or not 0 <= length < 1_000_000:
        raise DocentError(f"'{cell[:40]}' is not a length; write the pages or minutes as 320")
    return length or None


def is_withdrawn(status: str, withdrawn: str) -> bool:
    """Return whether a copy is out of stock, by its `status` or its `withdrawn` flag or date."""
    return bool(_WITHDRAWN_STATUS.search(status)) or withdrawn.lower() not in _NEGATIVE_FLAGS


def parse_vote_count(cell: str) -> int:
    """Parse `cell` such as `1,200`; 0 if it is blank."""
    vote_count = _try_parse_integer(cell) if cell else 0
    if vote_count is None or not 0 <= vote_count < 2**31:
        raise DocentError(f"'{cell[:40]}' is not a number of votes; write it as 1200")
    return vote_count


def parse_average_rating(cell: str) -> float | None:
    """Parse `cell` as mean stars out of 5; None if it is blank or 0."""
    stars = _try_parse_number(cell) if cell else 0
    if stars is None or not 0 <= stars <= MAX_STARS:
        raise DocentError(f"'{cell[:40]}' is not an average rating out of 5; write it as 3.8")
    return stars or None


def parse_series_number(cell: str) -> float:
    """Parse `cell` such as `2`, `#2`, `2.5`, `Book 2` or `2 of 7`."""
    match = _SERIES_NUMBER.fullmatch(cell.strip())
    series_number = _try_parse_number(match[1] if match else cell)
    if series_number is None or not 0 <= series_number < 10_000:
        raise DocentError(f"'{cell[:40]}' is not a number in a series; write it as 2")
    return series_number


def _try_parse_integer(cell: str) -> int | None:
    """Return `cell` rounded to an integer, or None if it is not a number."""
    value = _try_parse_number(cell, integer=True)
    return None if value is None else round(value)


def _try_parse_number(cell: str, *, integer: bool = False) -> float | None:
    """Return `parse_number` of `cell`, or None if it is not a number."""
    try:
        return parse_number(cell, integer=integer)
    except DocentError:
        return None
