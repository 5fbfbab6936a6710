"""A synthetic shelf with known expected results: four clusters of raters, one per genre."""

import numpy as np

from docentbot.engine import Rating
from docentbot.engine.domain.dataset import (
    Dataset,
    ItemRecord,
    RatingColumns,
    Review,
    make_rater_keys,
)

CLUSTERS = {
    "horror": ("Horror", ["ghosts", "haunted house"], ["frightening", "dark", "slow"]),
    "comedy": ("Comedy", ["farce", "wedding"], ["funny", "light", "fast"]),
    "space": ("Sci-Fi", ["starships", "aliens"], ["futuristic", "thoughtful"]),
    "crime": ("Crime", ["heist", "police"], ["tense", "twisty", "urban"]),
}
ITEMS_PER_CLUSTER = 40
RATER_COUNT = 240
DISLIKED_ITEM_ID = "horror6"
"""A popular item that every rater gave a low rating."""

CHARACTERS_REVIEW = "The characters in this book are shallow and never come to life."
PACE_REVIEW = "The pace is brisk and the chapters fly by from start to finish."
CRITIC_REVIEW = "This is a wonderful and beautifully written novel from start to finish."


def make_ratings(stars, *item_ids):
    """Return a rating of `stars` for each of `item_ids`."""
    return [Rating(item_id, stars) for item_id in item_ids]


def make_fan_ratings(cluster, count=4):
    """Return five-star ratings for the first `count` items of `cluster`."""
    return make_ratings(5, *(f"{cluster}{number}" for number in range(count)))


def get_item_ids(picks):
    """Return the item id of each of `picks`."""
    return [pick.item.id for pick in picks]


def get_reason_kinds(pick):
    """Return the kind of each reason of `pick`."""
    return [reason.kind for reason in pick.reasons]


def generate_records():
    """Yield the item records: the clusters, one series and three unrated items."""
    for cluster, (genre, tags, facets) in CLUSTERS.items():
        for n in range(ITEMS_PER_CLUSTER):
            yield ItemRecord(
                f"{cluster}{n}",
                f"The {cluster} tale {n}",
                year=1960 + n if n != 9 else None,
                genres=[genre, "Romance"] if n % 5 == 4 else [genre],
                creators=[f"Author {cluster.title()}{'abcdefghij'[n % 10]}"],
                tags=[*tags, f"motif{n % 7}"],
                facets=facets,
                length=100 + 10 * n,
            )
    series_fields = {"genres": ["Sci-Fi"], "tags": CLUSTERS["space"][1], "creators": ["Una Vale"]}
    for n in (1, 2, 2.5, 3, 4):
        yield ItemRecord(f"saga{n}", f"Voyage {n}", series="Saga", series_number=n, **series_fields)
    yield ItemRecord("box", "The Saga Box Set", series="Saga", bundle=True, **series_fields)
    yield ItemRecord(
        "edition", "Voyage 1 (Anniversary Edition)", series="Saga", series_number=1, **series_fields
    )
    for n in range(3):
        yield ItemRecord(
            f"new{n}", f"Fresh Sail {n}", genres=["Adventure"], tags=["pirates", "sailing"]
        )


def generate_ratings():
    """Return seeded ratings in which raters select and prefer their own cluster's items."""
    rng = np.random.default_rng(0)
    item_ids = [record.id for record in generate_records() if not record.id.startswith("new")]
    item_clusters = [
        item_id.rstrip("0123456789") if index < 4 * ITEMS_PER_CLUSTER else "space"
        for index, item_id in enumerate(item_ids)
    ]
    popularity = np.array(
        [0.8 / (1 + index % ITEMS_PER_CLUSTER / 8) for index in range(len(item_ids))]
    )
    rows = []
    for rater in range(RATER_COUNT):
        in_cluster = np.array(item_clusters) == list(CLUSTERS)[rater % 4]
        for item_index in np.flatnonzero(
            rng.random(len(item_ids)) < popularity * np.where(in_cluster, 1, 0.15)
        ):
            low, high = (
                (2, 5)
                if item_ids[item_index] == DISLIKED_ITEM_ID
                else (7, 11)
                if in_cluster[item_index]
                else (3, 9)
            )
            rows.append((rater, item_index, rng.integers(low, high)))
    raters, item_indices, half_stars = np.array(rows).T
    keys = make_rater_keys("world", range(RATER_COUNT))
    return RatingColumns(
        "tweeter", keys, item_ids, raters, item_indices, half_stars, np.zeros_like(raters)
    )


def generate_reviews():
    """Yield two audience reviews and four critic reviews of the item `horror5`."""
    yield Review("horror5", CHARACTERS_REVIEW, outlet="The Reading Room")
    yield Review("horror5", PACE_REVIEW, outlet="The Reading Room")
    for number in range(4):
        yield Review("horror5", CRITIC_REVIEW, "critic", outlet=f"Gazette {number}")


def build_dataset():
    """Return the dataset of the synthetic items, ratings and reviews."""
    return Dataset(list(generate_records()), generate_ratings(), generate_reviews())
