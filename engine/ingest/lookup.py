"""Looks up one explicitly named title in Wikidata or Open Library."""

import asyncio
from contextlib import suppress
from datetime import UTC, date, datetime

import httpx

from docentbot.engine.domain.dataset import ItemRecord
from docentbot.engine.domain.items import Medium
from docentbot.engine.ingest.live import openlibrary, wikidata, wikipedia
from docentbot.engine.ingest.live.client import ServiceClient, ServiceError, open_client
from docentbot.engine.text.spelling import make_fuzzy_key, split_subtitles
from docentbot.engine.text.titles import collapse_whitespace

MAX_RESULTS = 5
_MAX_TITLE_LENGTH = 200
_BOOK_SEARCH_LIMIT = 20


async def look_up_title(
    medium: Medium,
    title: str,
    year: int | None,
    contact: str,
    *,
    timeout: float = 2.8,
    mirror_url: str | None = None,
    transport: httpx.AsyncBaseTransport | None = None,
) -> list[ItemRecord]:
    """Return up to `MAX_RESULTS` films or books called `title`, the best-known first.

    Only `title` and `contact` are sent; `year`, give or take one, filters the results. The first
    film has a summary if that arrives within `timeout` seconds. `votes` are estimates, and a
    book's id is local to Open Library, so it must be joined to a shelf by title.
    `mirror_url` and `transport` replace the services' base URLs and the HTTP transport.

    Raise `ServiceError` if the service fails, or has not answered within `timeout` seconds.
    """
    title = collapse_whitespace(title)
    if medium == "title" or not 0 < len(title) <= _MAX_TITLE_LENGTH:
        return []
    deadline = asyncio.get_running_loop().time() + timeout
    async with open_client(
        contact, attempts=1, mirror_url=mirror_url, transport=transport
    ) as client:
        try:
            async with asyncio.timeout_at(deadline):
                records = await _search(client, medium, title, year, datetime.now(UTC).date())
        except TimeoutError:
            raise ServiceError(f"The look-up took over {timeout:g} seconds.") from None
        matches = [record for record in records if _is_match(record, title, year)]
        matches.sort(key=lambda record: -record.votes)
        if matches and medium == "film":
            with suppress(ServiceError, TimeoutError):
                async with asyncio.timeout_at(deadline):
                    article = await wikipedia.fetch_article(client, matches[0])
                    matches[0] = wikipedia.apply_article(matches[0], article)
    return matches[:MAX_RESULTS]


async def _search(
    client: ServiceClient, medium: Medium, title: str, year: int | None, today: date
) -> list[ItemRecord]:
    """Return the records that the service for `medium` finds for `title`, released by `today`."""
    if medium == "book":
        return await openlibrary.search_books(client, today, title=title, limit=_BOOK_SEARCH_LIMIT)
    ids = await wikidata.search_films(client, title, year)
    return list((await wikidata.fetch_films(client, ids, {}, today)).values())


def _is_match(record: ItemRecord, title: str, year: int | None) -> bool:
    """Return whether `record` has `title`, with or without a subtitle, and is of about `year`."""
    names = (record.title, *record.other_titles, *split_subtitles(record.title)[:1])
    return make_fuzzy_key(title) in map(make_fuzzy_key, names) and not (
        year and record.year and abs(record.year - year) > 1
    )
