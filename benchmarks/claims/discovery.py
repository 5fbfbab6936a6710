"""QBook's coverage, novelty and serendipity metrics."""

from collections.abc import Iterator, Set
from math import nan

from rich.table import Table

from benchmarks.claims.context import (
    QUESTION_COUNT,
    EvaluationContext,
    create_table,
    format_estimate,
    get_item_ids,
)
from docentbot.engine.domain.arrays import select_top_k
from docentbot.engine.domain.items import LIKED_STARS
from docentbot.engine.evaluation.metrics import estimate_mean

LIST_LENGTH = 7


def compute_coverage(
    known_ids: Set[str], relevant_ids: Set[str], recommended_ids: Set[str]
) -> float:
    """Return |K ∩ R ∩ A| / |K ∩ R|, which is the recall of the known relevant items.

    K is `known_ids`, R is `relevant_ids` and A is `recommended_ids`.
    """
    return _compute_fraction(known_ids & relevant_ids & recommended_ids, known_ids & relevant_ids)


def compute_novelty(
    known_ids: Set[str], relevant_ids: Set[str], recommended_ids: Set[str]
) -> float:
    """Return |(R ∩ A) − K| / |R ∩ A|, with K, R and A as in `compute_coverage`."""
    return _compute_fraction(
        (relevant_ids & recommended_ids) - known_ids, relevant_ids & recommended_ids
    )


def compute_serendipity(
    baseline_ids: Set[str], relevant_ids: Set[str], recommended_ids: Set[str]
) -> float:
    """Return the precision of the `recommended_ids` outside a primitive model's `baseline_ids`."""
    return _compute_fraction(
        (recommended_ids - baseline_ids) & relevant_ids, recommended_ids - baseline_ids
    )


def measure_discovery(context: EvaluationContext) -> Iterator[Table]:
    """Yield a table of the three metrics for uncurated and default picks.

    Only answered items are excluded: with all of K excluded, coverage is 0 and novelty is 1.
    """
    curator = context.curator
    like_counts = curator.shelf.rating_matrix.like_counts.astype(float)
    most_liked_ids = [
        curator.catalog.ids[index]
        for index in select_top_k(like_counts, QUESTION_COUNT + LIST_LENGTH)
    ]
    table = create_table(
        f"Seven picks after {QUESTION_COUNT} questions",
        "",
        "Coverage",
        "Novelty",
        "Serendipity",
        "Unexpected",
    )
    for name, variety in (("Uncurated", 0), ("Default", None)):
        metric_rows = []
        for test_user, answers in zip(context.test_users, context.interview_answers, strict=True):
            rated_ids = {answer.item_id for answer in answers if answer.stars}
            baseline_ids = set(
                [item_id for item_id in most_liked_ids if item_id not in rated_ids][:LIST_LENGTH]
            )
            recommended_ids = set(
                get_item_ids(curator.picks(answers, LIST_LENGTH, variety=variety))
            )
            liked_ids = {
                rating.item_id for rating in test_user.known if (rating.stars or 0) >= LIKED_STARS
            }
            known_ids, relevant_ids = test_user.known_ids, liked_ids | test_user.relevant_ids
            metric_rows.append(
                (
                    compute_coverage(known_ids, relevant_ids, recommended_ids),
                    compute_novelty(known_ids, relevant_ids, recommended_ids),
                    compute_serendipity(baseline_ids, relevant_ids, recommended_ids),
                    _compute_fraction(recommended_ids - baseline_ids, recommended_ids),
                )
            )
        table.add_row(
            name,
            *(format_estimate(estimate_mean(column)) for column in zip(*metric_rows, strict=True)),
        )
    yield table


def _compute_fraction(subset: Set[str], superset: Set[str]) -> float:
    """Return the size of `subset` divided by that of `superset`, or NaN if that is empty."""
    return len(subset) / len(superset) if superset else nan
