"""The durable queue of updates, each stored before it is acknowledged and applied exactly once."""

import asyncio
import logging
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from docentbot.bot.dialogue.events import Event
from docentbot.bot.telegram.envelope import EventEnvelope
from docentbot.bot.telegram.inbound.access import AccessPolicy
from docentbot.bot.telegram.inbound.processor import UpdateProcessor
from docentbot.bot.telegram.outbound.outbox import Outbox
from docentbot.bot.telegram.queues import (
    KeyedQueue,
    commit_statement,
    generate_timestamps,
    wait_until,
)
from docentbot.engine.storage.database import Database, UnitOfWork

log = logging.getLogger(__name__)

# Telegram redelivers an unacknowledged update for 24 hours.
_KEY_RETENTION_NANOSECONDS = 25 * 3600 * 10**9
_MAX_RESTARTS = 5


@dataclass(frozen=True, slots=True)
class InboxEntry:
    """A stored event with its deduplication key."""

    key: str
    envelope: EventEnvelope
    restart_count: int | None = None
    """None unless an earlier process left the update unfinished."""


class Inbox:
    """Deduplicates and stores updates, and processes them in order within each chat."""

    def __init__(
        self,
        database: Database,
        access_policy: AccessPolicy,
        processor: UpdateProcessor,
        outbox: Outbox,
    ) -> None:
        self._database = database
        self._access_policy = access_policy
        self._processor = processor
        self._outbox = outbox
        self._timestamps = generate_timestamps()
        self._received_at: dict[str, int] = {}
        self._queue: KeyedQueue[InboxEntry] = KeyedQueue(self._handle_entry)
        self._recovery_lock = asyncio.Lock()
        self.handled_count = 0
        self.rejected_count = 0

    def __len__(self) -> int:
        return len(self._queue)

    async def start(self) -> None:
        """Load the stored keys and resume the updates that the previous process left unfinished."""
        for key, received_at, payload, restart_count in await self._database.fetch_rows(
            "SELECT key, received, payload, restarts FROM inbox ORDER BY received"
        ):
            self._received_at[key] = received_at
            if payload:
                self._enqueue_entry(
                    InboxEntry(key, EventEnvelope.from_json(payload), restart_count)
                )
        if self._queue:
            log.info("Resuming %d unfinished updates", len(self._queue))

    async def stop(self, timeout_seconds: float) -> None:
        """Wait up to `timeout_seconds` for the queue to drain, then cancel its workers."""
        await wait_until(lambda: not self._queue, timeout_seconds)
        await self._queue.cancel_workers()

    async def accept_updates(self, updates: Iterable[tuple[str, EventEnvelope]]) -> None:
        """Store and queue the new `updates`, which are pairs of key and envelope.

        Once this returns, they may be acknowledged to Telegram.
        """
        new_updates = {key: envelope for key, envelope in updates if key not in self._received_at}
        unit_of_work = self._database.create_unit_of_work()
        accepted_entries = []
        rejection_requests = []
        for key, envelope in new_updates.items():
            received_at = self._received_at[key] = next(self._timestamps)
            if (rejection := self._access_policy.check_event(envelope.event)) is None:
                unit_of_work.queue_write(
                    "INSERT OR REPLACE INTO inbox VALUES (?, ?, ?, ?, ?, 0)",
                    (
                        key,
                        received_at,
                        envelope.event.chat.id,
                        envelope.user_id,
                        envelope.to_json(),
                    ),
                )
                accepted_entries.append(InboxEntry(key, envelope))
            else:
                self._mark_handled(key, unit_of_work)
                rejection_requests += self._outbox.enqueue(unit_of_work, envelope, rejection)
        try:
            await unit_of_work.commit()
        except Exception:
            for key in new_updates:
                del self._received_at[key]
            raise
        self.rejected_count += len(new_updates) - len(accepted_entries)
        self._outbox.dispatch(rejection_requests)
        for entry in accepted_entries:
            self._enqueue_entry(entry)

    async def report_event(self, event: Event) -> None:
        """Queue an `event` that was detected while sending, such as a chat migration."""
        await self.accept_updates([(f"own:{next(self._timestamps)}", EventEnvelope(event))])

    async def prune_expired_keys(self) -> None:
        """Delete the deduplication keys of updates that Telegram can no longer redeliver."""
        cutoff = time.time_ns() - _KEY_RETENTION_NANOSECONDS
        self._received_at = {
            key: received_at
            for key, received_at in self._received_at.items()
            if received_at > cutoff
        }
        await commit_statement(
            self._database, "DELETE FROM inbox WHERE payload IS NULL AND received <= ?", (cutoff,)
        )

    def _enqueue_entry(self, entry: InboxEntry) -> None:
        """Append `entry` to its chat's queue."""
        self._processor.track_callback(entry.envelope)
        self._queue.enqueue(entry.envelope.event.chat.id, entry)

    async def _handle_entry(self, entry: InboxEntry) -> None:
        """Process `entry`, or reject it if it has been interrupted by `_MAX_RESTARTS` restarts."""
        mark_handled = partial(self._mark_handled, entry.key)
        if entry.restart_count is None:
            await self._processor.process_event(entry.envelope, mark_handled)
        elif entry.restart_count >= _MAX_RESTARTS:
            log.error(
                "Discarding update %s: the process crashed repeatedly while handling it", entry.key
            )
            await self._processor.reject_event(entry.envelope, mark_handled, "failed")
        else:
            # Recover sequentially, so that a crash is attributed only to the update that caused it.
            async with self._recovery_lock:
                await commit_statement(
                    self._database,
                    "UPDATE inbox SET restarts = restarts + 1 WHERE key = ?",
                    (entry.key,),
                )
                await self._processor.process_event(entry.envelope, mark_handled)
        self.handled_count += 1

    def _mark_handled(self, key: str, unit_of_work: UnitOfWork) -> None:
        """Clear the payload of the update `key` in `unit_of_work`, retaining the key."""
        # Not an UPDATE, because /forget also deletes the row of the update that requested it.
        unit_of_work.queue_write(
            "INSERT OR REPLACE INTO inbox (key, received) VALUES (?, ?)",
            (key, next(self._timestamps)),
        )
