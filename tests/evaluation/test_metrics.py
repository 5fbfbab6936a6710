"""Evaluation metrics and their confidence intervals."""

from math import isnan, log2

import numpy as np
import pytest

from docentbot.engine.evaluation.metrics import (
    compute_ndcg,
    estimate_mean,
    estimate_ratio,
    estimate_rmse,
)
from docentbot.engine.evaluation.surveys import summarize_surveys
from docentbot.engine.storage.surveys import SurveyResponse


@pytest.mark.parametrize(
    ("ranked_ids", "relevant_ids", "expected"),
    [
        ("abc", "ab", 1),
        ("abc", "z", 0),
        ("", "a", 0),
        ("abc", "cz", 0.5 / (1 + 1 / log2(3))),
        ("abcdefghijk", "k", 0),
        ("abcdefghij", "abcdefghijklm", 1),
    ],
)
def test_ndcg_matches_hand_computed_values(ranked_ids, relevant_ids, expected):
    assert compute_ndcg(list(ranked_ids), set(relevant_ids)) == pytest.approx(expected)


def test_user_without_relevant_items_is_excluded_from_the_mean():
    assert isnan(compute_ndcg(["a"], set()))
    assert estimate_mean([1, compute_ndcg(["a"], set()), 3]) == pytest.approx(
        (2, 12.706), abs=0.001
    )


def test_rmse_averages_over_ratings_not_users():
    assert estimate_rmse([[3], [1, -1, 1]]).value == pytest.approx(3**0.5)


def test_confidence_intervals_have_95_percent_coverage():
    rng = np.random.default_rng(0)
    denominators = rng.exponential(size=(600, 200))
    numerators = 2 * denominators + rng.normal(size=denominators.shape)
    estimates = np.array(
        [estimate_ratio(*pair) for pair in zip(numerators, denominators, strict=True)]
    )
    assert np.mean(np.abs(estimates[:, 0] - 2) < estimates[:, 1]) == pytest.approx(0.95, abs=0.03)


def test_survey_answers_are_correlated_with_measured_diversity():
    surveys = [SurveyResponse(3, 1 + n // 2, 3 - n // 2, n // 2 / 10) for n in range(6)]
    results = summarize_surveys(surveys)
    assert results["novelty"] == (0, 0, 6, None, None)
    assert results["diversity"][:4] == pytest.approx((2, 2, 2, 1))
    assert results["satisfaction"].correlation == pytest.approx(-1)
    assert summarize_surveys(surveys[:3])["diversity"].correlation is None
