"""Cross-domain recommendation: reduces cold start with preferences from another shelf."""

from functools import cached_property

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints, Mask
from docentbot.engine.domain.profile import CrossDomainProfile
from docentbot.engine.ranking.context import RankingContext
from docentbot.engine.ranking.moods import FACET_GENRE_RULES, get_item_terms
from docentbot.engine.ranking.normalization import select_top_allowed, standardize_bounded
from docentbot.engine.ranking.picks import Reason
from docentbot.engine.ranking.scorers.base import CANDIDATE_COUNT, IndexedReasons, Scorer

INITIAL_WEIGHT = 1.5
# The weight is halved when the user has this many ratings on this shelf.
DECAY_RATING_COUNT = 4
MIN_REASON_TERM_WEIGHT = 0.15
MAX_REASON_TERMS = 3


class CrossDomainScorer(Scorer):
    """Scores by the genres, tags and facets that the user likes on another shelf."""

    signal = "elsewhere"

    def __init__(self, context: RankingContext) -> None:
        super().__init__(context)
        self.weight = (
            INITIAL_WEIGHT
            * DECAY_RATING_COUNT
            / (DECAY_RATING_COUNT + len(self.user.answers.rated))
        )
        cross_domain = self.user.profile.cross_domain or CrossDomainProfile()
        self._favorites = cross_domain.favorites
        self._term_weights: dict[str, float] = {}
        for terms, group_weight in (
            (cross_domain.genres, 1.0),
            (cross_domain.tags, 0.5),
            (cross_domain.facets, 0.6),
        ):
            for name, term_weight in terms.items():
                self._term_weights.setdefault(name.lower(), group_weight * term_weight)

    @property
    def is_applicable(self) -> bool:
        return any(self._term_weights.values())

    def retrieve_candidates(self, allowed: Mask) -> Ints:
        log_probabilities = np.log(self.user.preference.calibrated_scores + 1e-12)
        return select_top_allowed(
            self.weight * self._affinity + log_probabilities, allowed, CANDIDATE_COUNT
        )

    def score_items(self, indices: Ints) -> Floats:
        return self._affinity[indices]

    def iter_reasons(self, indices: Ints) -> IndexedReasons:
        for index in indices[self._affinity[indices] > 0].tolist():
            item_terms = get_item_terms(self.models, index)
            liked_terms = [
                name
                for name in item_terms
                if self._term_weights.get(name, 0) >= MIN_REASON_TERM_WEIGHT
            ]
            liked_terms = [
                name
                for name in liked_terms
                if FACET_GENRE_RULES.get(name, (None,))[0] not in liked_terms
            ]
            liked_terms.sort(key=lambda name: -self._term_weights[name])
            shared_terms = {
                favorite: [term for term in liked_terms if term in favorite.terms]
                for favorite in self._favorites
            }
            nearest_favorite = max(
                shared_terms, key=lambda favorite: len(shared_terms[favorite]), default=None
            )
            if nearest_favorite and len(shared_terms[nearest_favorite]) > 1:
                terms = tuple(shared_terms[nearest_favorite][:MAX_REASON_TERMS])
                yield index, Reason("elsewhere", terms=terms, favorite=nearest_favorite)
            elif liked_terms:
                yield index, Reason("elsewhere", terms=tuple(liked_terms[:MAX_REASON_TERMS]))

    @cached_property
    def _affinity(self) -> Floats:
        return standardize_bounded(self.models.content.score_by_terms(self._term_weights))
