"""Reranking rules for authors, adaptations and sequels."""

import pytest

from docentbot.engine import Curator
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.domain.item_filter import ItemFilter
from docentbot.engine.ingest.build import build_shelf
from tests.synthetic_shelf import get_item_ids, get_reason_kinds, make_ratings

AUTHOR_FILTER = ItemFilter(people=("Una Vale",))


@pytest.fixture(scope="module")
def curator(tmp_path_factory):
    """Return a curator for one author's books, a series with gaps and four two-book series."""
    records = [
        ItemRecord("salt", "Salt", creators=["Una Vale"]),
        ItemRecord("drawn", "Salt: The Graphic Novel", creators=["Al Ink", "Una Vale"], votes=90),
        ItemRecord("guide", "A Guide to Vale", creators=["Bo Note", "Una Vale"], votes=99),
        ItemRecord("glass", "Glass", creators=["Una Vale"]),
        *(ItemRecord(f"gap{n}", f"Gap {n}", series="Gap", series_number=n) for n in (1, 4, 7)),
        *(
            ItemRecord(f"{name}{n}", f"{name} {n}", genres=["Epic"], series=name, series_number=n)
            for name in "ABCD"
            for n in (1, 2)
        ),
    ]
    directory = tmp_path_factory.mktemp("library") / "1"
    return Curator(build_shelf(directory, "library", "book", [Dataset(records)]))


def test_author_filter_lists_each_work_once_and_companion_books_last(curator):
    *works, last = get_item_ids(curator.picks([], item_filter=AUTHOR_FILTER))
    assert (sorted(works), last) == (["glass", "salt"], "guide")
    assert get_item_ids(curator.picks(make_ratings(5, "salt"), item_filter=AUTHOR_FILTER)) == [
        "glass",
        "guide",
    ]


def test_installment_after_a_gap_has_no_next_in_series_reason(curator):
    assert "next_in_series" not in get_reason_kinds(
        curator.explain(make_ratings(5, "gap1"), "gap4").pick
    )


def test_first_book_is_excluded_after_a_later_one_unless_marked_unseen(curator):
    assert "A1" not in get_item_ids(curator.picks(make_ratings(5, "A2"), 20))
    assert "A1" in get_item_ids(
        curator.picks([*make_ratings(5, "A2"), *make_ratings(None, "A1")], 20)
    )


def test_installment_marked_unseen_is_recommended_to_a_series_reader(curator):
    unseen_answers = make_ratings(None, "gap4")
    assert "gap4" in get_item_ids(curator.picks([*make_ratings(5, "gap7"), *unseen_answers], 20))
    assert "gap4" not in get_item_ids(curator.picks(unseen_answers, 20))


def test_adaptation_of_a_rated_book_is_excluded(curator):
    assert "drawn" not in get_item_ids(curator.picks(make_ratings(5, "salt"), 20))


def test_next_book_of_a_liked_unpopular_series_is_ranked_among_bestsellers(tmp_path):
    records = [
        *(ItemRecord(f"hit{n}", f"Hit {n}", genres=["Crime"], votes=10**6) for n in range(20)),
        ItemRecord("first", "First", genres=["Crime"], series="Quiet", series_number=1),
        ItemRecord("next", "Next", genres=["Poetry"], series="Quiet", series_number=2),
    ]
    curator = Curator(build_shelf(tmp_path / "1", "library", "book", [Dataset(records)]))
    assert "next" in get_item_ids(curator.picks(make_ratings(5, "first", "hit0", "hit1"), 3))
    assert "next" not in get_item_ids(
        curator.picks(make_ratings(3, "first") + make_ratings(5, "hit0", "hit1"), 3)
    )


def test_list_is_limited_to_two_sequels_while_other_candidates_remain(curator):
    picks = curator.picks(make_ratings(5, "A1", "B1", "C1", "D1"), 5)
    assert sum(pick.item.series_number == 2 for pick in picks) == 2
