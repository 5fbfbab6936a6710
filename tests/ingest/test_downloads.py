"""Downloads from a loopback HTTP server."""

import shutil

import pytest

from docentbot.engine.domain.errors import DocentError
from tests.ingest import samples
from tests.ingest.samples import write_files


def test_archive_download_follows_redirects_and_is_deleted_after_use(
    shelf_manager, write_directory, file_server, tmp_path
):
    shutil.make_archive(file_server.directory / "ml-25m", "zip", write_directory(samples.MOVIELENS))
    shelf = shelf_manager.add_source(
        "movielens", file_server.url + "moved/", "club", release="ml-25m"
    )
    assert len(shelf.rating_matrix.items) == 3
    assert not list((tmp_path / "home").rglob("*.zip"))


def test_interrupted_download_adds_nothing_and_retry_fetches_only_missing_files(
    shelf_manager, file_server
):
    write_files(file_server.directory, samples.MOVIETWEETINGS)
    file_server.truncated_paths.add("/ratings.dat")
    with pytest.raises(DocentError, match=r"ratings\.dat: the connection broke off.*--from"):
        shelf_manager.add_source("movietweetings", file_server.url, "club")
    assert "club" not in shelf_manager.list_names()
    file_server.truncated_paths.clear()
    file_server.requests.clear()
    assert (
        len(shelf_manager.add_source("movietweetings", file_server.url, "club").rating_matrix.items)
        == 3
    )
    assert file_server.requests == ["/ratings.dat"]


def test_invalid_archive_is_not_cached(shelf_manager, file_server):
    write_files(file_server.directory, {"goodbooks-10k.zip": "<html>Sign in</html>"})
    for _ in range(2):
        with pytest.raises(DocentError, match="damaged or incomplete"):
            shelf_manager.add_source("goodbooks", file_server.url)
    assert len(file_server.requests) == 2


def test_missing_file_error_names_the_file(shelf_manager, file_server):
    with pytest.raises(DocentError, match=r"title\.ratings\.tsv\.gz: the server answered 404"):
        shelf_manager.add_source("imdb", file_server.url)


def test_gzipped_downloads_are_read(shelf_manager, file_server):
    write_files(file_server.directory, samples.IMDB)
    assert len(shelf_manager.add_source("imdb", file_server.url, "club").catalog) == 2
