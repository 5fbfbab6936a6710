"""Runs the crawl of a live source for one shelf, resuming an interrupted one."""

import asyncio
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.items import Medium
from docentbot.engine.ingest.filesystem import create_private_directories, remove_directory
from docentbot.engine.ingest.live.crawl import Crawl, Crawler
from docentbot.engine.ingest.live.crawl_store import CrawlStore
from docentbot.engine.ingest.progress import ProgressReporter
from docentbot.engine.ingest.source_store import save_dataset

_STORE_FILENAME = "crawl.sqlite3"


def get_crawl_directory(shelf_directory: Path, source_name: str) -> Path:
    """Return the directory that exists while the shelf's crawl of `source_name` is unfinished."""
    return shelf_directory.parent / ".crawls" / f"{shelf_directory.name}.{source_name}"


def run_crawl(
    crawler: Crawler,
    crawl_directory: Path,
    stored_directory: Path | None,
    publish_dataset: Callable[[Path], None],
    progress: ProgressReporter,
    *,
    medium: Medium,
    contact: str | None,
    mirror_url: str | None,
) -> None:
    """Run `crawler` in `crawl_directory`, passing each checkpoint's dataset to `publish_dataset`.

    A new crawl starts from the records in `stored_directory`, the shelf's copy of the source.
    """
    create_private_directories(crawl_directory.parent)
    store_path, dataset_directory = crawl_directory / _STORE_FILENAME, crawl_directory / "dataset"
    # One lock per service, because the rate limit is per process.
    lock = FileLock(crawl_directory.parent / f"{crawl_directory.suffix}.lock", blocking=False)
    try:
        with lock:
            is_refresh = stored_directory is not None and not store_path.exists()
            create_private_directories(crawl_directory)
            if stored_directory and is_refresh:
                partial_path = store_path.with_suffix(".partial")
                shutil.copyfile(stored_directory / _STORE_FILENAME, partial_path)
                partial_path.replace(store_path)
            with closing(CrawlStore(store_path, datetime.now(UTC).date())) as store:

                def publish() -> None:
                    """Save the records in `store` as a dataset, and publish it."""
                    remove_directory(dataset_directory)
                    dataset = crawler.create_dataset(store.iter_records())
                    save_dataset(dataset_directory, dataset, medium)
                    store.copy_records(dataset_directory / _STORE_FILENAME)
                    publish_dataset(dataset_directory)

                crawl = Crawl(crawler, store, publish, progress, is_refresh=is_refresh)
                asyncio.run(crawl.fetch_all(contact, mirror_url))
            remove_directory(crawl_directory)
    except Timeout:
        raise DocentError(f"Another process is already fetching {crawler.service.name}.") from None
    except sqlite3.Error as error:
        raise DocentError(
            f"Could not use {store_path}: {error}. "
            "Check the disk's free space, or delete that file."
        ) from error
