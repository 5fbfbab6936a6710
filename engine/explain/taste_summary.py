"""Summaries of a user's preferences, for display and for transfer to another shelf."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from docentbot.engine.domain.arrays import Floats, select_top_k
from docentbot.engine.domain.facets import ELEMENTS, FACETS
from docentbot.engine.domain.profile import CrossDomainProfile, FavoriteItem
from docentbot.engine.ranking.element_preferences import (
    MIN_FACET_PREFERENCE,
    ElementPreferences,
    ElementWeightSource,
)
from docentbot.engine.ranking.moods import get_item_terms
from docentbot.engine.ranking.picks import Signal
from docentbot.engine.ranking.user_context import UserContext
from docentbot.engine.ranking.user_model import UserModel

MAX_SUMMARY_TERMS = 5
# Tags and creators are counted in this many of the highest-rated items.
MAX_SAMPLED_FAVORITES = 150
MAX_CROSS_DOMAIN_TAGS = 25
MAX_CROSS_DOMAIN_FAVORITES = 20


@dataclass(frozen=True)
class TasteSummary:
    """A user's inferred preferences. Each tuple is in descending strength, and may be empty."""

    rating_count: int
    mean_stars: float | None
    genres: tuple[str, ...]
    avoided_genres: tuple[str, ...]
    tags: tuple[str, ...]
    facets: tuple[str, ...]
    creators: tuple[str, ...]
    elements: Mapping[str, float]
    """The weight of each appeal element, largest first."""
    elements_source: ElementWeightSource
    best_signal: Signal | None = None
    """The signal that correlates best with the ratings; None if there are too few."""
    forest_weight: float = 0.0


def build_taste_summary(user: UserContext, user_model: UserModel | None) -> TasteSummary:
    """Summarize the preferences of `user`, with the results of `user_model` if there is one."""
    stars, genre_names = user.answers.stars, user.models.catalog.genre_names
    preferences = ElementPreferences(user)
    element_weights = dict(zip(ELEMENTS, preferences.weights.tolist(), strict=True))
    genre_scores = compute_genre_preferences(user)
    tag_counts, creator_counts = _count_favorite_terms(user)
    return TasteSummary(
        rating_count=len(stars),
        mean_stars=float(stars.mean()) if len(stars) else None,
        genres=_select_top_terms(
            genre_names, genre_scores, threshold=float(genre_scores.max(initial=0) / 4)
        ),
        avoided_genres=_select_top_terms(genre_names, -_compute_genre_means(user), threshold=0.1),
        tags=_select_recurring_terms(tag_counts),
        facets=_select_top_terms(
            FACETS, preferences.facet_preferences, threshold=MIN_FACET_PREFERENCE
        ),
        creators=_select_recurring_terms(creator_counts),
        elements={element: element_weights[element] for element in preferences.ranked_elements},
        elements_source=preferences.source,
        best_signal=user_model.best_signal if user_model else None,
        forest_weight=user_model.forest.weight if user_model and user_model.forest else 0.0,
    )


def build_cross_domain_profile(user: UserContext) -> CrossDomainProfile:
    """Return the preferences of `user` in terms that other shelves share."""
    models, (tag_counts, _) = user.models, _count_favorite_terms(user)
    favorite_indices = user.answers.rated[user.favorite_rows[:MAX_CROSS_DOMAIN_FAVORITES]].tolist()
    return CrossDomainProfile(
        genres=_normalize_weights(models.catalog.genre_names, compute_genre_preferences(user)),
        tags={
            tag: count / max(tag_counts.values())
            for tag, count in tag_counts.most_common(MAX_CROSS_DOMAIN_TAGS)
        },
        facets=_normalize_weights(FACETS, ElementPreferences(user).facet_preferences),
        favorites=tuple(
            FavoriteItem(
                models.catalog.get_item(index).title,
                models.shelf.medium,
                get_item_terms(models, index),
            )
            for index in favorite_indices
        ),
    )


def compute_genre_preferences(user: UserContext) -> Floats:
    """Return the rating weights of `user` summed by genre, discounted by genre popularity."""
    models = user.models
    totals = user.rating_weights @ models.catalog.genres[user.answers.rated]
    return np.asarray(totals / np.sqrt(models.item_statistics.genre_shares + 0.05))


def _compute_genre_means(user: UserContext) -> Floats:
    """Return the damped mean rating weight of `user` in each genre."""
    genres = user.models.catalog.genres[user.answers.rated]
    return np.asarray(user.rating_weights @ genres / (genres.sum(axis=0) + 2))


def _count_favorite_terms(user: UserContext) -> tuple[Counter[str], Counter[str]]:
    """Count each tag and each creator in the favorites of `user`. Tags count once per series."""
    catalog, answers = user.models.catalog, user.answers
    rows = user.favorite_rows[:MAX_SAMPLED_FAVORITES]
    items = [catalog.get_item(index) for index in answers.rated[rows]]
    genres = {genre.casefold() for genre in catalog.genre_names}
    series_tags = dict.fromkeys(
        (item.series or item.id, tag) for item in items for tag in item.tags[:10]
    )
    tag_counts = Counter(tag for _, tag in series_tags if tag.casefold() not in genres)
    return tag_counts, Counter(name for item in items for name in item.creators[:1])


def _select_recurring_terms(counts: Counter[str]) -> tuple[str, ...]:
    """Return the most frequent terms in `counts` that occur more than once."""
    return tuple(name for name, count in counts.most_common(MAX_SUMMARY_TERMS) if count > 1)


def _select_top_terms(names: Sequence[str], values: Floats, threshold: float) -> tuple[str, ...]:
    """Return the `names` with the highest `values` above `threshold`."""
    return tuple(
        names[index]
        for index in select_top_k(values, MAX_SUMMARY_TERMS)
        if values[index] > threshold
    )


def _normalize_weights(names: Sequence[str], values: Floats) -> dict[str, float]:
    """Map `names` to their nonzero `values`, divided by the largest magnitude."""
    max_magnitude = np.abs(values).max(initial=0)
    return {
        name: float(value / max_magnitude)
        for name, value in zip(names, values, strict=True)
        if value
    }
