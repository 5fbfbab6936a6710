"""Ranking and rating metrics, with confidence intervals over users."""

from collections.abc import Sequence, Set
from math import isnan, log2, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

LIST_LENGTH = 10


class Estimate(NamedTuple):
    """A sample estimate with its confidence interval."""

    value: float
    margin: float
    """Half the width of the 95% confidence interval."""

    def __format__(self, spec: str) -> str:
        """Format as `value ± margin`, or as a dash if the sample is too small for an interval."""
        spec = spec or ".3f"
        return "–" if isnan(self.margin) else f"{self.value:{spec}} ± {self.margin:{spec}}"

    def __str__(self) -> str:
        return format(self)


def compute_ndcg(ranked_ids: Sequence[str], relevant_ids: Set[str]) -> float:
    """Return nDCG@10 of `ranked_ids` with binary relevance, or nan if `relevant_ids` is empty.

    DCG is Σ 1 / log2(rank + 1) over the hits.

    >>> round(compute_ndcg(["a", "b", "c"], {"b"}), 3)
    0.631
    """
    gains = [1 / log2(rank + 1) for rank in range(1, LIST_LENGTH + 1)]
    dcg = sum(gain for gain, id in zip(gains, ranked_ids, strict=False) if id in relevant_ids)
    return dcg / sum(gains[: len(relevant_ids)]) if relevant_ids else nan


def estimate_mean(values: Sequence[float]) -> Estimate:
    """Return the mean of `values`, one per user, with Student's t interval. Skips nan values."""
    sample = np.array(values, dtype=float)
    sample = sample[~np.isnan(sample)]
    if len(sample) < 2:
        return Estimate(float(sample[0]) if len(sample) else nan, nan)
    critical_value = stdtrit(len(sample) - 1, 0.975)
    return Estimate(
        float(sample.mean()), float(critical_value * sample.std(ddof=1) / sqrt(len(sample)))
    )


def estimate_ratio(numerators: Sequence[float], denominators: Sequence[float]) -> Estimate:
    """Return the ratio of the means of paired `numerators` and `denominators` (delta method)."""
    scale = estimate_mean(denominators).value
    if not scale:
        return Estimate(nan, nan)
    value = estimate_mean(numerators).value / scale
    residuals = [a - value * b for a, b in zip(numerators, denominators, strict=True)]
    return Estimate(value, estimate_mean(residuals).margin / scale)


def estimate_rmse(errors: Sequence[Sequence[float]]) -> Estimate:
    """Return the RMSE over all ratings in `errors`, with the interval clustered by user."""
    mean_square = estimate_ratio(
        [float(np.square(user_errors).sum()) for user_errors in errors],
        [len(user_errors) for user_errors in errors],
    )
    root = sqrt(mean_square.value)
    return Estimate(root, mean_square.margin / (2 * root) if root else 0.0)
