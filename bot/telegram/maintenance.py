"""Periodic maintenance of the running bot."""

import asyncio
import logging
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

from docentbot.bot.telegram.adapter import TelegramAdapter
from docentbot.engine.storage.database import DATABASE_FILE_NAME

log = logging.getLogger(__name__)

_TICKS_PER_MINUTE, _TICKS_PER_HOUR = 60, 3600


class MaintenanceTasks:
    """Polls the outbox, prunes the queues, logs traffic and truncates the write-ahead log."""

    def __init__(self, adapter: TelegramAdapter, home: Path) -> None:
        self._adapter = adapter
        self._database_path = home / DATABASE_FILE_NAME
        self._tick_count = 0
        self._last_handled_count = 0
        self._logged_totals: Counter[str] = Counter()

    async def run_due_tasks(self) -> None:
        """Run the tasks that are due. Must be called once per second."""
        self._tick_count += 1
        await self._adapter.outbox.claim_waiting()
        await self._adapter.outbox.delete_finished()
        if self._tick_count % _TICKS_PER_HOUR == 1:
            await self._adapter.inbox.prune_expired_keys()
        if self._tick_count % _TICKS_PER_MINUTE == 1:
            await self._adapter.dialogue.delete_expired_data()
        if self._tick_count % _TICKS_PER_MINUTE == 0:
            self._log_traffic()
        # A checkpoint blocks writers, so a busy bot runs one only once a minute.
        previous_count = self._last_handled_count
        self._last_handled_count = self._adapter.inbox.handled_count
        if self._tick_count % _TICKS_PER_MINUTE == 0 or (
            self._adapter.is_idle and previous_count == self._last_handled_count
        ):
            await asyncio.to_thread(self._truncate_wal)

    def _log_traffic(self) -> None:
        """Log the traffic counts since the previous call, if any are nonzero."""
        inbox, outbox = self._adapter.inbox, self._adapter.outbox
        totals = Counter(
            {
                "updates handled": inbox.handled_count,
                "refused": inbox.rejected_count,
                "set aside": self._adapter.processor.discarded_count,
                "messages sent": outbox.sent_count,
                "given up": outbox.failure_counts.total(),
            }
        )
        if increments := totals - self._logged_totals:
            summary = ", ".join(f"{count} {label}" for label, count in increments.items())
            log.info("Last minute: %s. Queued: %d in, %d out", summary, len(inbox), len(outbox))
        self._logged_totals = totals

    def _truncate_wal(self) -> None:
        """Truncate SQLite's write-ahead log, which otherwise retains deleted queue rows."""
        if Path(f"{self._database_path}-wal").stat().st_size:
            # Zero timeout: if a backup or another reader is active, a later tick retries.
            with closing(sqlite3.connect(self._database_path, timeout=0)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
