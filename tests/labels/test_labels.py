"""The label files are well formed and consistent with the starter films."""

import re
from collections import Counter, defaultdict

import pytest

from docentbot.engine.domain.facets import FACETS, OPPOSITE_FACETS
from docentbot.engine.ingest.tags import normalize_tag
from docentbot.engine.text.editions import is_bundle, make_edition_key
from docentbot.engine.text.genres import find_canonical_genre
from docentbot.engine.text.titles import make_title_key
from tests.labels.tables import (
    collect_values,
    load_imdb_ids,
    load_label_rows,
    load_movielens_rows,
    load_starter_films,
)

LABELED_TABLES = ["books", "films"]
TABLES = [*LABELED_TABLES, "film_series"]
ID_PATTERNS = {
    "books": r"bk(-[a-z0-9]+)+",
    "films": r"tt\d{7,8}|fm(-[a-z0-9]+)+",
    "film_series": r"(tt\d{7,8})?",
}


@pytest.mark.parametrize("table", TABLES)
def test_list_values_are_distinct_and_trimmed(table):
    for row in load_label_rows(table):
        for cell in filter(None, row.values()):
            values = cell.split("|")
            assert all(value and value == value.strip() for value in values), row
            assert len(values) == len(set(values)), row


@pytest.mark.parametrize("table", TABLES)
def test_ids_are_well_formed_and_unique(table):
    for item_id, count in Counter(row["id"] for row in load_label_rows(table)).items():
        assert re.fullmatch(ID_PATTERNS[table], item_id)
        assert count == 1 or not item_id, item_id


@pytest.mark.parametrize("table", LABELED_TABLES)
def test_facets_are_known_and_not_contradictory(table):
    assert collect_values(load_label_rows(table), "facets") == set(FACETS)
    for row in load_label_rows(table):
        facets = set(row["facets"].split("|"))
        assert not any(facets >= set(pair) for pair in OPPOSITE_FACETS), row


@pytest.mark.parametrize("table", LABELED_TABLES)
def test_every_title_has_a_short_premise_of_its_own(table):
    premises = [row["premise"] for row in load_label_rows(table)]
    assert len(set(premises)) == len(premises)
    assert all(20 < len(premise) < 250 for premise in premises)


@pytest.mark.parametrize(("table", "min_count"), [("books", 500), ("films", 1_400)])
def test_labels_reach_the_present(table, min_count):
    assert sum(int(row["year"]) >= 2017 for row in load_label_rows(table)) >= min_count


@pytest.mark.parametrize(
    ("table", "column"),
    [("books", "creators"), ("films", "creators"), ("films", "cast")],
)
def test_each_credited_name_has_one_spelling(table, column):
    names = collect_values(load_label_rows(table), column)
    assert len({make_title_key(name) for name in names}) == len(names)


@pytest.mark.parametrize(
    ("table", "number_column"), [("books", "series_number"), ("film_series", "number")]
)
def test_series_are_numbered_from_one_in_release_order(table, number_column):
    series = defaultdict(list)
    for row in load_label_rows(table):
        if row["series"] or row[number_column]:
            series[row["series"]].append((int(row[number_column]), int(row["year"])))
    for name, installments in series.items():
        numbers, years = zip(*sorted(installments), strict=True)
        assert list(numbers) == list(range(1, len(installments) + 1)), name
        assert list(years) == sorted(years), name


def test_books_are_distinct_and_not_bundles():
    titles = [row["title"] for row in load_label_rows("books")]
    works = {(make_edition_key(row["title"]), row["creators"]) for row in load_label_rows("books")}
    assert len(works) == len(titles)
    assert not any(map(is_bundle, titles))


@pytest.mark.parametrize("table", LABELED_TABLES)
def test_genres_and_tags_are_normalized(table):
    rows = load_label_rows(table)
    assert all(find_canonical_genre(genre) == genre for genre in collect_values(rows, "genres"))
    assert all(normalize_tag(tag) == tag for tag in collect_values(rows, "tags"))


def test_labels_cover_the_most_rated_films():
    counts = Counter(load_imdb_ids()[row["movieId"]] for row in load_movielens_rows("ratings"))
    assert collect_values(load_label_rows("films"), "id").issuperset(
        dict(counts.most_common(1_000))
    )


def test_series_ids_match_the_starter_shelf():
    ids_by_title_and_year = defaultdict(set)
    for film in load_starter_films().values():
        for title in (film.title, *film.other_titles):
            ids_by_title_and_year[make_title_key(title), film.year].add(film.id)
    for row in load_label_rows("film_series"):
        matching_ids = ids_by_title_and_year[make_title_key(row["title"]), int(row["year"])]
        if matching_ids or row["id"]:
            assert row["id"] in matching_ids, row


def test_first_film_of_a_series_is_standalone():
    for row in load_label_rows("film_series"):
        assert row["standalone"] in ({"1"} if row["number"] == "1" else {"0", "1"}), row
