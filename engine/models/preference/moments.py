"""Estimate the Gaussian model's means and covariances from ratings and a content prior."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from docentbot.engine.domain.arrays import Floats
from docentbot.engine.models.linear_algebra import CsrMatrix, replace_values
from docentbot.engine.models.preference.gaussian import RECALL_RATE, scale_ratings

NamedArrays = dict[str, NDArray[Any]]

MAX_QUESTION_ITEMS = 800
# Dense rows are multiplied in batches of this size. Rows of short histories stay sparse.
RATER_BATCH_SIZE = 2_048
MIN_DENSE_ROW_DENSITY = 0.02
# The content prior's pseudo-count in raters, and its seen probability for the most popular item.
PRIOR_RATER_COUNT = 10.0
MAX_SEEN_PRIOR = 0.3
# The prior probability of having seen an item grows with this power of its votes.
VOTES_EXPONENT = 0.7
CONTENT_CORRELATION = 0.5


def estimate_seen_prior(log_votes: Floats) -> Floats:
    """Return each item's prior probability of being seen, from `log_votes`.

    The probability is lower on a larger shelf.
    """
    popularity = np.exp(VOTES_EXPONENT * (log_votes - log_votes.max()))
    seen_prior: Floats = (
        MAX_SEEN_PRIOR * popularity * min(1, MAX_QUESTION_ITEMS / len(popularity)) ** 2
    )
    return seen_prior


def estimate_like_means(likes: CsrMatrix, rater_weights: Floats, seen_prior: Floats) -> Floats:
    """Return each item's weighted mean of `likes`, shrunk toward half its `seen_prior`."""
    means: Floats = (rater_weights @ likes + PRIOR_RATER_COUNT * seen_prior / 2) / (
        rater_weights.sum() + PRIOR_RATER_COUNT
    )
    return means


def estimate_moments(
    stars: CsrMatrix, likes: CsrMatrix, rater_weights: Floats, seen_prior: Floats, topics: Floats
) -> NamedArrays:
    """Return the answer means, answer covariances and like covariances of `GaussianModel`.

    `stars`, `likes`, `seen_prior` and `topics` have a column per core item, most popular first.
    """
    question_stars = stars[:, :MAX_QUESTION_ITEMS]
    question_count, total_weight = question_stars.shape[1], rater_weights.sum() + PRIOR_RATER_COUNT
    blocks = [
        replace_values(question_stars, values)
        for values in (np.ones_like(question_stars.data), scale_ratings(question_stars.data))
    ]
    answers = sparse.csr_array(sparse.hstack(blocks, format="csr"))
    rater_weights, prior_weight = rater_weights / total_weight, PRIOR_RATER_COUNT / total_weight
    means = rater_weights @ answers
    like_means = rater_weights @ likes
    data_weight = max(1 - prior_weight, 1e-9)
    covariances = compute_weighted_gram(answers, answers, rater_weights)
    recall_noise = covariances.diagonal() * (1 / RECALL_RATE - 1)
    covariances -= np.outer(means, means / data_weight)
    like_covariances = compute_weighted_gram(answers, likes, rater_weights) - np.outer(
        means, like_means / data_weight
    )

    # In the prior, seen indicators and ratings are independent, and each is correlated by topic.
    prior_std = np.sqrt(prior_weight * seen_prior * (1 - seen_prior))
    prior_covariances = (
        CONTENT_CORRELATION * (topics * prior_std)[:, :question_count].T @ (topics * prior_std)
    )
    covariances += np.kron(np.diag([1, 0.5]), prior_covariances[:, :question_count])
    like_covariances += np.vstack([prior_covariances, prior_covariances]) / 2
    np.fill_diagonal(covariances, covariances.diagonal() + recall_noise + 0.5 * prior_weight)
    means[:question_count] += prior_weight * seen_prior[:question_count]
    arrays = {
        "answer_means": means,
        "answer_covariances": covariances,
        "like_covariances": like_covariances,
    }
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def compute_weighted_gram(left: CsrMatrix, right: CsrMatrix, row_weights: Floats) -> Floats:
    """Return `left`ᵀ diag(`row_weights`) `right` as a dense matrix."""
    sqrt_weights = sparse.diags_array(np.sqrt(row_weights), dtype=np.float32)
    is_dense_row = np.diff(right.indptr) > MIN_DENSE_ROW_DENSITY * right.shape[1]
    is_symmetric = left is right
    left, right = (sparse.csr_array(sqrt_weights @ matrix) for matrix in (left, right))
    gram: Floats = (left[~is_dense_row].T @ right[~is_dense_row]).toarray(order="C")
    dense_rows = np.flatnonzero(is_dense_row)
    for batch in np.array_split(dense_rows, 1 + len(dense_rows) // RATER_BATCH_SIZE):
        rows = left[batch].toarray()
        # numpy halves the work for an array times its own transpose.
        gram += rows.T @ (rows if is_symmetric else right[batch].toarray())
    return gram
