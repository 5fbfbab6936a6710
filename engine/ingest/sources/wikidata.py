"""Current films from Wikidata, with posters, plots and reception sections from Wikipedia."""

from collections.abc import Iterable
from dataclasses import replace

from docentbot.engine.domain.dataset import Dataset, ItemRecord, Review
from docentbot.engine.ingest.live import wikidata, wikipedia
from docentbot.engine.ingest.live.client import WIKIDATA, ServiceClient
from docentbot.engine.ingest.live.crawl import CrawlContext, Crawler, Page, Tier
from docentbot.engine.ingest.sources.base import Source


async def fetch_page(context: CrawlContext, page: Page) -> dict[str, ItemRecord]:
    """Return the new and outdated films of `page` by Wikidata id, the best-known first."""
    posters = await wikipedia.list_films(
        context.client, page.last_year, page.number * wikipedia.PAGE_SIZE
    )
    ids = [id for id in posters if id not in context.current_ids]
    films = await wikidata.fetch_films(context.client, ids, context.labels, context.today)
    return {
        id: replace(film, image=posters.get(id))
        for id, film in sorted(films.items(), key=lambda entry: -entry[1].votes)
    }


async def fetch_details(client: ServiceClient, film: ItemRecord) -> tuple[ItemRecord, str | None]:
    """Return `film` with its article's summary and premise, and the reception section."""
    article = await wikipedia.fetch_article(client, film)
    return wikipedia.apply_article(film, article), article.reception


def create_dataset(entries: Iterable[tuple[ItemRecord, str | None]]) -> Dataset:
    """Return the dataset of the (film, reception section) `entries`."""
    films, reviews = [], []
    for film, reception in entries:
        films.append(film)
        if reception:
            reviews.append(
                Review(film.id, reception, "critic", "The article", "Wikipedia", url=film.url)
            )
    return Dataset(films, reviews=reviews or None, has_estimated_votes=True)


SOURCE = Source(
    "wikidata",
    "film",
    description="About 20,000 films up to today, with posters, plots and reception",
    license_terms="Wikidata is CC0. Wikipedia's text is CC BY-SA 4.0; most posters are not free.",
    refreshable=True,
    read=Crawler(
        WIKIDATA,
        tiers=(Tier(11, 1, 10), Tier(20, 1, 6), Tier(30, 1, 4), Tier(50, 1, 1)),
        page_size=wikipedia.PAGE_SIZE,
        seconds_per_page=6,
        requests_per_page=6,
        fetch_page=fetch_page,
        create_dataset=create_dataset,
        fetch_details=fetch_details,
    ),
)
