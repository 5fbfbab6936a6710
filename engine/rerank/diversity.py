"""MovieTweeters' maximal marginal relevance (MMR), with quotas, and intra-list diversity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints, Mask
from docentbot.engine.ranking.normalization import compute_cosines
from docentbot.engine.ranking.registry import ModelRegistry

# The similarity assigned to a capped creator's items; no relevance can offset it.
CREATOR_CAP_SIMILARITY = 100.0


@dataclass(frozen=True, eq=False)
class Quota:
    """Slots reserved for the candidates in the mask `members`, while any of them remains."""

    members: Mask
    slot_count: int
    genre: str | None = None


@dataclass(frozen=True)
class SelectedCandidate:
    """The row of a candidate that reranking selected."""

    row: int
    quota: Quota | None = None
    """Set only if this quota displaced a candidate with a higher MMR score."""


def rerank_mmr(
    relevance: Floats,
    similarity: Floats,
    variety: float,
    count: int,
    tiers: Ints,
    quotas: Sequence[Quota] = (),
    creators: Sequence[tuple[str, ...]] = (),
) -> list[SelectedCandidate]:
    """Select `count` rows greedily by λ·Rel − (1 − λ)·max Sim, where λ = 1 − `variety`.

    This is equation 2 with its misprint corrected: as printed, it penalizes difference.
    A row is eligible only when all lower `tiers` are exhausted. Once one of `creators` fills a
    third of the list, their other items are selected only if there is no alternative.
    """
    is_available = np.ones(len(relevance), dtype=bool)
    max_similarity = np.zeros(len(relevance))
    remaining_slots = [quota.slot_count for quota in quotas]
    selection: list[SelectedCandidate] = []
    while len(selection) < count and is_available.any():
        is_eligible = is_available & (tiers == tiers[is_available].min())
        mmr_scores = np.where(
            is_eligible, (1 - variety) * relevance - variety * max_similarity, -np.inf
        )
        row = best_row = int(mmr_scores.argmax())
        open_quotas = [
            quota_index
            for quota_index, quota in enumerate(quotas)
            if remaining_slots[quota_index] and (quota.members & is_eligible).any()
        ]
        if sum(remaining_slots[quota_index] for quota_index in open_quotas) >= count - len(
            selection
        ):
            is_quota_member = np.any(
                [quotas[quota_index].members for quota_index in open_quotas], axis=0
            )
            row = int(np.where(is_quota_member, mmr_scores, -np.inf).argmax())
        # An item counts toward one quota only: the one with the fewest members.
        filled_quota = min(
            (quota_index for quota_index in open_quotas if quotas[quota_index].members[row]),
            key=lambda quota_index: quotas[quota_index].members.sum(),
            default=None,
        )
        if filled_quota is not None:
            remaining_slots[filled_quota] -= 1
        selection.append(
            SelectedCandidate(
                row, quotas[filled_quota] if filled_quota is not None and row != best_row else None
            )
        )
        is_available[row] = False
        max_similarity = np.maximum(max_similarity, similarity[row])
        if creators and creators[row]:
            has_same_creator = np.array([creator == creators[row] for creator in creators])
            if np.count_nonzero(has_same_creator & ~is_available) >= max(count // 3, 2):
                max_similarity[has_same_creator] = CREATOR_CAP_SIMILARITY
    return selection


def compute_genre_similarity(models: ModelRegistry, indices: Ints) -> Floats:
    """Return the paper's Sim, the pairwise genre cosines of the items at `indices`.

    Content similarity is used on a shelf with no genres.
    """
    if not models.catalog.genre_names:
        return models.content.compute_similarity(indices, indices)
    genres = models.catalog.genres[indices]
    return compute_cosines(genres, genres)


def compute_intra_list_diversity(similarity: Floats) -> float:
    """Return equation 3: the mean of 1 − `similarity` over distinct pairs, or 0 with no pair."""
    pair_similarities = similarity[np.triu_indices(len(similarity), 1)]
    return float(np.clip(1 - pair_similarities, 0, 1).mean()) if len(pair_similarities) else 0.0
