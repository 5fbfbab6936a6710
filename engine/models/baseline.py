"""MovieTweeters as published: seed items, item-based kNN and similar raters by genre cosine."""

from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy import sparse

from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.arrays import Floats, Ints, select_top_k
from docentbot.engine.domain.items import LIKED_STARS
from docentbot.engine.models.answers import Answers
from docentbot.engine.models.array_ops import locate_row_entries, normalize_rows
from docentbot.engine.models.similar_users import RaterIndex, RaterMatch

SEED_COUNT = 40
# Seeds come from this many most-rated items, since the formula favors obscure, divisive ones.
SEED_POOL_SIZE = 500
# The co-rater count at which a similarity is shrunk by half.
SHRINKAGE = 25
MAX_NEIGHBORS = 100
# Nothing is precomputed for the baseline, so a larger shelf is sampled down to this many ratings.
MAX_RATINGS = 2_000_000


class BaselineModel:
    """The MovieTweeters baseline, computed on demand from the rating matrix."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._rating_matrix = shelf.rating_matrix

    @cached_property
    def seed_items(self) -> Ints:
        """The items with the highest log10(rating count) × rating variance."""
        rating_counts = self._rating_matrix.rating_counts
        pool = select_top_k(np.where(rating_counts > 1, rating_counts, np.nan), SEED_POOL_SIZE)
        variances = np.array([self._rating_matrix.get_item_ratings(item)[1].var() for item in pool])
        return pool[select_top_k(np.log10(rating_counts[pool]) * variances, SEED_COUNT)]

    def predict_ratings(self, answers: Answers) -> Floats:
        """Return every item's stars, predicted from `answers` by shrunk adjusted cosine."""
        if not len(answers.rated) or not len(self._rating_matrix):
            return np.zeros(len(self._shelf.catalog))
        deviations, indicators = self._matrices
        neighbors = select_top_k(
            self._rating_matrix.rating_counts[answers.rated].astype(float), MAX_NEIGHBORS
        )
        neighbor_items, user_mean = answers.rated[neighbors], answers.stars.mean()
        co_rater_counts = (indicators[:, neighbor_items].T @ indicators).toarray()
        cosines = (deviations[:, neighbor_items].T @ deviations).toarray()
        weights = np.maximum(cosines, 0) * co_rater_counts / (co_rater_counts + SHRINKAGE)
        # The damping term keeps one weak neighbor from determining an item's score.
        predictions: Floats = user_mean + (answers.stars[neighbors] - user_mean) @ weights / (
            weights.sum(axis=0) + 0.1
        )
        return predictions

    def find_similar_raters(
        self, answers: Answers, marked: Ints, count: int, threshold: float = 0.0
    ) -> list[RaterMatch]:
        """Return up to `count` raters, ranked by the cosine of their liked items' genre counts.

        A rater must reach `threshold` and, unless `marked` is empty, have rated one of its items.
        """
        candidates, profiles = self._genre_profiles
        query_items = np.union1d(answers.liked, marked).astype(np.intp)
        genre_counts = self._shelf.catalog.genres[query_items].sum(0, dtype=np.float64)
        cosines = np.minimum(profiles @ normalize_rows(genre_counts), 1)
        is_eligible = (cosines >= threshold) & (cosines > 0)
        if len(marked):
            raters = [self._rating_matrix.get_item_ratings(item)[0] for item in marked]
            is_eligible &= np.isin(candidates, np.concatenate(raters))
        return [
            self._rater_index.describe_rater(answers, int(candidates[row]), float(cosines[row]))
            for row in select_top_k(np.where(is_eligible, cosines, np.nan), count)
        ]

    @cached_property
    def _rater_index(self) -> RaterIndex:
        return RaterIndex(self._shelf)

    def _sample_ratings(self, raters: Ints) -> tuple[Ints, Ints, Ints, Floats]:
        """Return a subsample of `raters`, and the row, item and stars of each of its ratings."""
        rating_matrix = self._rating_matrix
        raters = raters[:: 1 + np.diff(rating_matrix.rater_offsets)[raters].sum() // MAX_RATINGS]
        rows, offsets = locate_row_entries(rating_matrix.rater_offsets, raters)
        return raters, rows, rating_matrix.items[offsets], rating_matrix.half_stars[offsets] / 2

    @cached_property
    def _matrices(self) -> tuple[Any, Any]:
        """The mean-centered ratings with unit-norm item columns, and the rating indicators."""
        raters, rows, items, stars = self._sample_ratings(np.arange(len(self._rating_matrix)))
        stars = stars - np.bincount(rows, stars)[rows] / np.bincount(rows)[rows]
        stars /= np.sqrt(np.bincount(items, stars**2))[items] + 1e-9
        shape = (len(raters), len(self._shelf.catalog))
        deviations, indicators = (
            sparse.csr_array((values, (rows, items)), shape=shape).astype(np.float32)
            for values in (stars, np.ones_like(stars))
        )
        return deviations, indicators

    @cached_property
    def _genre_profiles(self) -> tuple[Ints, Floats]:
        """The sampled candidate raters, and the normalized genre counts of their liked items."""
        raters, rows, items, stars = self._sample_ratings(self._rater_index.candidates)
        genres, is_liked = self._shelf.catalog.genres, stars >= LIKED_STARS
        genre_counts = np.zeros((len(raters), genres.shape[1]))
        for genre, in_genre in enumerate(genres.T):
            genre_counts[:, genre] = np.bincount(rows, in_genre[items] & is_liked, len(raters))
        return raters, normalize_rows(genre_counts)
