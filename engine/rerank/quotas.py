"""Quotas that reserve slots for genres, series continuations and followed users."""

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints
from docentbot.engine.ranking.context import RankingContext
from docentbot.engine.ranking.genre_slots import allocate_genre_slots
from docentbot.engine.ranking.user_model import MIN_ACTIVE_USER_RATINGS
from docentbot.engine.rerank.diversity import Quota

# A long history ranks well without quotas, so a genre slot requires a score within this gap of the
# last item in the unconstrained top k.
MAX_QUOTA_SCORE_GAP = 0.3
# Variety above this value is the share of slots reserved outside the user's main genre.
EXPLORATION_THRESHOLD = 0.3
MIN_SIZE_FOR_NEXT_BOOK = 3


def build_user_quotas(
    context: RankingContext, indices: Ints, scores: Floats, count: int
) -> list[Quota]:
    """Return the genre, exploration and next-book quotas for `count` slots among `indices`."""
    user, catalog = context.user, context.user.models.catalog
    if fewer_genres := user.profile.fewer_genres:
        return [Quota(~user.models.create_genre_mask(fewer_genres)[indices], count - count // 3)]
    max_gap = MAX_QUOTA_SCORE_GAP if len(user.answers.rated) >= MIN_ACTIVE_USER_RATINGS else np.inf
    is_competitive = scores >= np.sort(scores)[-count:][0] - max_gap
    quotas = _build_exploration_quotas(context, indices, count) + _build_next_book_quotas(
        context, indices, count
    )
    slot_counts = allocate_genre_slots(context, count - sum(quota.slot_count for quota in quotas))
    return quotas + [
        Quota(
            catalog.genres[indices, genre] & is_competitive,
            int(slot_counts[genre]),
            catalog.genre_names[genre],
        )
        for genre in np.flatnonzero(slot_counts).tolist()
    ]


def _build_next_book_quotas(context: RankingContext, indices: Ints, count: int) -> list[Quota]:
    """Reserve a slot among `indices` for the next book of a liked series, if there is one.

    By preference score, the next book of a little-read series would lose to any bestseller.
    """
    if context.user.models.shelf.medium != "book" or count < MIN_SIZE_FOR_NEXT_BOOK:
        return []
    is_next_installment = np.isin(indices, list(context.user.next_installments))
    return [Quota(is_next_installment, 1)] if is_next_installment.any() else []


def _build_exploration_quotas(context: RankingContext, indices: Ints, count: int) -> list[Quota]:
    """Reserve some of `count` slots outside the user's main genre, if variety is high.

    MMR alone cannot diversify the list of a user who is focused on one genre.
    """
    genre_focus = context.user.genre_focus
    slot_count = round(count * (context.variety - EXPLORATION_THRESHOLD))
    if slot_count <= 0 or not genre_focus.any():
        return []
    return [Quota(~context.user.models.catalog.genres[indices, genre_focus.argmax()], slot_count)]


def build_follow_quotas(context: RankingContext, indices: Ints, count: int) -> list[Quota]:
    """Reserve a slot for each recently followed user, for an item that only they liked."""
    pool = context.follow_pool
    has_single_like = pool.like_counts[indices] == 1
    recently_followed = pool.followed_users[::-1][: count // 2]
    return [
        Quota(has_single_like & np.isin(indices, followed_user.liked_indices), 1)
        for followed_user in recently_followed
    ]
