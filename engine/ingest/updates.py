"""Finds the sources on the shelves that can be refreshed."""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from docentbot.engine.catalog.manifest import (
    SourceEntry,
    get_shelf_directory,
    list_shelf_names,
    resolve_manifest,
)
from docentbot.engine.ingest.live_sources import get_crawl_directory
from docentbot.engine.ingest.sources import SOURCES
from docentbot.engine.ingest.staging import is_url

UPDATE_INTERVAL = timedelta(days=7)


def iter_refreshable_entries(root: Path, due_on: date | None) -> Iterator[tuple[str, SourceEntry]]:
    """Yield the shelf name and entry of each downloaded, refreshable source under `root`.

    With `due_on`, yield only those that are unfinished, or `UPDATE_INTERVAL` old on that date.
    """
    refreshable_names = {source.name for source in SOURCES if source.refreshable}
    for name in list_shelf_names(root):
        directory = get_shelf_directory(root, name)
        manifest = resolve_manifest(directory)
        for entry in manifest.source_entries if manifest else ():
            if entry.source not in refreshable_names or not is_url(entry.origin):
                continue
            if (
                due_on is None
                or entry.added_date <= (due_on - UPDATE_INTERVAL).isoformat()
                or get_crawl_directory(directory, entry.source).exists()
            ):
                yield name, entry
