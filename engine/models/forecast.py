"""QBook's forecast of the genre distribution of a user's next ratings."""

from dataclasses import dataclass

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints, Mask
lazy from docentbot.engine.models.arima import forecast_next_values

SECONDS_PER_DAY = 86_400
MAX_DISPLAY_PERIODS = 10
MAX_FIT_PERIODS = 30
MIN_PERIODS = 4
MIN_PERIOD_RATINGS = 3
# Pseudo-count of the history's shares in each period, so that a few ratings make no trend.
HISTORY_PRIOR_COUNT = 10
# Pseudo-count of the shelf's shares in a history, so that an unrated genre keeps some probability.
SHELF_PRIOR_COUNT = 40


@dataclass(frozen=True, eq=False)
class GenreForecast:
    """A user's genre shares by period, and their forecast. The field names are stored JSON keys."""

    periods: Floats
    """The Unix time at which each period starts. Empty for an undated history."""
    shares: Floats
    """Each genre's share of each period."""
    forecast: Floats
    """Each genre's share of the next period. Sums to 1 unless no item has a genre."""
    forecasted: bool
    """False when there were too few periods, and `forecast` is the whole history's shares."""


def forecast_genres(genres: Mask, times: Floats, prior: Floats) -> GenreForecast:
    """Forecast genre shares from each rating's row of `genres` and Unix time in `times`.

    An undated rating has the time NaN. `prior` is proportional to each genre's share of all
    raters' ratings.
    """
    history_shares = normalize_counts(genres.sum(axis=0))
    is_dated = np.isfinite(times) & genres.any(axis=1)
    periods, counts = _count_by_period(genres[is_dated], times[is_dated], MAX_DISPLAY_PERIODS)
    if len(periods) < MIN_PERIODS:
        return GenreForecast(periods, normalize_counts(counts), history_shares, forecasted=False)

    _, fit_counts = _count_by_period(genres[is_dated], times[is_dated], MAX_FIT_PERIODS)
    deviation = forecast_next_values(
        normalize_counts(fit_counts + HISTORY_PRIOR_COUNT * history_shares) - history_shares
    )
    forecast = shrink_to_prior(
        normalize_counts(np.maximum(history_shares + deviation, 0)), int(genres.sum()), prior
    )
    return GenreForecast(periods, normalize_counts(counts), forecast, forecasted=True)


def shrink_to_prior(shares: Floats, sample_count: int, prior: Floats) -> Floats:
    """Return the mean of `shares` (weight `sample_count`) and `prior` (`SHELF_PRIOR_COUNT`)."""
    return normalize_counts(sample_count * shares + SHELF_PRIOR_COUNT * normalize_counts(prior))


def split_periods(times: Floats, max_periods: int) -> Floats:
    """Return the start times of up to `max_periods` periods that divide `times` about evenly.

    A day is never split, because the order of a bulk import does not indicate preference drift.
    """
    days, day_counts = np.unique(times // SECONDS_PER_DAY, return_counts=True)
    starts: list[float] = []
    remaining_count, capacity = len(times), 0
    for day, day_count in zip(days, day_counts.tolist(), strict=True):
        if not starts or (
            capacity <= 0 and len(starts) < max_periods and remaining_count >= MIN_PERIOD_RATINGS
        ):
            capacity = max(remaining_count // (max_periods - len(starts)), MIN_PERIOD_RATINGS)
            starts.append(day * SECONDS_PER_DAY)
        capacity -= day_count
        remaining_count -= day_count
    return np.array(starts)


def normalize_counts(counts: Floats | Ints) -> Floats:
    """Return `counts` scaled to sum to 1 along the last axis. A zero row stays zero."""
    shares: Floats = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-12)
    return shares


def _count_by_period(genres: Mask, times: Floats, max_periods: int) -> tuple[Floats, Floats]:
    """Return the period start times for `times`, and the sum of `genres` in each period."""
    periods = split_periods(times, max_periods)
    counts = np.zeros((len(periods), genres.shape[1]))
    np.add.at(counts, np.searchsorted(periods, times, side="right") - 1, genres)
    return periods, counts
