"""A train/test split of a shelf, in the input formats of Docent and the peer libraries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.curator import Curator
from docentbot.engine.domain.items import Rating
from docentbot.engine.evaluation.experiment import AnswerSets, Experiment
from docentbot.engine.evaluation.split import TestUser, build_training_shelf, sample_test_users

PEER_QUESTION_COUNT = 40


@dataclass(frozen=True, eq=False)
class BenchmarkSplit:
    """A curator trained without `test_users`, and the same ratings as data frames.

    In the data frames, `item_id` is the item's catalog index.
    """

    curator: Curator
    test_users: Sequence[TestUser]

    @cached_property
    def experiment(self) -> Experiment:
        return Experiment(self.curator, self.test_users)

    @cached_property
    def training_ratings(self) -> pd.DataFrame:
        rating_matrix = self.curator.shelf.rating_matrix
        rater_indices = np.repeat(
            np.arange(len(rating_matrix)), np.diff(rating_matrix.rater_offsets)
        )
        stars = rating_matrix.half_stars / 2
        return pd.DataFrame(
            {"user_id": rater_indices, "item_id": rating_matrix.items, "rating": stars}
        )

    @cached_property
    def observed_ratings(self) -> pd.DataFrame:
        """The training ratings plus the test users' known ratings, for peers without fold-in."""
        return pd.concat(
            [self.training_ratings, self._to_frame(self.experiment.histories)], ignore_index=True
        )

    @cached_property
    def held_out_ratings(self) -> pd.DataFrame:
        return self._to_frame(
            [[Rating(*pair) for pair in user.hidden.items()] for user in self.test_users]
        )

    @cached_property
    def popular_item_answers(self) -> AnswerSets:
        """Each test user's known ratings of the most-rated items; no peer selects questions."""
        popular_indices = np.argsort(
            -self.curator.shelf.rating_matrix.rating_counts, kind="stable"
        )[:PEER_QUESTION_COUNT]
        popular_ids = {self.curator.catalog.ids[index] for index in popular_indices}
        return [
            [rating for rating in history if rating.item_id in popular_ids]
            for history in self.experiment.histories
        ]

    def _to_frame(self, user_ratings: AnswerSets) -> pd.DataFrame:
        """Return `user_ratings` as a data frame, numbering users after the training raters."""
        first_user_id = len(self.curator.shelf.rating_matrix)
        get_index = self.curator.catalog.get_index
        rows = [
            (user_id, get_index(rating.item_id), rating.stars)
            for user_id, ratings in enumerate(user_ratings, first_user_id)
            for rating in ratings
        ]
        return pd.DataFrame(rows, columns=["user_id", "item_id", "rating"])


@contextmanager
def create_split(shelf: Shelf, seed: int) -> Iterator[BenchmarkSplit]:
    """Yield a split of `shelf` with test users sampled by `seed`, in a temporary directory."""
    test_users = sample_test_users(shelf, seed)
    with TemporaryDirectory() as temp_directory:
        yield BenchmarkSplit(
            Curator(build_training_shelf(shelf, test_users, Path(temp_directory) / "shelf")),
            test_users,
        )
