"""The full explanation of one item: reasons, review highlights and signal contributions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from docentbot.engine.domain.item_filter import NO_FILTER
from docentbot.engine.explain.highlights import select_review_highlights
from docentbot.engine.explain.reasons import build_picks, collect_reasons
from docentbot.engine.ranking.context import RankingContext
from docentbot.engine.ranking.picks import (
    FACTUAL_REASON_KINDS,
    Explanation,
    Reason,
    Signal,
    SignalContribution,
)
from docentbot.engine.ranking.scorers.base import Scorer
from docentbot.engine.ranking.scorers.reviews import MIN_POSITIVE_SENTIMENT
from docentbot.engine.ranking.scoring import ScoreTable, score_candidates

MIN_REPORTED_PENALTY = 0.3


def explain_item(context: RankingContext, scorers: Sequence[Scorer], index: int) -> Explanation:
    """Return the explanation of the score that `scorers` give the item at `index`."""
    models, indices = context.user.models, np.array([index])
    score_table = score_candidates(scorers, indices)
    (pick,) = build_picks(
        context.user, indices, score_table.sum_scores(), collect_reasons(scorers, indices)
    )
    if limiting_signal := _find_limiting_signal(context, score_table):
        factual_reasons = (reason for reason in pick.reasons if reason.kind in FACTUAL_REASON_KINDS)
        pick = replace(
            pick, reasons=(Reason("held_back", terms=(limiting_signal,)), *factual_reasons)
        )

    rating_count = int(models.rating_matrix.rating_counts[index])
    return Explanation(
        **vars(select_review_highlights(context, index)),
        pick=pick,
        is_praised=bool(models.review_index.critic_scores[index] >= MIN_POSITIVE_SENTIMENT),
        contributions=_compute_contributions(scorers, score_table),
        rating_count=rating_count,
        mean_stars=float(models.rating_matrix.mean_stars[index]) if rating_count else None,
    )


def _find_limiting_signal(context: RankingContext, score_table: ScoreTable) -> Signal | None:
    """Return the most negative signal in `score_table`, if the item would not be picked.

    Return None for an item that was requested, or liked by a followed user.
    """
    penalties = {
        signal: values[0]
        for signal, values in score_table.contributions.items()
        if values[0] < -MIN_REPORTED_PENALTY
    }
    is_requested = (
        context.item_filter != NO_FILTER or context.follow_pool.like_counts[score_table.indices[0]]
    )
    if is_requested or not penalties or score_table.sum_scores()[0] > 0:
        return None
    return min(penalties, key=penalties.__getitem__)


def _compute_contributions(
    scorers: Sequence[Scorer], score_table: ScoreTable
) -> tuple[SignalContribution, ...]:
    """Return the signed share of the score for each of `scorers`, largest magnitude first."""
    weighted_scores = {
        signal: float(values[0])
        for signal, values in score_table.contributions.items()
        if not np.isnan(values[0])
    }
    total_magnitude = sum(map(abs, weighted_scores.values())) or 1.0
    contributions = [
        SignalContribution(
            scorer.signal,
            weighted_scores[scorer.signal] / total_magnitude
            if scorer.signal in weighted_scores
            else None,
            scorer.weight > 0,
        )
        for scorer in scorers
    ]
    return tuple(sorted(contributions, key=lambda contribution: -abs(contribution.effect or 0)))
