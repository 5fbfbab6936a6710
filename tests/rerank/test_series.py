"""Series order in picks."""

import pytest

from docentbot.engine.domain.item_filter import ItemFilter
from docentbot.engine.domain.profile import Profile
from tests.synthetic_shelf import get_item_ids, get_reason_kinds, make_fan_ratings, make_ratings

SERIES_IDS = {"saga1", "saga2", "saga2.5", "saga3", "saga4", "box", "edition"}


def collect_series_picks(curator, answers, **options):
    """Return the ids in `SERIES_IDS` that paging through all picks for `answers` reaches."""
    collected_ids = set()
    while (
        page_ids := set(get_item_ids(curator.picks(answers, 500, collected_ids, **options)))
        & SERIES_IDS
    ):
        assert len(page_ids) == 1, "expected at most one item of the series per list"
        collected_ids |= page_ids
    return collected_ids


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([], {"saga1", "edition"}),
        (make_ratings(5, "saga1"), {"saga2"}),
        (make_ratings(5, "edition"), {"saga2"}),
        (make_ratings(5, "saga1", "saga2"), {"saga3"}),
        (make_ratings(5, "saga1", "saga2", "saga3"), {"saga2.5", "saga4"}),
        (make_ratings(1, "saga1"), set()),
        (make_ratings(5, "saga1", "saga2", "saga2.5", "saga3", "saga4"), set()),
    ],
)
def test_only_the_next_unread_installment_is_recommended(synthetic_curator, answers, expected):
    assert collect_series_picks(synthetic_curator, answers) == expected


def test_seen_item_without_a_rating_starts_a_series(synthetic_curator):
    assert collect_series_picks(
        synthetic_curator, [], profile=Profile(seen=frozenset({"saga1"}))
    ) == {"saga2"}


def test_next_installment_is_anchored_to_the_previous_one(synthetic_curator):
    picks = synthetic_curator.picks(make_ratings(5, "saga1", "saga2"))
    (pick,) = [pick for pick in picks if pick.item.id in SERIES_IDS]
    assert (pick.item.id, get_reason_kinds(pick)[0]) == ("saga3", "next_in_series")
    assert pick.reasons[0].anchors[0].item.id == "saga2"


def test_watchlist_filter_allows_a_sequel(synthetic_curator):
    assert get_item_ids(
        synthetic_curator.picks([], item_filter=ItemFilter(among=frozenset({"saga3"})))
    ) == ["saga3"]


def test_zero_variety_disables_series_order(synthetic_curator):
    assert (
        set(get_item_ids(synthetic_curator.picks(make_fan_ratings("space"), 500, variety=0)))
        >= SERIES_IDS
    )
