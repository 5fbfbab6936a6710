"""The fraction of picks that include a quotation from a review."""

from collections.abc import Iterator

import numpy as np
from rich.table import Table

from benchmarks.claims.context import QUESTION_COUNT, EvaluationContext, create_table, get_item_ids
from docentbot.engine.reviews.build import merge_review_statistics


def measure_quotations(context: EvaluationContext) -> Iterator[Table]:
    """Yield a table of quotation rates; the fraction of reviewed picks is their upper bound."""
    curator = context.curator
    review_counts = merge_review_statistics(curator.shelf).reviews
    table = create_table(
        "Picks that quote a review", "After", "Reviewed", "Quoted", "Critic", "Audience"
    )
    for title, user_answers in (
        (f"{QUESTION_COUNT} questions", context.interview_answers),
        ("Whole histories", context.experiment.histories),
    ):
        rows = []
        for test_user, answers in zip(context.test_users, user_answers, strict=True):
            for item_id in get_item_ids(curator.picks(answers, exclude=test_user.known_ids)):
                # The user affects which quotation is selected, but not whether one exists.
                explanation = curator.explain([], item_id)
                has_critic = explanation.critic is not None
                has_audience = explanation.audience is not None
                has_reviews = review_counts[curator.catalog.get_index(item_id)] > 0
                rows.append((has_reviews, has_critic or has_audience, has_critic, has_audience))
        table.add_row(title, *(f"{fraction:.1%}" for fraction in np.mean(rows, axis=0)))
    yield table
