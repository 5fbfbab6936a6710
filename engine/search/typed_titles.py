"""Parsing of typed text into a title, a year and a creator, without a catalog."""

import re
from collections.abc import Iterator
from dataclasses import replace

from docentbot.engine.domain.items import ItemQuery, Medium
from docentbot.engine.text.ids import IMDB_ID_IN_TEXT, parse_isbn_alias
from docentbot.engine.text.links import replace_links
from docentbot.engine.text.spelling import MAX_TITLE_LENGTH, compare_creators, make_fuzzy_key

MAX_WRITE_IN_LENGTH = 150

_TRAILING_YEAR = re.compile(r"(.*?\S)(?:,? | ?[(\[]| from )(1[4-9]\d\d|20\d\d)[)\]]?")
_TRAILING_CREATOR = re.compile(r"(.+\S),? by (.+)", re.IGNORECASE)
_URL = re.compile(r"://|\w\.(?:com|org|net|it)/")


def parse_typed_title(text: str, medium: Medium, current_year: int) -> ItemQuery | None:
    """Return the likeliest interpretation of `text` as one title of `medium`.

    Return None if `text` is an id or a URL, has no letter or digit, or is longer than
    `MAX_WRITE_IN_LENGTH`.
    """
    text = " ".join(replace_links(text).split()).strip('"“”')
    is_identifier = _URL.search(text) or IMDB_ID_IN_TEXT.search(text) or parse_isbn_alias(text)
    if is_identifier or len(text) > MAX_WRITE_IN_LENGTH or not any(map(str.isalnum, text)):
        return None
    plausible_queries = [
        item_query
        for item_query in iter_interpretations(text)
        # Neither "Blade Runner 2049" nor "Death by Chocolate" is split.
        if (item_query.year or 0) <= current_year + 2
        and (not item_query.creator or (medium != "film" and " " in item_query.creator))
    ]
    item_query = plausible_queries[-1] if plausible_queries else ItemQuery(text)
    # A year without brackets may be part of the title, as in "Wonder Woman 1984".
    if text == f"{item_query.title} {item_query.year}":
        return replace(item_query, other_titles=(text,))
    return item_query


def is_named_by(text: str, target: ItemQuery) -> bool:
    """Return whether `text` is a title of `target`, with no contradicting year or creator."""
    keys = set(map(make_fuzzy_key, (target.title, *target.other_titles)))
    return any(
        make_fuzzy_key(item_query.title) in keys
        and (
            item_query.year is None
            or (target.year is not None and abs(item_query.year - target.year) <= 1)
        )
        and (
            item_query.creator is None
            or compare_creators(item_query.creator, (target.creator or "",)) == "same"
        )
        for item_query in iter_interpretations(text)
    )


def iter_interpretations(text: str) -> Iterator[ItemQuery]:
    """Yield each way to parse `text` into a title, a year and a creator.

    The whole text comes first, so that "Blade Runner 2049" and "Stand by Me" are not split.
    """
    text = " ".join(text[:MAX_TITLE_LENGTH].split())
    yield from _iter_year_interpretations(text)
    title, year = split_trailing_year(text)
    if match := _TRAILING_CREATOR.fullmatch(title):
        for item_query in _iter_year_interpretations(match[1]):
            yield replace(item_query, year=item_query.year or year, creator=match[2])


def _iter_year_interpretations(text: str) -> Iterator[ItemQuery]:
    """Yield `text` as a title, then as a title and a year. A year in brackets is always a year."""
    title, year = split_trailing_year(text)
    if not (year and text.endswith((")", "]"))):
        yield ItemQuery(text)
    if year:
        yield ItemQuery(title, year)


def split_trailing_year(text: str) -> tuple[str, int | None]:
    """Return `text` without its trailing year, and that year or None."""
    match = _TRAILING_YEAR.fullmatch(text)
    return (match[1], int(match[2])) if match else (text, None)
