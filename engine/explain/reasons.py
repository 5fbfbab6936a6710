"""Collects the reasons for ranked items and builds their picks."""

from collections.abc import Iterator, Sequence

from docentbot.engine.domain.arrays import Floats, Ints
from docentbot.engine.ranking.picks import Pick, Reason
from docentbot.engine.ranking.scorers.base import Scorer
from docentbot.engine.ranking.user_context import UserContext

MIN_REASON_LIFT = 1.5
MIN_REASON_RATING_COUNT = 5
MIN_REASON_LIKE_SHARE = 0.6
SIMILAR_USERS_REASON = Reason("alike")
ANCHORED_REASON_KINDS = ("next_in_series", "creator", "liked")


def collect_reasons(scorers: Sequence[Scorer], indices: Ints) -> list[list[Reason]]:
    """Return, for each of `indices`, the reasons from the `scorers` with a nonzero weight."""
    reasons_by_index: dict[int, list[Reason]] = {index: [] for index in indices.tolist()}
    for scorer in scorers:
        if scorer.weight and reasons_by_index:
            for index, reason in scorer.iter_reasons(indices):
                reasons_by_index[index].append(reason)
    return [_deduplicate_reasons(reasons) for reasons in reasons_by_index.values()]


def _deduplicate_reasons(reasons: list[Reason]) -> list[Reason]:
    """Return `reasons` with one anchored reason per anchor: that of the most specific kind."""
    anchored_reasons = sorted(
        (reason for reason in reasons if reason.kind in ANCHORED_REASON_KINDS),
        key=lambda reason: ANCHORED_REASON_KINDS.index(reason.kind),
    )
    reason_by_anchor = {reason.anchors[0]: reason for reason in reversed(anchored_reasons)}
    return [
        reason
        for reason in reasons
        if reason.kind not in ANCHORED_REASON_KINDS or reason is reason_by_anchor[reason.anchors[0]]
    ]


def build_picks(
    user: UserContext, indices: Ints, scores: Floats, reasons: Sequence[Sequence[Reason]]
) -> list[Pick]:
    """Return a pick for each of `indices`, with its `reasons` followed by generic ones."""
    items = map(user.models.catalog.get_item, indices.tolist())
    generic_reasons = iter_generic_reasons(user, indices)
    columns = (
        items,
        user.predict_stars_or_none(indices),
        scores.tolist(),
        reasons,
        generic_reasons,
    )
    return [
        Pick(item, stars, score, (*item_reasons, *item_generic_reasons))
        for item, stars, score, item_reasons, item_generic_reasons in zip(*columns, strict=True)
    ]


def iter_generic_reasons(user: UserContext, indices: Ints) -> Iterator[tuple[Reason, ...]]:
    """Yield reasons for each of `indices`: its ratings if they favor it, or else its tags."""
    rating_matrix = user.models.rating_matrix
    high_lift_mask = (user.preference.compute_lifts(indices) >= MIN_REASON_LIFT) & (
        len(user.answers.liked) > 1
    )
    columns = (
        indices,
        rating_matrix.rating_counts[indices],
        rating_matrix.like_counts[indices],
        high_lift_mask,
    )
    for index, rating_count, like_count, has_high_lift in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        has_enough_ratings = rating_count >= MIN_REASON_RATING_COUNT
        if has_enough_ratings and like_count >= MIN_REASON_LIKE_SHARE * rating_count:
            reason = Reason("community", count=rating_count, share=like_count / rating_count)
        else:
            reason = Reason("catalogue", terms=user.models.catalog.get_item(index).tags[:3])
        yield (SIMILAR_USERS_REASON, reason) if has_high_lift and has_enough_ratings else (reason,)
