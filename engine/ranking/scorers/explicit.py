"""Scorers for explicit preferences: popularity and reduced genres."""

from functools import cached_property

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints, Mask
from docentbot.engine.ranking.context import RankingContext
from docentbot.engine.ranking.normalization import (
    select_top_allowed,
    to_log_odds,
)
from docentbot.engine.ranking.request_ranker import is_search_request
from docentbot.engine.ranking.scorers.base import CANDIDATE_COUNT, Scorer

POPULARITY_WEIGHT = 0.9
SHORT_HEAD_PENALTY = 5.0
# On a shelf with no ratings, popularity is the only evidence of what users choose.
UNRATED_SHELF_OBSCURITY = -0.3


class PopularityScorer(Scorer):
    """Favors popular or long-tail items, according to the user's setting or request."""

    signal = "fame"

    def __init__(self, context: RankingContext) -> None:
        super().__init__(context)
        has_popularity_signal = len(self.models.rating_matrix) or is_search_request(
            context.item_filter
        )
        default_obscurity = self.user.profile.obscurity or (
            0 if has_popularity_signal else UNRATED_SHELF_OBSCURITY
        )
        self._obscurity = {"popular": -1.5, "gems": 0.0, None: default_obscurity}[
            context.item_filter.popularity
        ]
        self.weight = POPULARITY_WEIGHT * abs(self._obscurity)

    @property
    def is_applicable(self) -> bool:
        return self._obscurity != 0 and self.models.item_statistics.has_popularity

    def retrieve_candidates(self, allowed: Mask) -> Ints:
        item_statistics = self.models.item_statistics
        if self._obscurity < 0:
            return select_top_allowed(item_statistics.popularity, allowed, CANDIDATE_COUNT)
        return select_top_allowed(
            self.user.preference.calibrated_scores,
            allowed & ~item_statistics.is_popular,
            2 * CANDIDATE_COUNT,
        )

    def score_items(self, indices: Ints) -> Floats:
        item_statistics = self.models.item_statistics
        popularity = to_log_odds(
            item_statistics.popularity_rank[indices], len(item_statistics.popularity_rank)
        )
        if self._obscurity < 0:
            return popularity
        return np.asarray(
            -popularity.clip(min=0) - SHORT_HEAD_PENALTY * item_statistics.is_popular[indices]
        )


class GenrePenaltyScorer(Scorer):
    """Penalizes the genres in `Profile.fewer_genres`."""

    signal = "genres"
    weight = 2.5

    @property
    def is_applicable(self) -> bool:
        return bool(self.user.profile.fewer_genres)

    def retrieve_candidates(self, allowed: Mask) -> Ints:
        return select_top_allowed(
            self.user.preference.calibrated_scores, allowed & ~self._is_penalized, CANDIDATE_COUNT
        )

    def score_items(self, indices: Ints) -> Floats:
        return -self._is_penalized[indices].astype(float)

    @cached_property
    def _is_penalized(self) -> Mask:
        return self.models.create_genre_mask(self.user.profile.fewer_genres)
