"""Reads film articles from the English Wikipedia."""

import re
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, unquote

from docentbot.engine.domain.dataset import ItemRecord
from docentbot.engine.ingest.live.client import WIKIPEDIA, ServiceClient, convert_shape_errors
from docentbot.engine.ingest.premises import extract_premise, split_sentences
from docentbot.engine.text.titles import sanitize_url

PAGE_SIZE = 50
_ARTICLE_URL = "https://en.wikipedia.org/wiki/"
# Without `pilicense`, the API omits non-free images, which most posters are.
_POSTER_PARAMS = {"piprop": "thumbnail", "pilicense": "any", "pithumbsize": "330"}
_HEADING = re.compile(r"^=={1,5} *([^=\n]+?) *=+ *$", re.MULTILINE)
_PLOT_HEADINGS = ("premise", "synopsis", "plot", "plot summary", "story", "summary")
_RECEPTION_HEADINGS = (
    "critical response",
    "critical reception",
    "critical reaction",
    "reviews",
    "critical",
    "reception",
)
_MAX_LEAD_LENGTH = 900
_MAX_PLOT_LENGTH = 600
_MAX_RECEPTION_LENGTH = 3_000


@dataclass(frozen=True, slots=True)
class Article:
    """The parts of a film's article that a shelf uses."""

    summary: str | None = None
    """The first paragraph of the lead, and the opening of the plot section."""
    premise: str | None = None
    reception: str | None = None
    poster_url: str | None = None


def make_article_url(title: str) -> str:
    """Return the URL of the article called `title`."""
    return _ARTICLE_URL + quote(title.replace(" ", "_"))


async def list_films(client: ServiceClient, year: int, offset: int) -> dict[str, str | None]:
    """Return the poster URLs, by Wikidata id, of one page of the films of `year` from `offset`.

    Pages are in descending order of the number of links to the articles.
    """
    document = await client.call_action_api(
        WIKIPEDIA,
        "query",
        formatversion=2,
        generator="search",
        gsrsearch=f'incategory:"{year} films"',
        gsrsort="incoming_links_desc",
        gsrlimit=PAGE_SIZE,
        gsroffset=offset,
        prop="pageprops|pageimages",
        ppprop="wikibase_item",
        pilimit=PAGE_SIZE,
        **_POSTER_PARAMS,
    )
    with convert_shape_errors(WIKIPEDIA):
        return {
            page["pageprops"]["wikibase_item"]: _get_poster_url(page)
            for page in document.get("query", {}).get("pages", ())
            if "wikibase_item" in page.get("pageprops", ())
        }


async def fetch_article(client: ServiceClient, film: ItemRecord) -> Article:
    """Return the article at the URL of `film`. It is empty if there is none."""
    if not film.url:
        return Article()
    # Redirects are not followed: one leads to another subject, such as the film's director.
    document = await client.call_action_api(
        WIKIPEDIA,
        "query",
        formatversion=2,
        titles=unquote(film.url.removeprefix(_ARTICLE_URL)),
        prop="extracts|pageimages",
        explaintext=1,
        exsectionformat="wiki",
        **_POSTER_PARAMS,
    )
    with convert_shape_errors(WIKIPEDIA):
        page: Any = next(iter(document.get("query", {}).get("pages", ())), {})
        return replace(parse_article(page.get("extract", "")), poster_url=_get_poster_url(page))


def apply_article(film: ItemRecord, article: Article) -> ItemRecord:
    """Return a copy of `film` with the summary, premise and poster that `article` has."""
    return replace(
        film,
        summary=article.summary or film.summary,
        premise=article.premise or film.premise,
        image=article.poster_url or film.image,
    )


def parse_article(extract: str) -> Article:
    """Return the summary, premise and reception section in an article's plain-text `extract`."""
    lead, *parts = _HEADING.split(extract)
    sections = {
        heading.lower(): text.strip()
        for heading, text in reversed(list(zip(parts[::2], parts[1::2], strict=True)))
    }
    plot = next(filter(None, map(sections.get, _PLOT_HEADINGS)), "")
    reception = next(filter(None, map(sections.get, _RECEPTION_HEADINGS)), "")
    first_paragraph = lead.strip().partition("\n")[0]
    # A plot section tells the ending, so at most its first quarter is kept.
    summary_parts = (
        _truncate_sentences(first_paragraph, _MAX_LEAD_LENGTH),
        _truncate_sentences(plot, min(_MAX_PLOT_LENGTH, len(plot) // 4)),
    )
    return Article(
        " ".join(filter(None, summary_parts)) or None,
        extract_premise(first_paragraph),
        _truncate_sentences(reception, _MAX_RECEPTION_LENGTH) or None,
    )


def _truncate_sentences(text: str, max_length: int) -> str:
    """Return the leading whole sentences of `text` that fit in `max_length` characters."""
    sentences = split_sentences(text[: max_length + 1])
    return " ".join(sentences if len(text) <= max_length else sentences[:-1])


def _get_poster_url(page: Any) -> str | None:
    """Return the URL of the thumbnail of `page`, or None if it has none."""
    return sanitize_url(page.get("thumbnail", {}).get("source", ""))
