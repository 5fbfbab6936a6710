"""A synthetic shelf of three rater clusters, each of which mostly rates its own genre."""

import numpy as np

from docentbot.engine import Rating
from docentbot.engine.domain.dataset import Dataset, ItemRecord, RatingColumns, make_rater_keys

GENRES = ("Horror", "Comedy", "Western")
ITEMS_PER_GENRE = 70
DISLIKED_ID, LIKED_ID = "Horror3", "Horror4"
"""Equally popular items: every rater gives the first 1 star and the second 5 stars."""
SERIES_IDS = [f"Western{number}" for number in range(5)]


def generate_records():
    """Return `ITEMS_PER_GENRE` item records for each of `GENRES`."""
    return [
        ItemRecord(
            f"{genre}{n}",
            f"{genre} tale {n} of {ITEMS_PER_GENRE}",
            year=1950 + n,
            genres=[genre],
            series="Saga" if f"{genre}{n}" in SERIES_IDS else None,
            series_number=n + 1 if f"{genre}{n}" in SERIES_IDS else None,
        )
        for genre in GENRES
        for n in range(ITEMS_PER_GENRE)
    ]


def build_dataset(rater_count=240):
    """Return the items with seeded ratings by `rater_count` raters."""
    rng, item_ids = np.random.default_rng(0), [record.id for record in generate_records()]
    item_clusters, popularity_ranks = np.divmod(np.arange(len(item_ids)), ITEMS_PER_GENRE)
    in_cluster = np.arange(rater_count)[:, None] % len(GENRES) == item_clusters
    is_rated = rng.random(in_cluster.shape) < 0.85 / (1 + popularity_ranks / 20) * np.where(
        in_cluster, 1, 0.12
    )
    half_stars = np.where(in_cluster, 7, 3) + rng.integers(4, size=in_cluster.shape)
    half_stars[:, [item_ids.index(DISLIKED_ID), item_ids.index(LIKED_ID)]] = 2, 10
    rater_indices, item_indices = np.nonzero(is_rated)
    keys = make_rater_keys("clubs", range(rater_count))
    ratings = RatingColumns(
        "member",
        keys,
        item_ids,
        rater_indices,
        item_indices,
        half_stars[is_rated],
        np.zeros_like(rater_indices),
    )
    return Dataset(generate_records(), ratings if rater_count else None)


def make_ratings(stars, genre, numbers):
    """Return a rating of `stars` for each item of `genre` whose number is in `numbers`."""
    return [Rating(f"{genre}{number}", stars) for number in numbers]


def simulate_interview(curator, get_stars, max_questions):
    """Answer up to `max_questions` questions with `get_stars(item)` and return the answers."""
    answers = []
    while len(answers) < max_questions and (item := curator.next_question(answers)):
        answers.append(Rating(item.id, get_stars(item)))
    return answers


def rank_item_ids(curator, answers, count=10):
    """Return the ids of the top `count` picks for `answers`, without reranking."""
    return [pick.item.id for pick in curator.picks(answers, count, variety=0)]
