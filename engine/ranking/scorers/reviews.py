"""Scorers based on reviews: appeal elements and critics' sentiment."""

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints, select_top_k
from docentbot.engine.domain.facets import FACETS
from docentbot.engine.ranking.element_preferences import MIN_FACET_PREFERENCE
from docentbot.engine.ranking.picks import Reason
from docentbot.engine.ranking.scorers.base import IndexedReasons, Scorer
from docentbot.engine.reviews.facet_scoring import FACET_THRESHOLD
from docentbot.engine.reviews.index import SENTIMENT_SHRINKAGE

# QBook's Sim is high for almost any pair, since no weight is negative.
TYPICAL_ELEMENT_SIMILARITY = 0.75
# Below this score, facets shared with the user's favorites are treated as chance.
MIN_REASON_AGREEMENT = 0.25
MAX_REASON_TERMS = 3

MIN_POSITIVE_SENTIMENT = 0.15


class AppealElementScorer(Scorer):
    """Scores pace, tone and the other appeal elements against the user's preferences."""

    signal = "elements"
    weight = 0.4

    def score_items(self, indices: Ints) -> Floats:
        preferences = self.context.element_preferences
        agreement = preferences.compute_facet_agreement(indices).sum(axis=1)
        if preferences.source in ("settings", "reviews"):
            centered_similarity = np.nan_to_num(
                preferences.compute_element_similarity(indices) - TYPICAL_ELEMENT_SIMILARITY
            )
            return np.asarray(agreement + 2 * centered_similarity)
        return np.where(
            preferences.facet_preferences.any(),
            agreement * self.compute_cold_start_weights(indices),
            np.nan,
        )

    def iter_reasons(self, indices: Ints) -> IndexedReasons:
        preferences = self.context.element_preferences
        indices = indices[self.score_items(indices) >= MIN_REASON_AGREEMENT]
        if not len(indices):
            return
        contributions = preferences.compute_facet_agreement(indices)
        citable_facets = (self.models.review_index.facets[indices] >= FACET_THRESHOLD) & (
            preferences.facet_preferences > MIN_FACET_PREFERENCE
        )
        for index, row, is_citable in zip(
            indices.tolist(), contributions, citable_facets, strict=True
        ):
            if is_citable.any():
                facet_indices = select_top_k(np.where(is_citable, row, np.nan), MAX_REASON_TERMS)
                yield (
                    index,
                    Reason(
                        "facets", terms=tuple(FACETS[facet_index] for facet_index in facet_indices)
                    ),
                )


class CriticScorer(Scorer):
    """Scores by critics' sentiment: QBook's four sentiment scores."""

    signal = "critics"
    weight = 0.5

    def score_items(self, indices: Ints) -> Floats:
        return self.models.review_index.critic_scores[indices] * self.compute_cold_start_weights(
            indices
        )

    def iter_reasons(self, indices: Ints) -> IndexedReasons:
        review_counts = self.models.review_index.critic_counts
        for index in indices[self.score_items(indices) >= MIN_POSITIVE_SENTIMENT].tolist():
            if review_counts[index] > SENTIMENT_SHRINKAGE:
                yield index, Reason("critics", count=int(review_counts[index]))
