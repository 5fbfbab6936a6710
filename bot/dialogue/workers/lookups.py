"""Live look-ups of titles that a built-in shelf lacks, and the builds that add them to it."""

import asyncio
import logging
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import BoundedSemaphore

from docentbot.bot.dialogue.rate_limiter import RateLimiter
from docentbot.bot.dialogue.workers.process import WorkerProcess
from docentbot.engine.catalog.manifest import BUILT_IN_SHELVES
from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.dataset import ItemRecord
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.items import ItemQuery, Medium
from docentbot.engine.ingest.shelf_manager import ShelfManager
lazy from docentbot.engine.ingest.lookup import look_up_title

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 2.9
MAX_HOURLY_USER_LOOKUPS = 20
MAX_HOURLY_LOOKUPS = 300
MAX_CONCURRENT_LOOKUPS = 3
MAX_OVERLAY_RECORDS = 10_000
MAX_OFFERED_RECORDS = 2_000
BUILD_DELAY_SECONDS = (30.0, 120.0)
"""The range of the random delay, which also keeps the time of a click out of the build's name."""
_HANDOVER_SECONDS = 0.2
"""How long before `TIMEOUT_SECONDS` a look-up returns what it has."""


class LookupService:
    """Looks titles up if there is a `contact`, and adds the confirmed ones to their shelf."""

    def __init__(self, shelves: ShelfManager, contact: str | None) -> None:
        self._shelves, self._contact = shelves, contact
        self._user_limiter = RateLimiter(MAX_HOURLY_USER_LOOKUPS, 3600)
        self._total_limiter = RateLimiter(MAX_HOURLY_LOOKUPS, 3600)
        # Each look-up has its own thread and event loop, so that a blocked DNS query or a slow
        # import holds nothing that other chats need.
        self._executor = ThreadPoolExecutor(MAX_CONCURRENT_LOOKUPS)
        self._thread_slots = BoundedSemaphore(MAX_CONCURRENT_LOOKUPS)
        self._offered_records: dict[tuple[str, str], ItemRecord] = {}
        """By shelf name and item id, oldest first."""
        self._resumed_names: set[str] = set()
        self._outdated_names: set[str] = set()
        self._build_task: asyncio.Task[None] | None = None

    async def look_up(self, shelf: Shelf, item_query: ItemQuery, user_id: str) -> list[ItemRecord]:
        """Return the records for `item_query`; none after a failure, a timeout or past a limit.

        `user_id` is used only for the rate limit, in memory.
        """
        if not self._contact or shelf.name not in BUILT_IN_SHELVES:
            return []
        if self._user_limiter.get_delay(user_id) or self._total_limiter.get_delay(None):
            return []
        if not self._thread_slots.acquire(blocking=False):
            return []
        self._user_limiter.record_use(user_id)
        self._total_limiter.record_use(None)
        deadline = time.monotonic() + TIMEOUT_SECONDS - _HANDOVER_SECONDS
        future = self._executor.submit(self._fetch_records, shelf, item_query, deadline)
        future.add_done_callback(lambda _: self._thread_slots.release())
        try:
            records = await asyncio.wait_for(asyncio.wrap_future(future), TIMEOUT_SECONDS)
        except TimeoutError, DocentError:
            return []
        for record in records:
            self._offered_records.pop((shelf.name, record.id), None)
            self._offered_records[shelf.name, record.id] = record
        while len(self._offered_records) > MAX_OFFERED_RECORDS:
            del self._offered_records[next(iter(self._offered_records))]
        return records

    async def confirm_record(self, name: str, item_id: str) -> None:
        """Add `item_id` to the overlay of the shelf `name`, if a recent look-up returned it."""
        if record := self._offered_records.get((name, item_id)):
            await asyncio.to_thread(self._shelves.get_overlay(name).add_record, record)
            self._schedule_build(name)

    def resume_build(self, shelf: Shelf) -> None:
        """Schedule a build if an earlier process left overlay records that `shelf` lacks."""
        if self._contact and shelf.name not in self._resumed_names:
            self._resumed_names.add(shelf.name)
            overlay_ids = self._shelves.get_overlay(shelf.name).list_ids()
            if (shelf.catalog.get_indices(overlay_ids) < 0).any():
                self._schedule_build(shelf.name)

    async def wait_for_builds(self) -> None:
        """Wait until no build is scheduled or running."""
        if self._build_task:
            await self._build_task

    async def close(self) -> None:
        """Stop accepting look-ups and cancel the build, which the next process resumes."""
        self._executor.shutdown(wait=False)
        if self._build_task:
            self._build_task.cancel()
        with suppress(asyncio.CancelledError):
            await self.wait_for_builds()

    def _fetch_records(
        self, shelf: Shelf, item_query: ItemQuery, deadline: float
    ) -> list[ItemRecord]:
        """Return the records for `item_query` by the monotonic `deadline`, if `shelf` has room."""
        if len(self._shelves.get_overlay(shelf.name).list_ids()) >= MAX_OVERLAY_RECORDS:
            return []
        return asyncio.run(_query_service(shelf.medium, item_query, self._contact or "", deadline))

    def _schedule_build(self, name: str) -> None:
        """Rebuild the shelf `name` after a delay, once for all the records added meanwhile."""
        self._outdated_names.add(name)
        if self._build_task is None or self._build_task.done():
            self._build_task = asyncio.create_task(self._run_builds())

    async def _run_builds(self) -> None:
        """Rebuild each outdated shelf in a process with the lowest CPU priority."""
        while self._outdated_names:
            await asyncio.sleep(random.uniform(*BUILD_DELAY_SECONDS))
            name, worker = self._outdated_names.pop(), WorkerProcess(niceness=19)
            try:
                await worker.run(self._shelves.merge_overlay, name)
            except Exception:
                log.exception("Could not rebuild the %s shelf", name)
            finally:
                worker.close()


async def _query_service(
    medium: Medium, item_query: ItemQuery, contact: str, deadline: float
) -> list[ItemRecord]:
    """Return the records for the first title of `item_query` that has any, by `deadline`."""
    other_queries = ((title, None) for title in item_query.other_titles)
    for title, year in ((item_query.title, item_query.year), *other_queries):
        if records := await look_up_title(
            medium, title, year, contact, timeout=deadline - time.monotonic()
        ):
            return records
    return []
