"""The contents of a shelf as sources are added and removed."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docentbot.engine.catalog.rating_matrix import RatingMatrix
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest.rating_matrix_writer import write_rating_matrix
from docentbot.engine.ingest.ratings import RatingsBuilder, factorize_values
from docentbot.engine.ingest.shelf_manager import ShelfManager
from tests.ingest import samples


def test_starter_shelves_have_the_expected_contents(starter_home):
    films, books = (ShelfManager(starter_home).open_shelf(name) for name in ("films", "books"))
    assert (films.catalog.trained_count, len(films.rating_matrix.items)) == (9_066, 100_004)
    assert len(films.catalog) > 9_125 + 2_500
    assert films.catalog.find_item("tt0060196").title == "The Good, the Bad and the Ugly"
    assert set(films.catalog.find_item("tt0090605").genres[:2]) == {"Sci-Fi", "Horror"}
    assert films.catalog.find_item("tt0110912").creators == ("Quentin Tarantino",)
    assert not films.catalog.standalone[films.catalog.get_index("tt0090605")]
    assert len(books.catalog) > 1_500
    assert all(item.url for shelf in (films, books) for item in shelf.catalog)


def test_starter_films_have_cast_and_subject_tags_but_no_personal_tags(film_curator):
    catalog = film_curator.catalog
    assert catalog.get_index("tt0109830") in catalog.find_by_credit("Tom Hanks")
    assert "time travel" in catalog.find_item("tt0088763").tags
    tags = {tag for item in catalog for tag in item.tags}
    assert not tags & {"ei muista", "toplist07", "holes70s", "tcm", "hdtv", "bkk", "sightsound"}


def test_opening_a_built_shelf_imports_no_heavy_libraries(starter_home):
    script = (
        "import sys; from docentbot.engine.ingest.shelf_manager import ShelfManager; "
        "ShelfManager(sys.argv[1]).open_shelf('films'); "
        "print(*{'pandas', 'scipy', 'httpx'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script, starter_home]).strip()


def test_starter_book_id_becomes_an_alias_until_the_source_is_removed(
    shelf_manager, write_directory
):
    catalog = shelf_manager.add_source("goodbooks", write_directory(samples.GOODBOOKS)).catalog
    for alias in ("bk-dune", "goodreads:502", "isbn:9780306406157"):
        assert catalog.find_item(alias).id == "gr41"
    assert "bk-dune" not in catalog.ids
    assert catalog.find_item("gr41").length
    shelf_manager.remove_source("goodbooks")
    assert shelf_manager.open_shelf("books").catalog.find_item("bk-dune").id == "bk-dune"


def test_movielens_release_replaces_starter_ratings_and_keeps_starter_films(
    shelf_manager, write_directory, film_curator
):
    shelf = shelf_manager.add_source("movielens", write_directory(samples.MOVIELENS))
    assert (len(shelf.catalog) - len(film_curator.catalog), len(shelf.rating_matrix.items)) == (
        2,
        3,
    )


def test_overlapping_sources_count_raters_once(shelf_manager, write_directory):
    shelf_manager.add_source("tag-genome", write_directory(samples.TAG_GENOME, "genome"), "club")
    for directory_name in ("first", "second"):
        shelf = shelf_manager.add_source(
            "movielens", write_directory(samples.MOVIELENS, directory_name), "club"
        )
    assert len(shelf.rating_matrix.items) == 3
    assert [
        (source_entry.source, source_entry.rating_count, source_entry.overlapping)
        for source_entry in shelf_manager.get_source_entries("club")
    ] == [
        ("tag-genome", 0, True),
        ("movielens", 3, False),
    ]
    shelf_manager.remove_source("movielens")
    assert len(shelf_manager.open_shelf("club").rating_matrix.items) == 1


def test_csv_sources_are_merged_and_the_newest_rating_takes_precedence(
    shelf_manager, write_directory
):
    ratings = "user,item,rating\nana,B1,{}\nana,B9,4\n"
    shelf_manager.add_source(
        "csv",
        write_directory({"items.csv": samples.CATALOG_CSV, "ratings.csv": ratings.format(2)}),
        "town",
    )
    assert shelf_manager.get_source_entries("town")[0].unmatched_rating_count == 1
    newer_directory = write_directory(
        {"items.csv": "id,title\nB9,Nine\n", "ratings.csv": ratings.format(5)}, "newer"
    )
    shelf = shelf_manager.add_source("csv", newer_directory, "town")
    indices, stars = shelf.rating_matrix.get_rater_ratings(0)
    assert {
        shelf.catalog.ids[index]: item_stars
        for index, item_stars in zip(indices, stars, strict=True)
    } == {
        "B1": 5,
        "B9": 4,
    }
    with pytest.raises(DocentError, match="more than once"):
        shelf_manager.remove_source("csv")
    shelf_manager.remove_source("csv", path=newer_directory)
    assert len(shelf_manager.open_shelf("town").catalog) == 3
    shelf_manager.remove_source("csv")
    assert shelf_manager.list_names() == ["films", "books"]


def test_moved_home_rebuilds_without_the_original_files(shelf_manager, write_directory, tmp_path):
    files = write_directory(samples.TAG_GENOME)
    shelf_manager.add_source("tag-genome", files, "club")
    shutil.rmtree(files)
    moved_manager = ShelfManager((tmp_path / "home").rename(tmp_path / "moved"))
    shutil.rmtree(tmp_path / "moved/shelves/club/builds")
    shelf = moved_manager.open_shelf("club")
    assert (len(shelf.rating_matrix.items), len(shelf.read_review_digests())) == (1, 1)


def test_shelf_is_created_from_an_in_memory_dataset(shelf_manager):
    shelf = shelf_manager.create_shelf("films", "film", [Dataset([ItemRecord("x", "X")])])
    assert list(shelf.catalog.ids) == ["x"]


@pytest.mark.parametrize("name", ["../out", "", "a b", "x" * 25, "nowhere"])
def test_invalid_or_unknown_shelf_name_is_rejected(shelf_manager, name):
    assert shelf_manager.get_version(name) is None
    with pytest.raises(DocentError, match="shelf"):
        shelf_manager.open_shelf(name)


def test_source_medium_must_match_the_shelf(shelf_manager, write_directory):
    with pytest.raises(DocentError, match="holds films, not books"):
        shelf_manager.add_source("goodbooks", write_directory(samples.GOODBOOKS), "films")
    with pytest.raises(DocentError, match="--shelf"):
        shelf_manager.add_source(
            "csv", write_directory({"items.csv": "id,title\n1,Chess\n"}, "games")
        )


_ROWS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4), st.integers(1, 10)), min_size=1)


@settings(max_examples=25)
@given(st.lists(_ROWS, min_size=1, max_size=3))
def test_last_rating_takes_precedence_in_rater_and_item_views(tmp_path_factory, sources):
    parts, expected = [], {}
    for rows in sources:
        raters, items, half_stars = zip(*rows, strict=True)
        builder = RatingsBuilder()
        builder.add_batch(
            factorize_values(raters), factorize_values(items), np.array(half_stars) / 2
        )
        ratings = builder.build_columns("member", "test")
        # Item 4 is not in the catalog.
        parts.append(
            (
                ratings,
                np.array([int(item_id) if item_id != "4" else -1 for item_id in ratings.item_ids]),
            )
        )
        keys = ratings.rater_keys[ratings.raters]
        expected |= {
            (rater_key, item_index): half_star_count / 2
            for rater_key, item_index, half_star_count in zip(keys, items, half_stars, strict=True)
            if item_index != 4
        }
    path = tmp_path_factory.mktemp("community")
    write_rating_matrix(path, parts, 4)
    rating_matrix = RatingMatrix(path)
    by_rater = {
        (key, item): stars
        for rater, key in enumerate(rating_matrix.rater_keys)
        for item, stars in zip(*rating_matrix.get_rater_ratings(rater), strict=True)
    }
    by_item = {
        (rating_matrix.rater_keys[rater], item): stars
        for item in range(4)
        for rater, stars in zip(*rating_matrix.get_item_ratings(item), strict=True)
    }
    assert by_rater == by_item == expected
