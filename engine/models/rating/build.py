"""Train the rating predictor on a shelf's ratings."""

import numpy as np
from scipy import linalg

from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.arrays import Floats, Ints, save_arrays
from docentbot.engine.models.array_ops import normalize_rows
from docentbot.engine.models.content import ContentModel
from docentbot.engine.models.content.model import NEUTRAL_STARS
from docentbot.engine.models.linear_algebra import replace_values, to_csr_matrix
from docentbot.engine.models.rating.factorization import LatentFactors, factorize_ratings
from docentbot.engine.models.rating.features import (
    build_item_features,
    compute_implicit_embeddings,
    compute_quality_priors,
    encode_first_creators,
)
from docentbot.engine.models.rating.model import ARRAY_DIRECTORY, compute_history_features

MIN_RANK, MAX_RANK = 10, 28
# Pseudo-count of NEUTRAL_STARS in the global mean.
MEAN_PRIOR_COUNT = 10
# Mean-field inference underestimates the variance between users.
VARIANCE_INFLATION = 1.6
# Variances of a user's coefficients on item quality and popularity, relative to the noise.
QUALITY_VARIANCE = 0.16
POPULARITY_VARIANCE = 0.002
# The weight of each embedding in the kernel's input space.
FACTOR_WEIGHT, IMPLICIT_WEIGHT, CONTENT_WEIGHT = 2.5, 1.0, 0.25
# The shelf's rating count at which the two collaborative embeddings have half weight.
COLLABORATIVE_SHRINKAGE = 5_000
# In the mean history features, a rater's weight is their rating count up to this limit.
MAX_RATER_WEIGHT = 20
KERNEL_DIMENSIONS = 96
MAX_LEAF_SIZE = 32


def build_rating_predictor(shelf: Shelf) -> None:
    """Factorize the ratings of `shelf`, and write the arrays that `RatingPredictor` loads."""
    rating_matrix, topics = shelf.rating_matrix, ContentModel(shelf).topics
    stars = np.multiply(rating_matrix.half_stars, 0.5, dtype=np.float32)
    global_mean = (stars.sum(dtype=float) + MEAN_PRIOR_COUNT * NEUTRAL_STARS) / (
        len(stars) + MEAN_PRIOR_COUNT
    )
    stars -= global_mean
    ratings = to_csr_matrix(rating_matrix, stars)
    indicators = replace_values(ratings, np.ones_like(stars))
    implicit_embeddings = compute_implicit_embeddings(indicators, topics)
    creators = encode_first_creators(shelf)
    rater_features = compute_history_features(
        indicators @ implicit_embeddings, np.diff(rating_matrix.rater_offsets)
    )
    del indicators
    # More ratings per rater and item support a higher rank.
    rank = int(np.clip(4 * np.sqrt(ratings.nnz / sum(ratings.shape)), MIN_RANK, MAX_RANK))
    item_features = build_item_features(shelf, implicit_embeddings, topics, creators)
    rater_factors, item_factors, noise_variance = factorize_ratings(
        ratings, rater_features, item_features, implicit_embeddings[:, :rank]
    )

    kernel_embeddings = _build_kernel_embeddings(
        rater_factors, item_factors, implicit_embeddings, topics, rating_matrix.rating_counts
    )
    item_vectors, prior_coefficients = _compute_whitened_factors(
        rater_factors, item_factors, noise_variance, rating_matrix.rating_counts
    )
    rater_weights = np.minimum(np.diff(rating_matrix.rater_offsets), MAX_RATER_WEIGHT).astype(
        np.float32
    )
    # Without ratings, the prior's coefficient cannot be fitted.
    item_biases = item_factors.means[:, 0] if ratings.nnz else compute_quality_priors(shelf)
    save_arrays(
        shelf.directory / ARRAY_DIRECTORY,
        item_means=(global_mean + item_biases).astype(np.float32),
        item_factors=item_vectors.astype(np.float32),
        weights=prior_coefficients,
        mean_features=rater_weights @ rater_features / max(rater_weights.sum(), 1),
        noise_variances=1 / item_factors.precisions,
        implicit_embeddings=implicit_embeddings,
        kernel_embeddings=kernel_embeddings,
        tree_ranks=np.argsort(
            _sort_by_pca_tree(kernel_embeddings, np.arange(len(kernel_embeddings)))
        ).astype(np.int32),
        creators=creators,
    )


def _compute_whitened_factors(
    rater_factors: LatentFactors,
    item_factors: LatentFactors,
    noise_variance: float,
    rating_counts: Ints,
) -> tuple[Floats, Floats]:
    """Return item vectors for which a user's factors have identity prior covariance.

    Also return the coefficients that map history features to the prior mean in that basis.
    """
    item_covariates = np.column_stack([item_factors.means[:, 0], np.log1p(rating_counts)])
    item_covariates -= np.average(item_covariates, axis=0, weights=rating_counts + 1e-9)
    vectors = np.column_stack(
        [np.ones(len(rating_counts)), item_factors.means[:, 1:], item_covariates]
    )
    covariance = rater_factors.prior_covariance * VARIANCE_INFLATION / noise_variance
    covariate_covariance = np.diag([QUALITY_VARIANCE, POPULARITY_VARIANCE])
    cholesky_factor = np.linalg.cholesky(linalg.block_diag(covariance, covariate_covariance))
    coefficients = np.pad(rater_factors.prior_coefficients, [(0, 0), (0, item_covariates.shape[1])])
    return vectors @ cholesky_factor, np.linalg.solve(cholesky_factor, coefficients.T).T


def _build_kernel_embeddings(
    rater_factors: LatentFactors,
    item_factors: LatentFactors,
    implicit_embeddings: Floats,
    topics: Floats,
    rating_counts: Ints,
) -> Floats:
    """Return unit vectors that combine `item_factors`, `implicit_embeddings` and `topics`.

    The weighted concatenation is reduced to `KERNEL_DIMENSIONS` principal components.
    """
    collaborative_weight = rating_counts.sum() / (rating_counts.sum() + COLLABORATIVE_SHRINKAGE)
    factors = item_factors.means[:, 1:] @ np.linalg.cholesky(rater_factors.prior_covariance[1:, 1:])
    weighted_blocks = [
        (factors, FACTOR_WEIGHT * collaborative_weight),
        (implicit_embeddings, IMPLICIT_WEIGHT * collaborative_weight),
        (topics, CONTENT_WEIGHT + (1 - collaborative_weight) * (FACTOR_WEIGHT + IMPLICIT_WEIGHT)),
    ]
    embeddings = normalize_rows(
        np.column_stack([normalize_rows(block) * weight**0.5 for block, weight in weighted_blocks])
    )
    _, eigenvectors = np.linalg.eigh(embeddings.T * np.sqrt(rating_counts + 1) @ embeddings)
    return normalize_rows(embeddings @ eigenvectors[:, -KERNEL_DIMENSIONS:]).astype(np.float32)


def _sort_by_pca_tree(kernel_embeddings: Floats, items: Ints) -> Ints:
    """Return `items` in the leaf order of a PCA tree, which keeps neighbors adjacent.

    Each node splits at the median of the first principal component of its `kernel_embeddings`,
    found by power iteration.
    """
    if len(items) <= MAX_LEAF_SIZE:
        return items
    centered = kernel_embeddings[items] - kernel_embeddings[items].mean(axis=0)
    component = centered[0]
    for _ in range(5):
        component = normalize_rows(centered @ component @ centered)
    halves = np.array_split(items[np.argsort(centered @ component, kind="stable")], 2)
    return np.concatenate([_sort_by_pca_tree(kernel_embeddings, half) for half in halves])
