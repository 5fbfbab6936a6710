"""The evaluation context and the table helpers shared by all claims."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rich.table import Table

from docentbot.engine.curator import Curator
from docentbot.engine.evaluation.experiment import AnswerSets, Experiment
from docentbot.engine.evaluation.metrics import Estimate
from docentbot.engine.evaluation.split import TestUser
from docentbot.engine.ranking.picks import Pick

QUESTION_COUNT = 15

Rankings = list[list[str]]


@dataclass(frozen=True)
class EvaluationContext:
    """The held-out `test_users` and a `curator` whose shelf was built without them."""

    curator: Curator
    test_users: Sequence[TestUser]
    seed: int

    @cached_property
    def experiment(self) -> Experiment:
        return Experiment(self.curator, self.test_users)

    @cached_property
    def interview_answers(self) -> AnswerSets:
        return self.experiment.simulate_interviews(QUESTION_COUNT)

    def compute_diversities(self, rankings: Rankings) -> list[float]:
        """Return the intra-list diversity of each of `rankings`."""
        return [self.curator.compute_diversity(ranked_ids) for ranked_ids in rankings]

    def compute_novelties(self, rankings: Rankings) -> list[float]:
        """Return each ranking's mean self-information; one more bit means half as many raters."""
        rating_matrix, catalog = self.curator.shelf.rating_matrix, self.curator.catalog
        bits = -np.log2((rating_matrix.rating_counts + 1) / (len(rating_matrix) + 1))
        return [float(bits[catalog.get_indices(ranked_ids)].mean()) for ranked_ids in rankings]


def get_item_ids(picks: Sequence[Pick]) -> list[str]:
    """Return the item ids of `picks`, in order."""
    return [pick.item.id for pick in picks]


def count_distinct_items(rankings: Rankings) -> int:
    """Return the number of distinct items in `rankings`."""
    return len(set().union(*rankings))


def create_table(title: str, *columns: str) -> Table:
    """Return an empty borderless table with `title` and the headings `columns`."""
    return Table(*columns, title=title, title_justify="left", box=None)


def format_estimate(estimate: Estimate, digits: int = 3) -> str:
    """Return `estimate` as "value ± margin" with `digits` decimal places."""
    return f"{estimate.value:.{digits}f} ± {estimate.margin:.{digits}f}"
