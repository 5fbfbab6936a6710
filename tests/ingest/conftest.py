"""Fixtures for reading sources and building shelves."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from docentbot.engine.ingest.build import merge_catalog
from docentbot.engine.ingest.progress import ProgressReporter
from docentbot.engine.ingest.ratings import RatingScale
from docentbot.engine.ingest.shelf_manager import ShelfManager
from docentbot.engine.ingest.source_files import open_source_files
from docentbot.engine.ingest.sources import get_source
from docentbot.engine.ingest.sources.base import SourceOptions
from tests.ingest.samples import write_files


@pytest.fixture
def shelf_manager(tmp_path):
    """Return a shelf manager for an empty home at the path in `DOCENT_HOME`."""
    return ShelfManager(tmp_path / "home")


@pytest.fixture
def write_directory(tmp_path):
    """Return a function that writes `files` to the temporary directory `name`."""
    return lambda files, name="files": write_files(tmp_path / name, files)


@pytest.fixture
def read_dataset(tmp_path):
    """Return a function that parses the `files` of `source` without building a shelf."""
    counter = iter(range(100))

    def read_dataset(source, files, scale="0.5-5"):
        path = (
            write_files(tmp_path / f"read{next(counter)}", files)
            if isinstance(files, dict)
            else files
        )
        with open_source_files(path, tmp_path, ProgressReporter()) as source_files:
            dataset = get_source(source).read(source_files, SourceOptions(RatingScale.parse(scale)))
            dataset.reviews = list(dataset.reviews or ())
        return dataset

    return read_dataset


@pytest.fixture
def merge_records():
    """Return a function that merges `datasets` into item records keyed by id."""
    return lambda medium, *datasets: {
        record.id: record for record in merge_catalog(datasets, medium).records
    }


class DownloadHandler(SimpleHTTPRequestHandler):
    """Serves files, logs request paths, and simulates redirects and truncated responses."""

    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path in self.server.truncated_paths:
            self.send_response(200)
            self.send_header("Content-Length", "100000")
            self.end_headers()
            self.wfile.write(b"1::0111161::9::1381945744\n")
        elif self.path.startswith("/moved/"):
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/moved"))
            self.end_headers()
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def file_server(tmp_path, monkeypatch):
    """Yield a loopback HTTP server for the files in a temporary directory."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    directory = tmp_path / "published"
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(DownloadHandler, directory=directory)
    ) as server:
        server.directory, server.requests, server.truncated_paths = directory, [], set()
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
