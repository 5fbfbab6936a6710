"""Forecasts of a user's genre shares."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docentbot.engine.models.forecast import SECONDS_PER_DAY, forecast_genres, split_periods

UNIFORM_PRIOR = np.ones(3)
DRIFTING_GENRES = np.eye(3, dtype=bool)[[0] * 120 + [1] * 60]
WEEKLY_TIMES = 1e9 + 7 * SECONDS_PER_DAY * np.arange(len(DRIFTING_GENRES))


def test_forecast_tracks_genre_drift_and_keeps_all_shares_positive():
    result = forecast_genres(DRIFTING_GENRES, WEEKLY_TIMES, UNIFORM_PRIOR)
    assert result.forecasted
    assert result.shares[[0, -1]].tolist() == [[1, 0, 0], [0, 1, 0]]
    old_share, new_share, unrated_share = result.forecast
    assert new_share > old_share > unrated_share > 0


@pytest.mark.parametrize("times", [WEEKLY_TIMES * np.nan, 1e9 + np.arange(len(DRIFTING_GENRES))])
def test_undated_or_single_day_history_returns_observed_shares(times):
    result = forecast_genres(DRIFTING_GENRES, times, UNIFORM_PRIOR)
    assert not result.forecasted
    assert result.forecast == pytest.approx([2 / 3, 1 / 3, 0])


def test_day_is_never_split_between_periods():
    days = np.array([0] * 50 + [1, 2, 3, 4, 5, 6], dtype=float)
    assert (split_periods(SECONDS_PER_DAY * days + 600, 10) / SECONDS_PER_DAY).tolist() == [0, 1, 4]


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 2), st.none() | st.integers(0, 400)), min_size=1))
def test_forecast_shares_are_nonnegative_and_sum_to_one(history):
    genres, days = zip(*history, strict=True)
    times = SECONDS_PER_DAY * np.array(days, dtype=float)
    forecast = forecast_genres(np.eye(3, dtype=bool)[list(genres)], times, UNIFORM_PRIOR).forecast
    assert forecast.sum() == pytest.approx(1)
    assert forecast.min() >= 0
