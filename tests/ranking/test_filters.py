"""Item filters."""

import pytest

from docentbot.engine.domain.item_filter import ItemFilter
from docentbot.engine.domain.profile import Profile
from tests.synthetic_shelf import get_item_ids, get_reason_kinds, make_fan_ratings

FILTER_CASES = [
    (
        ItemFilter(genres=("comedy", "Romance")),
        8,
        lambda item: set(item.genres) == {"Comedy", "Romance"},
    ),
    (
        ItemFilter(any_genres=("Crime", "Adventure")),
        43,
        lambda item: item.genres[0] in ("Crime", "Adventure"),
    ),
    (
        ItemFilter(facets=("funny",), without_genres=("Romance",)),
        32,
        lambda item: item.genres == ("Comedy",),
    ),
    (ItemFilter(without_facets=("frightening",)), 130, lambda item: "Horror" not in item.genres),
    (
        ItemFilter(tags=("Heist",), without_tags=("motif0",)),
        34,
        lambda item: "motif0" not in item.tags,
    ),
    (ItemFilter(people=("Author Crimea",)), 4, lambda item: item.creators == ("Author Crimea",)),
    (ItemFilter(year_to=1970), 40, lambda item: item.year <= 1970),
    (ItemFilter(year_from=1990, year_to=1991), 8, lambda item: item.year in (1990, 1991)),
    (ItemFilter(min_length=200, max_length=220), 12, lambda item: 200 <= item.length <= 220),
    (ItemFilter(among=frozenset({"crime9", "gone"})), 1, lambda item: item.id == "crime9"),
]


@pytest.mark.parametrize(("item_filter", "expected_count", "predicate"), FILTER_CASES)
def test_every_pick_satisfies_every_filter_constraint(
    synthetic_curator, item_filter, expected_count, predicate
):
    assert synthetic_curator.count_matching_items(item_filter) == expected_count
    for variety in (0, None):
        picks = synthetic_curator.picks(
            make_fan_ratings("horror"), variety=variety, item_filter=item_filter
        )
        assert len(picks) == min(expected_count, 7)
        assert all(predicate(pick.item) for pick in picks)


@pytest.mark.parametrize(
    "item_filter",
    [ItemFilter(genres=("Opera",)), ItemFilter(facets=("purple",)), ItemFilter(among=frozenset())],
)
def test_unsatisfiable_filter_returns_no_picks(synthetic_curator, item_filter):
    assert synthetic_curator.picks([], item_filter=item_filter) == []


def test_reference_item_outweighs_rating_history(synthetic_curator):
    picks = synthetic_curator.picks(
        make_fan_ratings("horror"), item_filter=ItemFilter(like=("comedy0",))
    )
    assert "comedy0" not in get_item_ids(picks)
    assert all(
        "Comedy" in pick.item.genres and get_reason_kinds(pick)[0] == "like" for pick in picks
    )


def test_facet_filter_prefers_the_strongest_matches(synthetic_curator):
    picks = synthetic_curator.picks([], 4, item_filter=ItemFilter(facets=("funny",)))
    assert {pick.item.genres for pick in picks} == {("Comedy",)}


def test_hidden_gems_have_high_mean_rating_and_low_popularity(synthetic_curator, unrated_curator):
    rating_matrix = synthetic_curator.shelf.rating_matrix
    gem_indices = synthetic_curator.catalog.get_indices(
        get_item_ids(synthetic_curator.picks([], item_filter=ItemFilter(popularity="gems")))
    )
    popular_indices = synthetic_curator.catalog.get_indices(
        get_item_ids(synthetic_curator.picks([], item_filter=ItemFilter(popularity="popular")))
    )
    assert (
        rating_matrix.rating_counts[gem_indices].max()
        < rating_matrix.rating_counts[popular_indices].min()
    )
    assert rating_matrix.mean_stars[gem_indices].min() > rating_matrix.half_stars.mean() / 2
    assert unrated_curator.count_matching_items(ItemFilter(popularity="gems")) == 0


def test_loved_by_raters_filter_requires_a_majority_of_likes(synthetic_curator):
    picks = synthetic_curator.picks([], 20, item_filter=ItemFilter(loved_by_raters=True))
    rating_matrix = synthetic_curator.shelf.rating_matrix
    indices = synthetic_curator.catalog.get_indices(get_item_ids(picks))
    assert min(rating_matrix.like_counts[indices] / rating_matrix.rating_counts[indices]) > 0.5


def test_blocked_genre_is_excluded_from_questions_and_picks(synthetic_curator):
    profile, answers = Profile(blocked_genres=frozenset({"Horror"})), make_fan_ratings("horror")
    items = [pick.item for pick in synthetic_curator.picks(answers, 50, profile=profile)]
    items.append(synthetic_curator.next_question(answers, profile=profile))
    assert not any("Horror" in item.genres for item in items)
