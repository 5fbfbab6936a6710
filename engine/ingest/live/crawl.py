"""Fetches a live source page by page, and publishes it at growing checkpoints."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.live.client import Service, ServiceClient, ServiceError, open_client
from docentbot.engine.ingest.live.crawl_store import CrawlStore
from docentbot.engine.ingest.progress import ProgressReporter

FIRST_CHECKPOINT = 250
_REQUEST_ATTEMPTS = 4
_MAX_CONSECUTIVE_FAILURES = 3


class Tier(NamedTuple):
    """`period_count` consecutive periods of `period_years`, each with `page_count` pages."""

    period_count: int
    period_years: int
    page_count: int


class Page(NamedTuple):
    """One page of the titles from `first_year` to `last_year`. Page 0 has the best-known."""

    first_year: int
    last_year: int
    number: int


@dataclass(frozen=True, slots=True)
class CrawlContext:
    """The state that the pages of one crawl share."""

    client: ServiceClient
    today: date
    current_ids: set[str]
    """The service ids of stored records that need not be fetched again."""
    labels: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Crawler:
    """How one live source is fetched."""

    service: Service
    tiers: Sequence[Tier]
    """From the current year backwards."""
    page_size: int
    seconds_per_page: float
    """An estimate of a page's response times, for when they exceed the rate limit's intervals."""
    requests_per_page: int
    fetch_page: Callable[[CrawlContext, Page], Awaitable[dict[str, ItemRecord]]]
    """Returns the page's records by service id."""
    create_dataset: Callable[[Iterable[tuple[ItemRecord, str | None]]], Dataset]
    """Takes each stored record with its review text."""
    fetch_details: (
        Callable[[ServiceClient, ItemRecord], Awaitable[tuple[ItemRecord, str | None]]] | None
    ) = None
    """Returns the completed record and its review text, with one request."""

    def list_pages(self, current_year: int) -> list[Page]:
        """Return the pages up to `current_year`, the newest and best-known first."""
        pages, last_year = [], current_year
        for tier in self.tiers:
            for _ in range(tier.period_count):
                first_year = last_year - tier.period_years + 1
                pages += [Page(first_year, last_year, index) for index in range(tier.page_count)]
                last_year = first_year - 1
        return sorted(
            pages, key=lambda page: (page.number + 1) * (current_year - page.last_year + 3)
        )

    def estimate_seconds(self, contact: str | None) -> tuple[float, float]:
        """Return the seconds that all pages and then all details take, given `contact`."""
        page_count = sum(tier.period_count * tier.page_count for tier in self.tiers)
        interval = self.service.rate_limit.get_interval(contact)
        return (
            page_count * max(self.seconds_per_page, self.requests_per_page * interval),
            page_count * self.page_size * interval if self.fetch_details else 0,
        )


class Crawl:
    """One run of `crawler` into `store`, which calls `publish` at each checkpoint.

    Checkpoints come when the number of fetched records has doubled. With `is_refresh`, the only
    one is at the end.
    """

    def __init__(
        self,
        crawler: Crawler,
        store: CrawlStore,
        publish: Callable[[], None],
        progress: ProgressReporter,
        *,
        is_refresh: bool,
    ) -> None:
        self._crawler, self._store, self._publish = crawler, store, publish
        self._progress = progress
        self._is_refresh = is_refresh
        self._fetched_count = self._published_count = self._consecutive_failures = 0
        self._last_error: ServiceError | None = None

    async def fetch_all(self, contact: str | None, mirror_url: str | None) -> None:
        """Fetch what is pending, naming `contact`, from the service or else `mirror_url`.

        If any request fails for good, publish what has arrived and raise `ServiceError`.
        """
        is_resumed = bool(self._store.get_completed_pages())
        async with open_client(
            contact, attempts=_REQUEST_ATTEMPTS, mirror_url=mirror_url
        ) as client:
            await self._fetch_pages(client)
            await self._fetch_details(client)
        has_records = next(self._store.iter_records(), None) is not None
        # An interrupted run may have stored records that it did not publish.
        if self._fetched_count > self._published_count or (
            has_records and is_resumed and not self._fetched_count and not self._last_error
        ):
            self._publish()
        elif not self._fetched_count and not self._last_error:
            self._store.clear_pages()
            raise ServiceError(f"{self._crawler.service.name} returned no titles. Try again later.")
        if self._last_error:
            raise ServiceError(
                f"{self._last_error} What has arrived is kept; run the same command to resume."
            )

    async def _fetch_pages(self, client: ServiceClient) -> None:
        """Fetch and store every page that is not completed."""
        context = CrawlContext(client, self._store.today, self._store.get_current_ids())
        pages = self._crawler.list_pages(context.today.year)
        completed_pages = self._store.get_completed_pages()
        needs_details = self._crawler.fetch_details is not None
        for index, page in enumerate(pages):
            if (key := str(tuple(page))) in completed_pages or self._has_given_up():
                continue
            self._report_progress("Fetching titles", index, len(pages))
            try:
                records = await self._crawler.fetch_page(context, page)
            except ServiceError as error:
                self._count_failure(error)
            else:
                self._store.save_page(key, records, needs_details)
                context.current_ids.update(records)
                self._count_success(len(records))

    async def _fetch_details(self, client: ServiceClient) -> None:
        """Fetch and store the details of every record that lacks them."""
        if not self._crawler.fetch_details:
            return
        records = self._store.list_records_without_details()
        # Details take far longer than pages, so all titles become usable first.
        if self._fetched_count > self._published_count and not self._is_refresh:
            self._publish_checkpoint()
        for index, record in enumerate(records):
            if self._has_given_up():
                return
            self._report_progress("Fetching articles", index, len(records))
            try:
                self._store.save_details(*await self._crawler.fetch_details(client, record))
            except ServiceError as error:
                self._store.count_failure(record.id)
                self._count_failure(error)
            else:
                self._count_success(1)

    def _has_given_up(self) -> bool:
        """Return whether so many consecutive requests have failed that no more are sent."""
        return self._consecutive_failures >= _MAX_CONSECUTIVE_FAILURES

    def _count_failure(self, error: ServiceError) -> None:
        """Record the `error` of a page or of a record's details."""
        self._last_error = error
        self._consecutive_failures += 1

    def _count_success(self, record_count: int) -> None:
        """Add `record_count` fetched records, and publish if that reaches a checkpoint."""
        self._consecutive_failures = 0
        self._fetched_count += record_count
        threshold = max(FIRST_CHECKPOINT, 2 * self._published_count)
        if self._fetched_count >= threshold and not self._is_refresh:
            self._publish_checkpoint()

    def _publish_checkpoint(self) -> None:
        """Publish the records fetched so far."""
        self._publish()
        self._published_count = self._fetched_count

    def _report_progress(self, description: str, completed: int, total: int) -> None:
        """Show the step `description` at `completed` of `total` units."""
        self._progress.resume_step(description, total)
        self._progress.set_completed(completed)
