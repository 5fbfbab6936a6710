"""Predict a user's star ratings with one linear solve and no retraining.

    stars = item mean + item factors · user factors + local residual + noise

The few dozen user factors capture broad preferences. The local residual is a Gaussian process
over neighboring items, which captures what the factors cannot, such as a preference for one
author. Variances are in units of the noise variance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, log

import numpy as np

from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.arrays import Floats, Ints, load_arrays
from docentbot.engine.domain.items import MAX_STARS, MIN_STARS
from docentbot.engine.models.answers import Answers

ARRAY_DIRECTORY = "rating"
EXTENDED_ARRAY_DIRECTORY = "rating_extended"
"""If the shelf has cold items, the item arrays again, with rows for those items."""
# The kernel's exponential decay rate in the cosine distance between two items.
KERNEL_DECAY = 3.75
WIDE_KERNEL_VARIANCE = 0.47
NARROW_KERNEL_VARIANCE = 0.4
CREATOR_VARIANCE = 0.33
SERIES_VARIANCE = 0.27
# The kernel is quadratic in the rating count, so a longer history gets a block-diagonal kernel and
# shared user factors. Blocks shrink as the history grows, which bounds the cost.
MAX_EXACT_RATINGS = 300
MIN_BLOCK_SIZE = 80
HISTORY_SCALE = 10.0
# A few answers are not a full history. At this count, the prior is half that of the mean rater.
HISTORY_SHRINKAGE = 8
# The relative residual norm at which conjugate gradient stops: about 0.01 stars.
TOLERANCE = 5e-3


def compute_history_features(embedding_sums: Floats, rating_counts: Ints) -> Floats:
    """Return implicit-feedback features from users' `embedding_sums` and `rating_counts`."""
    features = np.ones((len(rating_counts), 2 + embedding_sums.shape[1]), np.float32)
    features[:, 1] = np.log1p(rating_counts / 10) - 1.5
    features[:, 2:] = embedding_sums * (HISTORY_SCALE / (rating_counts + 5))[:, None]
    return features


@dataclass(frozen=True, eq=False)
class UserRatingModel:
    """One user's fitted factors and Gaussian process coefficients."""

    _predictor: RatingPredictor
    _user_factors: Floats
    _blocks: Ints
    """The rated items in PCA tree order, with a row for each kernel block."""
    _dual_coefficients: Floats

    def predict(self, indices: Ints) -> Floats:
        """Return the predicted stars of the items at `indices`, clipped to the rating scale."""
        predictor, blocks = self._predictor, self._blocks
        stars = (
            predictor.item_means[indices]
            + predictor.item_factors.take(indices, axis=0) @ self._user_factors
        )
        block_ids = predictor.tree_ranks[blocks[1:, :1].ravel()].searchsorted(
            predictor.tree_ranks[indices], "right"
        )
        for block_id in set(block_ids.tolist()):
            in_block = block_ids == block_id
            stars[in_block] += (
                predictor.compute_kernel(indices[in_block], blocks[block_id])
                @ self._dual_coefficients[block_id]
            )
        clipped: Floats = np.minimum(np.maximum(stars, MIN_STARS), MAX_STARS)
        return clipped


class RatingPredictor:
    """The item-side parameters of the rating model, shared by all users."""

    def __init__(self, shelf: Shelf) -> None:
        self._arrays = load_arrays(shelf.directory / ARRAY_DIRECTORY)
        self._arrays |= load_arrays(shelf.directory / EXTENDED_ARRAY_DIRECTORY)
        creators, series = self._arrays["creators"], shelf.catalog.series
        # The second array recodes -1 as -2, so that two items without a group never match.
        self._group_kernels = [
            (np.float32(variance), groups, np.where(groups < 0, -2, groups))
            for variance, groups in ((CREATOR_VARIANCE, creators), (SERIES_VARIANCE, series))
            if groups.max(initial=-1) >= 0
        ]
        self.item_means: Floats = self._arrays["item_means"]
        self.item_factors: Floats = self._arrays["item_factors"]
        self.implicit_embeddings: Floats = self._arrays["implicit_embeddings"]
        """Item embeddings that are close for items rated by the same users."""
        self.tree_ranks: Ints = self._arrays["tree_ranks"]
        """Each item's rank in PCA tree order, which keeps neighbors adjacent."""

    def fit(self, answers: Answers) -> UserRatingModel:
        """Return the posterior mean model of the user who gave `answers`."""
        rating_count = len(answers.rated)
        block_count, block_size = _compute_block_shape(rating_count)
        # The last block is padded with copies of the last item, whose rows are zeroed below.
        order = (
            self.tree_ranks[answers.rated]
            .argsort()
            .take(np.arange(block_count * block_size), mode="clip")
        )
        rated = answers.rated[order]
        embedding_sums = np.ones((1, rating_count), np.float32) @ self.implicit_embeddings.take(
            answers.rated, axis=0
        )
        user_features = compute_history_features(embedding_sums, np.array([rating_count]))[0]
        mean_features = self._arrays["mean_features"]
        user_weight = rating_count**2 / (rating_count**2 + HISTORY_SHRINKAGE**2)
        prior_mean = (mean_features + user_weight * (user_features - mean_features)) @ self._arrays[
            "weights"
        ]
        item_factors = self.item_factors.take(rated, axis=0)
        blocks = rated.reshape(block_count, block_size)
        residuals = (
            answers.stars[order] - self.item_means[rated] - item_factors @ prior_mean
        ).astype(np.float32)
        kernels = self.compute_kernel(blocks, blocks)
        kernels.reshape(block_count, -1)[:, :: block_size + 1] += self._arrays["noise_variances"][
            blocks
        ]
        residuals[rating_count:] = item_factors[rating_count:] = kernels.reshape(
            len(rated), block_size
        )[rating_count:] = 0

        def apply_covariance(vector: Floats) -> Floats:
            """Return the product of the ratings' covariance matrix and `vector`."""
            kernel_term = (kernels @ vector.reshape(block_count, block_size, 1)).ravel()
            product: Floats = item_factors.dot(vector.dot(item_factors)) + kernel_term
            return product

        dual_coefficients = _solve_conjugate_gradient(apply_covariance, residuals)
        return UserRatingModel(
            self,
            prior_mean + dual_coefficients @ item_factors,
            blocks,
            dual_coefficients.reshape(block_count, block_size),
        )

    def compute_kernel(self, indices_a: Ints, indices_b: Ints) -> Floats:
        """Return the covariance of a user's local residuals, as [`indices_a`, `indices_b`].

        Both arguments may have a leading dimension of blocks.
        """
        embeddings = self._arrays["kernel_embeddings"]
        covariances: Floats = (
            KERNEL_DECAY
            * embeddings.take(indices_a, axis=0)
            @ embeddings.take(indices_b, axis=0).mT
        )
        covariances += log(WIDE_KERNEL_VARIANCE) - KERNEL_DECAY
        narrow_kernel = np.square(np.exp(covariances, out=covariances))
        narrow_kernel *= narrow_kernel
        narrow_kernel *= NARROW_KERNEL_VARIANCE / WIDE_KERNEL_VARIANCE**4
        covariances += narrow_kernel
        for variance, groups_a, groups_b in self._group_kernels:
            is_same_group = groups_a[indices_a][..., None] == groups_b[indices_b][..., None, :]
            covariances.ravel()[is_same_group.ravel().nonzero()] += variance
        return covariances


def _compute_block_shape(rating_count: int) -> tuple[int, int]:
    """Return the number and size of the kernel blocks for `rating_count` ratings."""
    block_count = 1 + min(
        int((rating_count / MAX_EXACT_RATINGS) ** 1.8), rating_count // MIN_BLOCK_SIZE
    )
    block_size = ceil(rating_count / block_count)
    return ceil(rating_count / block_size) if rating_count else 1, block_size


def _solve_conjugate_gradient(matvec: Callable[[Floats], Floats], target: Floats) -> Floats:
    """Solve `matvec(x) = target` by conjugate gradient. Importing SciPy's would slow startup."""
    solution, residual, direction = np.zeros_like(target), target.copy(), target.copy()
    squared_norm = residual.dot(residual)
    threshold = TOLERANCE**2 * squared_norm
    while squared_norm > threshold:
        product = matvec(direction)
        step_size = squared_norm / direction.dot(product)
        solution += step_size * direction
        residual -= step_size * product
        previous_squared_norm, squared_norm = squared_norm, residual.dot(residual)
        direction = residual + squared_norm / previous_squared_norm * direction
    return solution
