"""A multivariate Gaussian over answers about popular items, including "haven't seen".

Each question item has two variables: a seen indicator and a centered rating. They are jointly
Gaussian with the like indicators of the core items (the most rated ones), so conditioning on a
user's answers is one small linear solve.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docentbot.engine.domain.arrays import Floats, Ints
from docentbot.engine.models.answers import Answers
from docentbot.engine.models.content.model import NEUTRAL_STARS

# The solve is cubic, and further answers add little. Those on the most popular items are kept.
MAX_ANSWERS = 64
# The assumed share of seen items that a user reports. Observations are divided by it.
RECALL_RATE = 0.7


def scale_ratings(stars: Floats) -> Floats:
    """Return `stars` centered on `NEUTRAL_STARS`, halved and clipped to ±0.75."""
    return np.asarray(np.minimum(np.maximum(stars - NEUTRAL_STARS, -1.5), 1.5) / 2)


class GaussianModel:
    """The prior means and covariances, with items indexed by popularity rank.

    Variable `rank` is an item's seen indicator, and `question_count + rank` its scaled rating.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.popularity_order: Ints = arrays["popularity_order"]
        self.popularity_ranks: Ints = arrays["popularity_ranks"]
        self.means: Floats = arrays["answer_means"]
        self.covariances: Floats = arrays["answer_covariances"]
        self.like_means: Floats = arrays["like_means"]
        self.like_covariances: Floats = arrays["like_covariances"]
        """The [variables, core items] covariances of the answers with the like indicators."""
        self.question_count = len(self.means) // 2


class Posterior:
    """The Gaussian model conditioned on one user's answers."""

    def __init__(self, gaussian: GaussianModel, answers: Answers) -> None:
        self._gaussian = gaussian
        ranks = gaussian.popularity_ranks[
            np.concatenate([answers.rated, answers.unrated, answers.unseen])
        ]
        answer_indices = np.argsort(ranks)[:MAX_ANSWERS]
        answer_indices = answer_indices[ranks[answer_indices] < gaussian.question_count]
        rating_indices = answer_indices[answer_indices < len(answers.rated)]
        is_seen = answer_indices < len(ranks) - len(answers.unseen)
        self._answer_indices = np.concatenate([answer_indices, rating_indices])
        self._unseen_rows = np.flatnonzero(~is_seen)
        self._rated_count = len(answers.rated)

        self.observed_variables = np.concatenate(
            [ranks[answer_indices], gaussian.question_count + ranks[rating_indices]]
        )
        observations = (
            np.concatenate([is_seen, scale_ratings(answers.stars[rating_indices])]) / RECALL_RATE
        )
        observed_covariance = gaussian.covariances.take(
            self.observed_variables[:, None] * len(gaussian.means) + self.observed_variables
        )
        self.precision: Floats = np.linalg.inv(observed_covariance)
        self.dual_coefficients = (
            self.precision @ (observations - gaussian.means[self.observed_variables])
        ).astype(np.float32)

    def compute_mean_shifts(self) -> Floats:
        """Return the posterior minus the prior mean of each core item's like indicator.

        A "haven't seen" answer is evidence about the other items only, and is left out for its own.
        """
        covariances = self._gaussian.like_covariances.take(self.observed_variables, axis=0)
        unseen_rows = self._unseen_rows
        shifts: Floats = self.dual_coefficients @ covariances
        if len(ranks := self.observed_variables[unseen_rows]):
            coefficients = np.vecdot(self.precision[unseen_rows], covariances[:, ranks].T)
            shifts[ranks] -= (
                coefficients
                * self.dual_coefficients[unseen_rows]
                / self.precision[unseen_rows, unseen_rows]
            )
        return shifts

    def compute_contributions(self, ranks: Ints) -> Floats:
        """Return each rating's term in the mean shifts of core items, as [`ranks`, ratings]."""
        coefficients = np.tile(self.dual_coefficients, (len(ranks), 1))
        rows, unseen_rows = np.nonzero(ranks[:, None] == self.observed_variables[self._unseen_rows])
        unseen_rows = self._unseen_rows[unseen_rows]
        coefficients[rows] -= (
            self.precision[unseen_rows]
            * (self.dual_coefficients[unseen_rows] / self.precision[unseen_rows, unseen_rows])[
                :, None
            ]
        )
        terms = (
            coefficients * self._gaussian.like_covariances[np.ix_(self.observed_variables, ranks)].T
        )
        contributions: Floats = terms @ np.equal.outer(
            self._answer_indices, np.arange(self._rated_count)
        )
        return contributions
