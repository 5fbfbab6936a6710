"""QBook's Table 3: the genre forecast compared with a user's historical genre shares.

python -m benchmarks.forecast HOME SHELF

Each active rater's history is split into eleven periods, and the first ten predict the last. The
shelf is rebuilt without these raters.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import typer
from scipy import stats

from docentbot.engine import Curator, Rating
from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.arrays import Floats, Mask
from docentbot.engine.evaluation.split import TestUser, build_training_shelf
from docentbot.engine.ingest.shelf_manager import ShelfManager
from docentbot.engine.models.forecast import (
    SECONDS_PER_DAY,
    forecast_genres,
    normalize_counts,
    shrink_to_prior,
    split_periods,
)
from docentbot.engine.ranking.item_statistics import ItemStatistics

PERIOD_COUNT = 11
MIN_RATING_COUNT = 35
# Probability mass spread uniformly over all genres, so that an unseen genre has finite KL
# divergence.
SMOOTHING_WEIGHT = 0.01


class ForecastCase(NamedTuple):
    """One rater's past ratings and the genre distribution to predict from them."""

    rater_index: int
    past_ratings: list[Rating]
    genres: Mask
    """The genre mask of each of `past_ratings`, one row per rating."""
    actual_shares: Floats
    """Each genre's share of the last period."""


def generate_cases(shelf: Shelf) -> Iterator[ForecastCase]:
    """Yield a case for each active odd-indexed rater of `shelf`; even indices are for tuning."""
    rating_matrix, catalog = shelf.rating_matrix, shelf.catalog
    is_undated = not rating_matrix.times.any()
    for rater_index in range(1, len(rating_matrix), 2):
        rater_slice = slice(
            rating_matrix.rater_offsets[rater_index], rating_matrix.rater_offsets[rater_index + 1]
        )
        (item_indices, stars) = rating_matrix.get_rater_ratings(rater_index)
        timestamps = rating_matrix.times[rater_slice]
        if is_undated:
            timestamps = stats.rankdata(rating_matrix.sequence[rater_slice]) * SECONDS_PER_DAY
        valid_mask = (timestamps > 0) & catalog.genres[item_indices].any(axis=1)
        periods = split_periods(timestamps[valid_mask].astype(float), PERIOD_COUNT)
        if valid_mask.sum() >= MIN_RATING_COUNT and len(periods) == PERIOD_COUNT:
            past_mask = valid_mask & (timestamps < periods[-1])
            columns = (column[past_mask].tolist() for column in (item_indices, stars, timestamps))
            ratings = [
                Rating(catalog.ids[index], *fields) for index, *fields in zip(*columns, strict=True)
            ]
            actual_shares = normalize_counts(
                catalog.genres[item_indices[valid_mask & ~past_mask]].sum(axis=0)
            )
            yield ForecastCase(
                rater_index, ratings, catalog.genres[item_indices[past_mask]], actual_shares
            )


def evaluate_forecast(actual: Floats, predicted: Floats) -> tuple[float, bool]:
    """Return KL(`actual` || smoothed `predicted`) and whether the top predicted genre occurred."""
    smoothed = (1 - SMOOTHING_WEIGHT) * predicted + SMOOTHING_WEIGHT / len(predicted)
    return float(stats.entropy(actual, smoothed)), bool(actual[predicted.argmax()])


def compute_forecasts(curator: Curator, prior: Floats, case: ForecastCase) -> dict[str, Floats]:
    """Return each method's genre forecast for `case`; `prior` holds the global genre shares."""
    shares = normalize_counts(case.genres.sum(axis=0))
    timestamps = np.array([rating.time for rating in case.past_ratings], dtype=float)
    return {
        "Historical shares": shares,
        "Those, tempered": shrink_to_prior(shares, int(case.genres.sum()), prior),
        "ARIMA, tempered": forecast_genres(case.genres, timestamps, prior).forecast,
        "Docent": curator.fit_user_model(case.past_ratings).forecast.forecast,
    }


def main(home: Path, shelf: str) -> None:
    """Evaluate the genre forecast on the active raters of SHELF."""
    full_shelf = ShelfManager(home).open_shelf(shelf)
    cases = list(generate_cases(full_shelf))
    if len(cases) < 2:
        raise SystemExit(
            f"Too few of the raters on {shelf} have {PERIOD_COUNT} periods of ratings."
        )
    with TemporaryDirectory() as temp_directory:
        test_users = [TestUser(case.rater_index, (), {}) for case in cases]
        curator = Curator(
            build_training_shelf(full_shelf, test_users, Path(temp_directory) / "shelf")
        )
        prior = ItemStatistics(curator.shelf).genre_shares
        forecasts = [compute_forecasts(curator, prior, case) for case in cases]
    results = [
        [evaluate_forecast(case.actual_shares, shares) for shares in case_forecasts.values()]
        for case, case_forecasts in zip(cases, forecasts, strict=True)
    ]

    divergences, hits = np.transpose(results)
    print(f"{shelf}: {len(results)} raters")
    for row, name in enumerate(forecasts[0]):
        gains = (divergences[0] - divergences[row]) / divergences[0].mean()
        print(
            f"  {name:18} KL {divergences[row].mean():.3f}   accuracy {hits[row].mean():.3f}"
            f"   KL cut by {gains.mean():.1%} ± {1.96 * stats.sem(gains):.1%}"
        )


if __name__ == "__main__":
    typer.run(main)
