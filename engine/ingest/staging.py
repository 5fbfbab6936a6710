"""Downloads and parses a source in a staging area, without modifying any shelf."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import httpx

from docentbot.engine.domain.dataset import Dataset
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest.filesystem import (
    acquire_file_lock,
    prune_subdirectories,
    remove_directory,
)
from docentbot.engine.ingest.http_errors import describe_http_error
from docentbot.engine.ingest.progress import ProgressReporter
from docentbot.engine.ingest.source_files import open_source_files
from docentbot.engine.ingest.sources.base import Source, SourceOptions

MAX_DOWNLOAD_BYTES = 8 << 30
_DOWNLOAD_TIMEOUT = httpx.Timeout(30, connect=5)


@dataclass(frozen=True, slots=True)
class SourceOrigin:
    """The location of a source's files: a local `path`, or `urls` to download."""

    label: str
    path: Path | None = None
    urls: tuple[str, ...] = ()


def is_url(location: Path | str) -> bool:
    """Return whether `location` is an HTTP or HTTPS URL."""
    return isinstance(location, str) and location.startswith(("http://", "https://"))


def resolve_origin(
    source: Source, location: Path | str | None, release: str | None
) -> SourceOrigin:
    """Return the origin of the files of `source`.

    `location` is a path, a file URL, or the URL of a directory that mirrors the publisher's. If it
    is None, the publisher's URLs for `release` are used.
    """
    if location is None:
        urls = source.get_release(release).urls
        label = urls[0] if len(urls) == 1 else urls[0].rpartition("/")[0] + "/"
        return SourceOrigin(label, urls=urls)
    if isinstance(location, Path) or not is_url(location):
        path = Path(location).expanduser().resolve()
        return SourceOrigin(str(path), path)
    if location.endswith("/"):
        filenames = map(get_url_filename, source.get_release(release).urls)
        return SourceOrigin(location, urls=tuple(location + filename for filename in filenames))
    return SourceOrigin(location, urls=(location,))


class StagingArea:
    """Temporary directories for a source that is being added. Use `open_staging_area`."""

    def __init__(self, root: Path, progress: ProgressReporter) -> None:
        self.temp_directory = root / ".incoming"
        self.download_directory = root / ".downloads"
        self._progress = progress

    @contextmanager
    def read_source(
        self, source: Source, origin: SourceOrigin, options: SourceOptions
    ) -> Iterator[Dataset]:
        """Yield the dataset that `source` parses from `origin`, downloading it if necessary.

        The dataset's reviews are readable only until the context exits.
        """
        assert callable(source.read)
        path = origin.path
        if path is None:
            cache_key = blake2b(origin.label.encode(), digest_size=8).hexdigest()
            prune_subdirectories(self.download_directory, [cache_key])
            path = download_files(
                origin.urls,
                self.download_directory / cache_key,
                self._progress,
                source.optional_files,
            )
        try:
            with open_source_files(
                path, self.temp_directory, self._progress, origin.label
            ) as files:
                yield source.read(files, options)
        except DocentError:
            remove_directory(self.download_directory)
            raise


@contextmanager
def open_staging_area(root: Path, progress: ProgressReporter) -> Iterator[StagingArea]:
    """Lock the staging area under `root`, yield it, and clear it on exit.

    Downloads are kept after a failure, so that a retry does not fetch them again.
    """
    staging_area = StagingArea(root, progress)
    with acquire_file_lock(root / ".incoming-lock", progress):
        remove_directory(staging_area.temp_directory)
        staging_area.temp_directory.mkdir(exist_ok=True)
        try:
            yield staging_area
        finally:
            remove_directory(staging_area.temp_directory)
        remove_directory(staging_area.download_directory)


def get_url_filename(url: str) -> str:
    """Return the local file name for `url`: its last path segment, without leading dots."""
    return PurePosixPath(urlsplit(url).path).name.lstrip(".") or "download"


def download_files(
    urls: Sequence[str],
    directory: Path,
    progress: ProgressReporter,
    optional_files: Collection[str] = (),
) -> Path:
    """Download `urls` to `directory`. Return the file if there is one, and otherwise `directory`.

    Complete files from an interrupted attempt are reused. `optional_files` may be missing.
    """
    directory.mkdir(parents=True, exist_ok=True)
    paths = [directory / get_url_filename(url) for url in urls]
    with httpx.Client(follow_redirects=True, timeout=_DOWNLOAD_TIMEOUT) as client:
        for url, path in zip(urls, paths, strict=True):
            try:
                if not path.exists():
                    _download_file(client, url, path, progress)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                is_missing = (
                    isinstance(error, httpx.HTTPStatusError)
                    and error.response.status_code == httpx.codes.NOT_FOUND
                )
                if is_missing and path.name in optional_files and len(paths) > 1:
                    continue
                raise DocentError(
                    f"Could not download {url}: {describe_http_error(error)}. "
                    "Try again later, or fetch it yourself and add it with --from."
                ) from error
    return paths[0] if len(paths) == 1 else directory


def _download_file(client: httpx.Client, url: str, path: Path, progress: ProgressReporter) -> None:
    """Stream `url` to a temporary file, and rename that to `path` once it is complete."""
    partial_path = path.with_name(".partial")
    with client.stream("GET", url) as response, partial_path.open("wb") as file:
        response.raise_for_status()
        content_length = int(response.headers.get("content-length", 0))
        progress.start_step(f"Downloading {path.name}", content_length or None)
        for block in response.iter_bytes():
            if max(content_length, file.tell()) > MAX_DOWNLOAD_BYTES:
                raise DocentError(f"{url} is larger than {MAX_DOWNLOAD_BYTES >> 30} GB.")
            file.write(block)
            progress.set_completed(response.num_bytes_downloaded)
    partial_path.replace(path)
