"""Group recommendation: the least satisfied member's rating, compared with mean aggregation."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from rich.table import Table

from benchmarks.claims.context import EvaluationContext, create_table, format_estimate
from docentbot.engine.domain.item_filter import ItemFilter
from docentbot.engine.domain.items import Rating
from docentbot.engine.evaluation.metrics import estimate_mean
from docentbot.engine.pipeline.group import GroupMember
from docentbot.engine.ranking.user_context import DISLIKED_STARS

GROUP_COUNT = 600
GROUP_SIZE = 4
MIN_CANDIDATES, MAX_CANDIDATES = 6, 15
MEAN_STRATEGY = "Mean of predicted stars"


def measure_group_picks(context: EvaluationContext) -> Iterator[Table]:
    """Yield a table comparing aggregation strategies.

    Each group selects one of several items that all members rated, with those ratings held out.
    """
    stars_by_strategy = defaultdict(list)
    for members, candidate_ids, actual_stars in _sample_groups(context):
        predicted_stars = np.array(
            [context.curator.predict(member.answers, candidate_ids) for member in members]
        )
        picks = context.curator.recommend_for_group(
            members, 1, item_filter=ItemFilter(among=frozenset(candidate_ids))
        )
        if not picks:
            continue
        selected_columns = {
            "Any of them": 0,
            MEAN_STRATEGY: predicted_stars.mean(axis=0).argmax(),
            "Least of predicted stars": predicted_stars.min(axis=0).argmax(),
            "Docent": candidate_ids.index(picks[0].item.id),
        }
        for strategy, column in selected_columns.items():
            stars_by_strategy[strategy].append(actual_stars[:, column])
    table = create_table(
        f"Movie night, {len(stars_by_strategy[MEAN_STRATEGY])} groups of {GROUP_SIZE}",
        *("Chosen by", "Least satisfied", "Over averaging", "Mean stars", "Someone disliked it"),
    )
    for strategy, stars in stars_by_strategy.items():
        if stars:
            min_stars = np.min(stars, axis=1)
            gain = estimate_mean(
                (min_stars - np.min(stars_by_strategy[MEAN_STRATEGY], axis=1)).tolist()
            )
            dislike_rate = np.mean(min_stars <= DISLIKED_STARS)
            table.add_row(
                strategy,
                f"{min_stars.mean():.3f}",
                format_estimate(gain),
                f"{np.mean(stars):.3f}",
                f"{dislike_rate:.1%}",
            )
    yield table


def _sample_groups(
    context: EvaluationContext,
) -> Iterator[tuple[list[GroupMember], list[str], np.ndarray]]:
    """Yield up to `GROUP_COUNT` tuples of members, candidate ids and their held-out ratings."""
    catalog, rng = context.curator.catalog, np.random.default_rng(context.seed)
    standalone_ids = {catalog.ids[index] for index in np.flatnonzero(catalog.standalone)}
    user_ratings = [
        {rating.item_id: rating.stars for rating in test_user.known} | test_user.hidden
        for test_user in context.test_users
    ]
    group_count = 0
    for _ in range(100 * GROUP_COUNT):
        group = [
            user_ratings[index]
            for index in rng.choice(len(user_ratings), GROUP_SIZE, replace=False)
        ]
        common_ids = sorted(set(group[0]).intersection(*group[1:]) & standalone_ids)
        if len(common_ids) < MIN_CANDIDATES:
            continue
        candidate_ids = rng.permutation(common_ids)[:MAX_CANDIDATES].tolist()
        members = [
            GroupMember(
                str(member_index),
                [
                    Rating(item_id, stars)
                    for item_id, stars in ratings.items()
                    if item_id not in candidate_ids
                ],
            )
            for member_index, ratings in enumerate(group)
        ]
        yield (
            members,
            candidate_ids,
            np.array([[ratings[item_id] for item_id in candidate_ids] for ratings in group]),
        )
        if (group_count := group_count + 1) == GROUP_COUNT:
            return
