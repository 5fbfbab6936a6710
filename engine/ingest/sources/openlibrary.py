"""Current books from Open Library."""

from collections.abc import Iterable

from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.live import openlibrary
from docentbot.engine.ingest.live.client import OPEN_LIBRARY
from docentbot.engine.ingest.live.crawl import CrawlContext, Crawler, Page, Tier
from docentbot.engine.ingest.sources.base import Source
from docentbot.engine.text.editions import make_work_key

_PAGE_SIZE = 100
_MIN_READING_LOG_COUNT = 3


async def fetch_page(context: CrawlContext, page: Page) -> dict[str, ItemRecord]:
    """Return the books of `page` that have an English edition, by id."""
    books = await openlibrary.search_books(
        context.client,
        context.today,
        q=f"first_publish_year:[{page.first_year} TO {page.last_year}] language:eng "
        f"readinglog_count:[{_MIN_READING_LOG_COUNT} TO *]",
        limit=_PAGE_SIZE,
        offset=page.number * _PAGE_SIZE,
    )
    return {book.id: book for book in books}


def create_dataset(entries: Iterable[tuple[ItemRecord, str | None]]) -> Dataset:
    """Return the dataset of the books in `entries`.

    Open Library has duplicate works. The later ones become aliases of the first.
    """
    book_by_key: dict[object, ItemRecord] = {}
    for book, _ in entries:
        first_book = book_by_key.setdefault(make_work_key(book), book)
        if first_book is not book:
            first_book.aliases = [*first_book.aliases, book.id, *book.aliases]
            first_book.votes = max(first_book.votes, book.votes)
    return Dataset(list(book_by_key.values()), joins_by_title=True, has_estimated_votes=True)


SOURCE = Source(
    "openlibrary",
    "book",
    description="About 10,000 books up to today, with covers and descriptions",
    license_terms="CC0, from the Internet Archive's Open Library.",
    refreshable=True,
    read=Crawler(
        OPEN_LIBRARY,
        tiers=(Tier(11, 1, 4), Tier(10, 1, 2), Tier(20, 1, 1), Tier(12, 5, 1), Tier(1, 1900, 4)),
        page_size=_PAGE_SIZE,
        seconds_per_page=5,
        requests_per_page=1,
        fetch_page=fetch_page,
        create_dataset=create_dataset,
    ),
)
