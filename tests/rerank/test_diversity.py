"""Maximal marginal relevance, quotas and intra-list diversity."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docentbot.engine.ranking.genre_slots import allocate_proportionally
from docentbot.engine.rerank.diversity import Quota, rerank_mmr

RELEVANCE = np.array([1.0, 0.9, 0.6, 0.1])
# Items 0 and 1 have similarity 1.
SIMILARITY = np.array([[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])


def select_rows(variety, count, tiers=(0, 0, 0, 0), quotas=()):
    """Return the rows that reranking selects from `RELEVANCE` and `SIMILARITY`."""
    selections = rerank_mmr(RELEVANCE, SIMILARITY, variety, count, np.array(tiers), quotas)
    return [selection.row for selection in selections]


def test_mmr_penalizes_similarity_to_the_nearest_selected_item():
    assert select_rows(0, 4) == [0, 1, 2, 3]
    assert select_rows(0.5, 9) == [0, 2, 3, 1]


def test_tiers_are_selected_in_ascending_order():
    assert select_rows(0, 3, tiers=(1, 1, 0, 0)) == [2, 3, 0]


def test_quota_uses_the_last_slots_and_shortfall_is_backfilled():
    assert select_rows(0, 3, quotas=[Quota(np.array([False, False, False, True]), 2)]) == [0, 3, 1]


@given(st.lists(st.floats(0.001, 10), min_size=1, max_size=20), st.integers(1, 20))
def test_largest_remainder_sums_to_count_and_is_within_one_of_each_share(shares, count):
    shares = np.array(shares)
    slot_counts = allocate_proportionally(shares, count)
    assert slot_counts.sum() == count
    assert np.abs(slot_counts - count * shares / shares.sum()).max() < 1


def test_intra_list_diversity_is_mean_pairwise_genre_distance(synthetic_curator):
    assert (
        synthetic_curator.compute_diversity([])
        == synthetic_curator.compute_diversity(["crime0"])
        == 0
    )
    assert synthetic_curator.compute_diversity(["crime0", "crime1", "horror0"]) == pytest.approx(
        2 / 3
    )
    assert synthetic_curator.compute_diversity(["crime0", "crime4"]) == pytest.approx(1 - 0.5**0.5)
