"""Reads books from Open Library's search API."""

import math
import re
from contextlib import suppress
from datetime import date
from typing import Any

from docentbot.engine.domain.dataset import ItemRecord
from docentbot.engine.ingest.live.client import (
    OPEN_LIBRARY,
    SHAPE_ERRORS,
    ServiceClient,
    convert_shape_errors,
)
from docentbot.engine.ingest.live.subjects import classify_subjects, has_adult_subject
from docentbot.engine.ingest.premises import extract_blurb_premise
from docentbot.engine.text.certifications import get_min_age
from docentbot.engine.text.editions import is_bundle
from docentbot.engine.text.ids import parse_goodreads_alias, parse_isbn_alias
from docentbot.engine.text.titles import collapse_whitespace, split_series

# Open Library asks clients to get all fields from one search, not from a request per work.
_FIELDS = (
    "key,title,author_name,first_publish_year,cover_i,isbn,subject,number_of_pages_median,language,"
    "series_name,series_position,ratings_average,ratings_count,readinglog_count,id_goodreads,"
    "description"
)
_WORK_KEY = re.compile(r"/works/OL(\d+)W")
_LATIN_LETTER = re.compile(r"[A-Za-z]")
_DESCRIPTION_FOOTER = re.compile(r"-{4,}|\(?\[source\]|^\s*\[\d+\]:", re.IGNORECASE | re.MULTILINE)
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]*)\](?:\([^()]*\)|\[\d+\])")
_MAX_DESCRIPTION_LENGTH = 1_500
_MAX_TITLE_LENGTH = 300
_MAX_AUTHORS = 3
_MAX_EDITION_IDS = 200
_MIN_RATING_COUNT = 20


def estimate_votes(reading_log_count: int) -> int:
    """Return a rough Goodreads rating count for a book on `reading_log_count` reading logs."""
    return round(300 * math.pow(max(reading_log_count, 0), 0.8))


async def search_books(client: ServiceClient, today: date, **params: str | int) -> list[ItemRecord]:
    """Return the books that the search `params` find, the most logged first.

    Malformed results, adult titles and books published after the year of `today` are omitted.
    """
    document = await client.fetch_json(
        OPEN_LIBRARY, "search.json", fields=_FIELDS, sort="readinglog", **params
    )
    books = []
    with convert_shape_errors(OPEN_LIBRARY):
        for result in document["docs"]:
            with suppress(*SHAPE_ERRORS):
                if (book := _parse_book(result)) and (book.year or 0) <= today.year:
                    books.append(book)
    return books


def _clean_description(description: Any) -> str | None:
    """Return `description`, a string or a typed value, without its Markdown and its footer."""
    text = description["value"] if isinstance(description, dict) else description or ""
    text = _DESCRIPTION_FOOTER.split(text[: 4 * _MAX_DESCRIPTION_LENGTH])[0]
    summary = collapse_whitespace(_MARKDOWN_LINK.sub(r"\1", text).replace("*", ""))
    if len(summary) > _MAX_DESCRIPTION_LENGTH:
        return summary[:_MAX_DESCRIPTION_LENGTH].rpartition(" ")[0] + "…"
    return summary or None


def _parse_book(result: Any) -> ItemRecord | None:
    """Return the record for a search `result`, or None if it is adult or lacks an author."""
    key_match, subjects = _WORK_KEY.fullmatch(result["key"]), result.get("subject", [])
    title, series, series_number = split_series(collapse_whitespace(result["title"]))
    authors = list(dict.fromkeys(map(collapse_whitespace, result.get("author_name", ()))))
    if not (key_match and authors and 0 < len(title) <= _MAX_TITLE_LENGTH):
        return None
    if has_adult_subject(subjects):
        return None
    if result.get("series_name"):
        series = collapse_whitespace(result["series_name"][0])
        position = str(next(iter(result.get("series_position", ())), ""))
        series_number = float(position) if re.fullmatch(r"\d{1,3}(?:\.\d)?", position) else None
    genres, tags, audience = classify_subjects(subjects)
    aliases = (
        *map(parse_goodreads_alias, result.get("id_goodreads", [])[:_MAX_EDITION_IDS]),
        *map(parse_isbn_alias, result.get("isbn", [])[:_MAX_EDITION_IDS]),
    )
    cover_id, rating = int(result.get("cover_i") or 0), float(result.get("ratings_average") or 0)
    is_rating_reliable = result.get("ratings_count", 0) >= _MIN_RATING_COUNT and 1 <= rating <= 5
    # `language` lists the editions' languages in no order, so only a single one is informative.
    is_english = result.get("language") == ["eng"] and "translat" not in str(subjects).lower()
    summary = _clean_description(result.get("description"))
    return ItemRecord(
        f"ol{key_match[1]}",
        title,
        int(result.get("first_publish_year") or 0) or None,
        genres=genres,
        # An author may be listed again in another script.
        creators=(list(filter(_LATIN_LETTER.search, authors)) or authors)[:_MAX_AUTHORS],
        tags=tags,
        series=series,
        series_number=series_number,
        length=int(result.get("number_of_pages_median") or 0) or None,
        summary=summary,
        premise=extract_blurb_premise(summary),
        image=f"https://covers.openlibrary.org/b/id/{cover_id}-L.jpg" if cover_id > 0 else None,
        url=f"https://openlibrary.org{key_match[0]}",
        aliases=list(dict.fromkeys(filter(None, aliases))),
        votes=estimate_votes(result.get("readinglog_count", 0)),
        bundle=is_bundle(title),
        languages=["English"] if is_english else (),
        certification=audience,
        min_age=get_min_age(audience),
        average_rating=round(rating, 2) if is_rating_reliable else None,
    )
