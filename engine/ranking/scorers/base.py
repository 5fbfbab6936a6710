"""The base class of the scorers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints, Mask
from docentbot.engine.ranking.context import RankingContext
from docentbot.engine.ranking.picks import Reason, Signal

IndexedReasons = Iterator[tuple[int, Reason]]
"""Pairs of an item's catalog index and a reason for that item."""

CANDIDATE_COUNT = 100
# The rating count at which an item's side information has half its weight.
COLD_START_RATING_COUNT = 5
# A cold item's predicted preference score already uses its facts, and counts as this many ratings.
PREDICTED_RATING_COUNT = 12


def compute_sparsity(rating_counts: Ints) -> Floats:
    """Return a weight from 0 to 1 that falls with each of `rating_counts`."""
    return COLD_START_RATING_COUNT / (COLD_START_RATING_COUNT + rating_counts)


class Scorer(ABC):
    """Computes one signal for one `RankingContext`.

    An item's score must not depend on the other items scored with it, so that the explanation
    of a single item shows the same values that ranked it in a list.
    """

    signal: ClassVar[Signal]
    weight: float
    """Scores are natural logarithms: 0.7 more doubles the probability of choice and like."""

    def __init__(self, context: RankingContext) -> None:
        self.context = context
        self.user = context.user
        self.models = context.user.models

    @property
    def is_applicable(self) -> bool:
        """False if the context has no input for this scorer; explanations then omit it."""
        return True

    def retrieve_candidates(self, allowed: Mask) -> Ints:
        """Return the indices of this signal's candidates among the mask `allowed`."""
        return np.empty(0, dtype=np.intp)

    @abstractmethod
    def score_items(self, indices: Ints) -> Floats:
        """Return unweighted scores for `indices`: positive is favorable, NaN means no data."""

    def iter_reasons(self, indices: Ints) -> IndexedReasons:
        """Yield the reasons that this signal's scores support for the items at `indices`."""
        return iter(())

    def compute_cold_start_weights(self, indices: Ints) -> Floats:
        """Return a weight from 0 to 1 for each of `indices` that falls with its rating count.

        It scales signals that add nothing for items with many ratings. The weight is 1 if this is
        the user's best-correlated signal.
        """
        if self.context.user_model and self.context.user_model.best_signal == self.signal:
            return np.ones(len(indices))
        rating_counts = self.models.rating_matrix.rating_counts[indices]
        is_predicted = indices >= self.models.catalog.trained_count
        return compute_sparsity(np.where(is_predicted, PREDICTED_RATING_COUNT, rating_counts))
