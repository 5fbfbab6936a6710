"""Score normalization, so that signals with different units can be summed."""

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints, Mask, select_top_k

# Added to each rank, so that the top ranks score almost equally.
RANK_OFFSET = 8.0
# The asymptote of `standardize_bounded`, in standard deviations.
MAX_Z_SCORE = 4.0


def compute_ranks(values: Floats, sorted_values: Floats) -> Floats:
    """Return how many of the ascending `sorted_values` exceed each of `values`.

    A tie counts 0.5.
    """
    bound_sums = np.searchsorted(sorted_values, values, "left") + np.searchsorted(
        sorted_values, values, "right"
    )
    return np.maximum(len(sorted_values) - (bound_sums + 1) / 2, 0)


def to_log_odds(ranks: Floats, item_count: int) -> Floats:
    """Convert `ranks` among `item_count` items to approximate log odds of being chosen.

    Doubling a rank halves the odds. Zero is at the geometric mean of the list's head and tail.
    """
    return np.asarray(
        0.5 * np.log(RANK_OFFSET * (item_count + RANK_OFFSET)) - np.log(ranks + RANK_OFFSET)
    )


def standardize_scores(values: Floats) -> Floats:
    """Return the z-scores of `values`."""
    centered = values - values.mean()
    return np.asarray(centered / (np.sqrt(centered @ centered / len(centered)) + 1e-9))


def standardize_bounded(affinity: Floats) -> Floats:
    """Return the z-scores of `affinity`, saturating at `MAX_Z_SCORE`.

    Unbounded outliers would dominate: a Pixar fan's list would fill with Pixar's shorts.
    """
    return np.asarray(MAX_Z_SCORE * np.tanh(standardize_scores(affinity) / MAX_Z_SCORE))


def compute_cosines(vectors: Floats | Mask, other_vectors: Floats | Mask) -> Floats:
    """Return the cosines of `vectors` and `other_vectors`, pairwise; zero for a zero vector."""
    first, second = (np.asarray(operand, dtype=np.float32) for operand in (vectors, other_vectors))
    norm_products = np.multiply.outer(
        np.linalg.norm(first, axis=-1), np.linalg.norm(second, axis=-1)
    )
    return np.asarray(first @ second.T / np.maximum(norm_products, 1e-9))


def select_top_allowed(scores: Floats, allowed: Mask, count: int) -> Ints:
    """Return the `count` indices in the mask `allowed` with the highest `scores`, highest first."""
    (indices,) = allowed.nonzero()
    return indices[select_top_k(scores[indices], count)]
