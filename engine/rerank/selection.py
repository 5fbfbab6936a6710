"""Selects a short, diverse list from scored candidates."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints, Mask
from docentbot.engine.domain.item_filter import NO_FILTER
from docentbot.engine.domain.items import LIKED_STARS
from docentbot.engine.ranking.context import RankingContext
from docentbot.engine.ranking.normalization import select_top_allowed
from docentbot.engine.ranking.registry import ModelRegistry
from docentbot.engine.ranking.request_ranker import is_search_request
from docentbot.engine.ranking.scoring import ScoreTable
from docentbot.engine.ranking.user_context import MIN_ACCEPTABLE_STARS, UserContext
from docentbot.engine.ranking.user_model import MIN_ACTIVE_USER_RATINGS
from docentbot.engine.rerank.diversity import (
    Quota,
    SelectedCandidate,
    compute_genre_similarity,
    rerank_mmr,
)
from docentbot.engine.rerank.quotas import build_follow_quotas, build_user_quotas
from docentbot.engine.rerank.rules import mask_companion_books, mask_unfamiliar_scripts

SHORTLIST_SIZE = 50
# The difference in score that MMR treats as the whole range of relevance.
SCORE_RANGE = 3.0
# The best answers to one description resemble each other.
SEARCH_VARIETY_SCALE = 0.4
# Following someone replaces at least this share of a list.
MIN_FOLLOW_REPLACEMENT_SHARE = 3 / 7


def select_candidates(
    context: RankingContext, score_table: ScoreTable, count: int
) -> list[SelectedCandidate]:
    """Return up to `count` rows of `score_table`, in display order."""
    user, indices = context.user, score_table.indices
    variety = context.variety
    if is_search_request(context.item_filter):
        variety *= SEARCH_VARIETY_SCALE
    rerank = partial(rerank_candidates, [user], indices, variety=variety, count=count)
    if context.item_filter != NO_FILTER:
        # An explicit request takes precedence over followed users and quotas.
        is_companion = mask_companion_books(user.models, context.item_filter.people, indices)
        return rerank(score_table.sum_scores(), is_companion.astype(np.intp), limit_creators=False)

    scores = score_table.sum_scores(excluded_signals=["followed"])
    is_unacceptable = user.predict_stars(indices) < MIN_ACCEPTABLE_STARS
    tiers = 2 * (is_unacceptable | _mask_excess_sequels(user, indices, scores, count)).astype(
        np.intp
    )
    baseline_selection = rerank(
        scores, tiers, quotas=build_user_quotas(context, indices, scores, count)
    )
    is_in_pool = context.follow_pool.like_counts[indices] > 0
    if not is_in_pool.any():
        return baseline_selection

    # Followed users' likes rank first, and the overlap with the baseline list is limited.
    scores, follow_quotas = score_table.sum_scores(), build_follow_quotas(context, indices, count)
    user_quotas = build_user_quotas(context, indices, scores, count - len(follow_quotas))
    has_priority = is_in_pool.copy()
    if len(user.answers.rated) < MIN_ACTIVE_USER_RATINGS:
        # A genre-focused user keeps some of that genre, even if no followed user liked any.
        for quota in user_quotas:
            shortfall = min(quota.slot_count, count // 2) - int((quota.members & is_in_pool).sum())
            has_priority[
                select_top_allowed(scores, quota.members & ~is_in_pool & (tiers == 0), shortfall)
            ] = True
    tiers += ~has_priority
    baseline_rows = sorted(
        (candidate.row for candidate in baseline_selection),
        key=lambda row: (tiers[row], -scores[row]),
    )
    tiers[baseline_rows[count - ceil(count * MIN_FOLLOW_REPLACEMENT_SHARE) :]] = tiers.max() + 1
    return rerank(scores, tiers, quotas=[*follow_quotas, *user_quotas])


def _mask_excess_sequels(user: UserContext, indices: Ints, scores: Floats, count: int) -> Mask:
    """Return a mask over `indices` of the items from series that `user` has started.

    The few with the best `scores` and a high enough predicted rating are not masked.
    """
    series, stars = user.models.catalog.series, user.answers.stars
    mask = (series[indices] >= 0) & np.isin(
        series[indices], series[user.seen_indices], kind="table"
    )
    if not mask.any():
        return np.asarray(mask)
    min_stars = np.minimum(stars.mean(), LIKED_STARS) if len(stars) else 0
    acceptable_rows = select_top_allowed(
        scores, mask & (user.predict_stars(indices) >= min_stars), len(scores)
    )
    mask[_deduplicate_series(user.models, indices, acceptable_rows)[: max(count // 3, 2)]] = False
    return np.asarray(mask)


def rerank_candidates(
    users: Sequence[UserContext],
    indices: Ints,
    scores: Floats,
    tiers: Ints,
    variety: float,
    count: int,
    quotas: Sequence[Quota] = (),
    limit_creators: bool = True,
) -> list[SelectedCandidate]:
    """Shortlist the top `indices` overall and for each of `quotas`, then select `count` by MMR."""
    models = users[0].models
    rows = _deduplicate_series(models, indices, np.lexsort((-scores, tiers)))
    is_shortlisted = np.arange(len(rows)) < max(SHORTLIST_SIZE, 2 * count)
    for quota in quotas:
        is_shortlisted[np.flatnonzero(quota.members[rows])[: 3 * quota.slot_count]] = True
    rows = rows[is_shortlisted]
    shortlist = indices[rows]
    items = [models.catalog.get_item(index) for index in shortlist.tolist()]
    creators = [item.creators[:1] for item in items] if limit_creators else []
    tiers = 2 * tiers[rows] + mask_unfamiliar_scripts(items, users)
    similarity = (
        compute_genre_similarity(models, shortlist)
        + models.content.compute_similarity(shortlist, shortlist)
    ) / 2
    quotas = [replace(quota, members=quota.members[rows]) for quota in quotas]
    relevance = scores[rows] / SCORE_RANGE
    selection = rerank_mmr(relevance, similarity, variety, count, tiers, quotas, creators)
    return [replace(candidate, row=int(rows[candidate.row])) for candidate in selection]


def _deduplicate_series(models: ModelRegistry, indices: Ints, rows: Ints) -> Ints:
    """Return the first of `rows` for each series, and for each work with several editions."""
    series, works = (
        column[indices[rows]] for column in (models.catalog.series, models.catalog.work_indices)
    )
    group_keys = np.where(series >= 0, -1 - series, works)
    return rows[np.sort(np.unique(group_keys, return_index=True)[1])]
