"""MovieTweeters' claim: the effect of following raters on novelty, diversity and accuracy."""

from collections.abc import Iterator

import numpy as np
from rich.table import Table

from benchmarks.claims.context import (
    QUESTION_COUNT,
    EvaluationContext,
    Rankings,
    count_distinct_items,
    create_table,
    format_estimate,
    get_item_ids,
)
from docentbot.engine.domain.profile import Profile, RankingMethod
from docentbot.engine.evaluation.metrics import LIST_LENGTH, estimate_mean

METHODS: tuple[RankingMethod, ...] = ("docent", "movietweeters")


def measure_following(context: EvaluationContext) -> Iterator[Table]:
    """Yield a table of metrics for each method and number of followed raters.

    Both methods receive the same answers, from Docent's interview, and no marked items.
    """
    table = create_table(
        f"Following the best matches after {QUESTION_COUNT} questions",
        *("Method", "Followed", "nDCG@10", "Diversity", "Novelty, bits", "Titles", "Replaced"),
    )
    for method in METHODS:
        baseline_rankings = _rank_with_follows(context, method, 0)
        for follow_count in (0, 1, 3):
            rankings = (
                _rank_with_follows(context, method, follow_count)
                if follow_count
                else baseline_rankings
            )
            replaced_counts = [
                len(set(ranking) - set(baseline))
                for ranking, baseline in zip(rankings, baseline_rankings, strict=True)
            ]
            table.add_row(
                method,
                str(follow_count),
                format_estimate(estimate_mean(context.experiment.compute_ndcgs(rankings))),
                format_estimate(estimate_mean(context.compute_diversities(rankings))),
                format_estimate(estimate_mean(context.compute_novelties(rankings)), 2),
                str(count_distinct_items(rankings)),
                f"{np.mean(replaced_counts):.1f}",
            )
    yield table


def _rank_with_follows(
    context: EvaluationContext, method: RankingMethod, follow_count: int
) -> Rankings:
    """Return each test user's ranking by `method` when following `follow_count` similar raters."""
    curator, rankings = context.curator, []
    for test_user, answers in zip(context.test_users, context.interview_answers, strict=True):
        matches = (
            curator.find_similar_raters(answers, follow_count, profile=Profile(method=method))
            if follow_count
            else []
        )
        profile = Profile(followed=tuple(match.id for match in matches), method=method)
        rankings.append(
            get_item_ids(curator.picks(answers, LIST_LENGTH, test_user.known_ids, profile=profile))
        )
    return rankings
