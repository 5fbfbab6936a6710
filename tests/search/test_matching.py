"""Matching imported rows and typed text to catalog items."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.domain.items import ItemQuery
from docentbot.engine.ingest.shelf_manager import ShelfManager
from docentbot.engine.search.title_search import TitleSearch
from tests.importers.exports import AMELIE, HEAT


def get_matched_id(curator, result):
    """Return the id of the unambiguous match in `result`, or None if there is none."""
    return None if result.certain_index is None else curator.catalog.ids[result.certain_index]


@pytest.mark.parametrize(
    ("item_query", "expected"),
    [
        (ItemQuery("Anything", ids=(HEAT,)), HEAT),
        (ItemQuery("HEAT", 1996), HEAT),
        (ItemQuery("Amélie", 2001), AMELIE),
        (ItemQuery("Le Fabuleux Destin d'Amélie Poulain", 2001), AMELIE),
        (ItemQuery("Heat - La sfida", 1995, other_titles=("Heat",)), HEAT),
        (ItemQuery("Matrix, The", 1999), "tt0133093"),
        (ItemQuery("Se7en", 1995), "tt0114369"),
        (ItemQuery("12 Monkeys", 1995), "tt0114746"),
        (ItemQuery("The Godfather 2", 1974), "tt0071562"),
        (ItemQuery("Star Wars", 1977), "tt0076759"),
        (ItemQuery("The Empire Strikes Back", 1980), "tt0080684"),
        (ItemQuery("King Kong", 2005), "tt0360717"),
    ],
)
def test_film_matches_by_id_or_title_variant(film_curator, item_query, expected):
    assert get_matched_id(film_curator, film_curator.title_search.match(item_query)) == expected


@pytest.mark.parametrize(
    "item_query",
    [
        ItemQuery("Dune", 2041),
        ItemQuery("King Kong"),
        ItemQuery("Heat", 1995, ids=("tt9900001",)),
        ItemQuery("Heat", 1995, "Ann Ash"),
        ItemQuery("Inception: The Cobol Job", 2010),
        ItemQuery("The Making of Jurassic Park", 1993),
        ItemQuery("Toy Story 9", 2039),
        ItemQuery("Blade Runner 2099"),
        ItemQuery("The Fargo"),
    ],
    ids=lambda item_query: item_query.title,
)
def test_remake_duplicate_title_or_longer_title_does_not_match(film_curator, item_query):
    assert film_curator.title_search.match(item_query).certain_index is None


@pytest.mark.parametrize(
    ("item_query", "expected"),
    [
        (ItemQuery("Dune (Dune Chronicles, #1)", 2019, "Herbert, Frank"), "bk-dune"),
        (ItemQuery("Nineteen Eighty-Four", None, "George Orwell"), "bk-1984"),
        (
            ItemQuery("Sapiens: A Brief History of Humankind", None, "Yuval Noah Harari"),
            "bk-sapiens",
        ),
        (ItemQuery("Dune", None, "Ann Ash"), None),
        (ItemQuery("Dune", None, "Brian Herbert"), None),
        (ItemQuery("Dune: The Graphic Novel", None, "Frank Herbert"), None),
        (ItemQuery("Dune Boxed Set (Dune, #1-3)", None, "Frank Herbert"), None),
    ],
)
def test_book_match_requires_the_same_author(book_curator, item_query, expected):
    assert get_matched_id(book_curator, book_curator.title_search.match(item_query)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("matrix", "tt0133093"),
        ("the matrx", "tt0133093"),
        ("shawshenk redemtion", "tt0111161"),
        ("godfather part two", "tt0071562"),
        ("rocky 4", "tt0089927"),
        ("king kong 2005", "tt0360717"),
        ("2001", "tt0062622"),
        ("stand by me", "tt0092005"),
        ("psycho hitchcock", "tt0054215"),
        (f"https://www.imdb.com/title/{HEAT}/", HEAT),
        ("king kong", None),
        ("blade runner 2099", None),
    ],
)
def test_search_resolves_typed_film_titles(film_curator, text, expected):
    result = film_curator.title_search.search(text)
    assert result.candidates
    assert get_matched_id(film_curator, result) == expected


@pytest.mark.parametrize(
    "text", ["dune by herbert", "dune frank herbert", "Dune, Herbert", "frank herbert's dune"]
)
def test_search_resolves_a_book_title_with_its_author(book_curator, text):
    assert get_matched_id(book_curator, book_curator.title_search.search(text)) == "bk-dune"


def test_missing_sequel_is_not_parsed_as_title_and_creator(tmp_path):
    records = [
        ItemRecord("a", "Four", 2005, creators=["Tim Story"]),
        ItemRecord("b", "Toy Story", 1995),
    ]
    title_search = TitleSearch(
        ShelfManager(tmp_path).create_shelf("own", "film", [Dataset(records)])
    )
    assert title_search.search("Toy Story 4").certain_index is None
    assert title_search.search("tim story 4").certain_index == 0


@given(st.data())
def test_exact_title_and_year_never_match_another_film(film_curator, data):
    index = data.draw(st.integers(0, len(film_curator.catalog) - 1))
    item = film_curator.catalog.get_item(index)
    result = film_curator.title_search.match(ItemQuery(item.title, item.year))
    assert result.certain_index in (index, None)
    assert index in result.candidates


@given(st.text(alphabet="The a1I(),:-#'é 2001by\n", max_size=20) | st.text(max_size=20))
def test_lookup_accepts_arbitrary_text(book_curator, text):
    title_search = book_curator.title_search
    for result in (
        title_search.search(text),
        title_search.find_exact(text),
        title_search.match(ItemQuery(text)),
    ):
        assert result.certain_index is None or result.certain_index in result.candidates
