"""Stores a crawl's records and progress in SQLite, so that the crawl can resume."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import asdict
from datetime import date, timedelta
from pathlib import Path

from docentbot.engine.domain.dataset import ItemRecord
from docentbot.engine.ingest.source_store import fill_empty_fields

_PAGE_LIFETIME = timedelta(days=6)
_RECORD_LIFETIME = timedelta(days=180)
_SCHEMA = """
PRAGMA synchronous = NORMAL;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS pages (key TEXT PRIMARY KEY, fetched_on TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS records (
    id TEXT PRIMARY KEY,
    service_id TEXT NOT NULL,
    record TEXT NOT NULL,
    fetched_on TEXT NOT NULL,
    needs_details INTEGER NOT NULL,
    failure_count INTEGER NOT NULL DEFAULT 0,
    review_text TEXT
);
"""


class CrawlStore:
    """The records and completed pages of one crawl. Nothing stored is replaced by less."""

    def __init__(self, path: Path, today: date) -> None:
        self.today = today
        self._connection = sqlite3.connect(path)
        try:
            self._connection.executescript(_SCHEMA)
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        """Close the database."""
        self._connection.close()

    def get_completed_pages(self) -> set[str]:
        """Return the keys of the pages that this crawl has fetched recently."""
        cutoff = (self.today - _PAGE_LIFETIME).isoformat()
        rows = self._connection.execute("SELECT key FROM pages WHERE fetched_on >= ?", (cutoff,))
        return {key for (key,) in rows}

    def get_current_ids(self) -> set[str]:
        """Return the service ids of the records that need no refresh.

        Those are the recently fetched ones, except titles of this year and the last.
        """
        rows = self._connection.execute(
            "SELECT service_id FROM records WHERE fetched_on >= ? "
            "AND json_extract(record, '$.year') < ?",
            ((self.today - _RECORD_LIFETIME).isoformat(), self.today.year - 1),
        )
        return {service_id for (service_id,) in rows}

    def save_page(self, key: str, records: Mapping[str, ItemRecord], needs_details: bool) -> None:
        """Store `records`, keyed by service id, and mark the page `key` as completed."""
        today = self.today.isoformat()
        with self._connection:
            for service_id, record in records.items():
                self._connection.execute(
                    "INSERT INTO records (id, service_id, record, fetched_on, needs_details) "
                    "VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record, "
                    "service_id = excluded.service_id, fetched_on = excluded.fetched_on, "
                    "needs_details = excluded.needs_details",
                    (record.id, service_id, self._serialize_merged(record), today, needs_details),
                )
            self._connection.execute("REPLACE INTO pages VALUES (?, ?)", (key, today))

    def list_records_without_details(self) -> list[ItemRecord]:
        """Return the records whose details are pending, with earlier failures last."""
        rows = self._connection.execute(
            "SELECT record FROM records WHERE needs_details ORDER BY failure_count, rowid"
        )
        return [ItemRecord(**json.loads(record)) for (record,) in rows]

    def save_details(self, record: ItemRecord, review_text: str | None) -> None:
        """Store `record`, which has its details, and its `review_text` if there is one."""
        with self._connection:
            self._connection.execute(
                "UPDATE records SET record = ?, needs_details = 0, failure_count = 0, "
                "review_text = coalesce(?, review_text) WHERE id = ?",
                (self._serialize_merged(record), review_text, record.id),
            )

    def count_failure(self, id: str) -> None:
        """Record that fetching the details of the record `id` failed."""
        with self._connection:
            self._connection.execute(
                "UPDATE records SET failure_count = failure_count + 1 WHERE id = ?", (id,)
            )

    def iter_records(self) -> Iterator[tuple[ItemRecord, str | None]]:
        """Yield each record with its review text, in the order in which they were first stored."""
        for record, review_text in self._connection.execute(
            "SELECT record, review_text FROM records ORDER BY rowid"
        ):
            yield ItemRecord(**json.loads(record)), review_text

    def clear_pages(self) -> None:
        """Mark every page as not fetched."""
        with self._connection:
            self._connection.execute("DELETE FROM pages")

    def copy_records(self, path: Path) -> None:
        """Write a database with the records but no completed pages to `path`."""
        with closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)
            copy.executescript("DELETE FROM pages; PRAGMA journal_mode = DELETE;")

    def _serialize_merged(self, record: ItemRecord) -> str:
        """Return `record` as JSON, with its empty fields filled from the stored record."""
        row = self._connection.execute(
            "SELECT record FROM records WHERE id = ?", (record.id,)
        ).fetchone()
        if row:
            record = fill_empty_fields(record, ItemRecord(**json.loads(row[0])))
        return json.dumps(asdict(record))
