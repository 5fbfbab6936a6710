"""Matches items to mood requests, such as "something funny", by facet and genre."""

from collections.abc import Iterable

import numpy as np

from docentbot.engine.domain.arrays import Floats, Mask, select_top_k
from docentbot.engine.domain.facets import ELEMENT_BY_FACET, FACETS
from docentbot.engine.ranking.registry import ModelRegistry
from docentbot.engine.reviews.facet_scoring import FACET_THRESHOLD

# Excluding a facet ("nothing dark") uses a lower threshold than requiring it.
MIN_EXCLUDED_FACET_STRENGTH = 0.35
MAX_ITEM_FACETS = 4
# For each facet: the genre that implies it, and the genres that cancel the implication.
FACET_GENRE_RULES = {
    "funny": ("comedy", ("drama", "horror")),
    "frightening": ("horror", ("comedy", "children")),
    "tense": ("thriller", ("comedy",)),
    "romantic": ("romance", ()),
    "action-packed": ("action", ()),
    "magical": ("fantasy", ()),
    "historical": ("history", ()),
    "wartime": ("war", ()),
}


def get_item_facets(models: ModelRegistry, index: int) -> tuple[str, ...]:
    """Return the strongest facets of the item at `index`, strongest first."""
    strengths = models.review_index.facets[index]
    confident_strengths = np.where(strengths >= FACET_THRESHOLD, strengths, np.nan)
    return tuple(
        FACETS[facet_index] for facet_index in select_top_k(confident_strengths, MAX_ITEM_FACETS)
    )


def get_item_terms(models: ModelRegistry, index: int) -> tuple[str, ...]:
    """Return the lowercase genres, tags and facets of the item at `index`, common to shelves."""
    item = models.catalog.get_item(index)
    names = (*item.genres, *item.tags, *get_item_facets(models, index))
    return tuple(dict.fromkeys(name.lower() for name in names))


def mask_confident_facet(models: ModelRegistry, facet: str) -> Mask:
    """Return the mask of items with `facet`, inferred from genres for items with no facets."""
    mask = _get_facet_strength(models, facet) >= FACET_THRESHOLD
    if facet in FACET_GENRE_RULES:
        genre, conflicting_genres = FACET_GENRE_RULES[facet]
        mask |= (
            models.create_genre_mask([genre])
            & ~models.create_genre_mask(conflicting_genres)
            & ~models.has_facets
        )
    return mask


def mask_possible_facet(models: ModelRegistry, facet: str) -> Mask:
    """Return the mask of items with weak evidence of `facet`, or a genre that implies it."""
    mask = _get_facet_strength(models, facet) >= MIN_EXCLUDED_FACET_STRENGTH
    return (
        mask | models.create_genre_mask(FACET_GENRE_RULES[facet][:1])
        if facet in FACET_GENRE_RULES
        else mask
    )


def compute_mood_relevance(models: ModelRegistry, names: Iterable[str]) -> Floats:
    """Return how dominant the facets and genres in `names` are in each item, from 0 to 1.

    For example, Forrest Gump is a comedy and is funny, but its other genres and facets dominate.
    """
    requested_names = {name.casefold() for name in names}
    for facet, (genre, _) in FACET_GENRE_RULES.items():
        if facet in requested_names or genre in requested_names:
            requested_names |= {facet, genre}
    shares = [
        _compute_facet_dominance(models, facet) for facet in FACETS if facet in requested_names
    ]
    shares = [np.mean(shares, axis=0)] if shares else []
    genres = models.catalog.genres
    if columns := [
        column
        for column, genre_name in enumerate(models.catalog.genre_names)
        if genre_name.casefold() in requested_names
    ]:
        shares.append(genres[:, columns].sum(axis=1) / np.maximum(models.genre_counts, 1))
    return np.mean(shares, axis=0) if shares else np.zeros(len(genres))


def _get_facet_strength(models: ModelRegistry, facet: str) -> Floats:
    """Return each item's strength of `facet`, or zeros if `facet` is unknown."""
    if facet not in FACETS:
        return np.zeros(len(models.catalog))
    return models.review_index.facets[:, FACETS.index(facet)]


def _compute_facet_dominance(models: ModelRegistry, facet: str) -> Floats:
    """Return each item's strength of `facet`, discounted by its facets of the same element."""
    same_element = np.array(
        [ELEMENT_BY_FACET[other_facet] == ELEMENT_BY_FACET[facet] for other_facet in FACETS],
        np.float32,
    )
    return np.asarray(
        _get_facet_strength(models, facet)
        / np.sqrt(np.maximum(models.review_index.facets @ same_element, 1))
    )
