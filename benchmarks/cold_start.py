"""How well titles without ratings are ranked, and how much they count as evidence.

python -m benchmarks.cold_start RATINGS CATALOG [--seed N] [--since YEAR]

RATINGS and CATALOG are `csv` sources with the same ids. Every rating of a random fifth of the
titles, or of the titles since YEAR, is withheld from the build.
"""

from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from docentbot.engine import Curator, Rating
from docentbot.engine.domain.dataset import Dataset
from docentbot.engine.domain.items import LIKED_STARS
from docentbot.engine.evaluation.metrics import (
    LIST_LENGTH,
    compute_ndcg,
    estimate_mean,
    estimate_ratio,
)
from docentbot.engine.ingest.build import build_shelf
from docentbot.engine.ingest.progress import ProgressReporter
from docentbot.engine.ingest.source_files import open_source_files
from docentbot.engine.ingest.sources import csv_source
from docentbot.engine.ingest.sources.base import SourceOptions

TEST_USER_COUNT = 1_000
WITHHELD_SHARE = 0.2
FAVORITE_COUNT = 3


def read_source(path: Path) -> Dataset:
    """Return the `csv` source at `path`."""
    with (
        TemporaryDirectory() as directory,
        open_source_files(path, Path(directory), ProgressReporter()) as files,
    ):
        return csv_source.read_dataset(files, SourceOptions())


def split_dataset(
    ratings_path: Path, catalog_path: Path, seed: int, since: int | None
) -> tuple[Dataset, set[str], list[list[Rating]]]:
    """Return the training data, the withheld ids and the test users' ratings."""
    ratings, rng = read_source(ratings_path).ratings, np.random.default_rng(seed)
    assert ratings
    rated_ids = set(ratings.item_ids)
    records = [record for record in read_source(catalog_path).records if record.id in rated_ids]
    cold_ids = {
        record.id
        for record in records
        if ((record.year or 0) >= since if since else rng.random() < WITHHELD_SHARE)
    }
    item_ids = np.array(ratings.item_ids)
    is_known = np.isin(item_ids, [record.id for record in records])[ratings.items]
    test_raters = rng.permutation(len(ratings.rater_keys))[:TEST_USER_COUNT]
    histories = [
        [
            Rating(str(item_ids[ratings.items[row]]), ratings.half_stars[row] / 2)
            for row in np.flatnonzero(is_known & (ratings.raters == rater))
        ]
        for rater in test_raters
    ]
    rows = (
        is_known
        & ~np.isin(item_ids, list(cold_ids))[ratings.items]
        & ~np.isin(ratings.raters, test_raters)
    )
    used_items, items = np.unique(ratings.items[rows], return_inverse=True)
    training_ratings = replace(
        ratings,
        item_ids=item_ids[used_items].tolist(),
        items=items,
        raters=ratings.raters[rows],
        half_stars=ratings.half_stars[rows],
        times=ratings.times[rows],
    )
    return Dataset(records, training_ratings), cold_ids, histories


def get_liked_ids(ratings: Sequence[Rating]) -> set[str]:
    """Return the ids of the likes among `ratings`."""
    return {rating.item_id for rating in ratings if (rating.stars or 0) >= LIKED_STARS}


def get_pick_ids(
    curator: Curator, answers: Sequence[Rating], exclude: Set[str], variety: float | None
) -> list[str]:
    """Return the ids of the picks for `answers`, at `variety` and without `exclude`."""
    return [pick.item.id for pick in curator.picks(answers, LIST_LENGTH, exclude, variety)]


def measure_cold_start(
    curator: Curator, cold_ids: set[str], histories: list[list[Rating]], seed: int
) -> None:
    """Print the figures for `cold_ids` over `histories`, which `seed` splits."""
    catalog, rng = curator.catalog, np.random.default_rng(seed)
    warm_ids = set(catalog.ids) - cold_ids
    by_votes = [catalog.ids[index] for index in np.argsort(-catalog.votes, kind="stable")]
    cold_by_votes = [id for id in by_votes if id in cold_ids][:LIST_LENGTH]
    rows: dict[str, list[tuple[float, float]]] = {}
    for history in histories:
        warm_ratings = [rating for rating in history if rating.item_id in warm_ids]
        liked_ids = get_liked_ids(history)
        if cold_likes := liked_ids & cold_ids:
            ndcg = compute_ndcg(get_pick_ids(curator, warm_ratings, warm_ids, 0), cold_likes)
            rows.setdefault("nDCG@10 among withheld titles, against most votes", []).append(
                (ndcg, compute_ndcg(cold_by_votes, cold_likes))
            )
        known = [rating for rating in history if rng.random() < 0.7]
        if hidden_likes := liked_ids - get_liked_ids(known):
            pick_ids = get_pick_ids(curator, known, frozenset(), None)
            rows.setdefault(
                "Their share of default picks, against their share of likes", []
            ).append(
                (
                    len(cold_ids.intersection(pick_ids)) / len(pick_ids),
                    len(hidden_likes & cold_ids) / len(hidden_likes),
                )
            )
        if len(cold_likes) >= FAVORITE_COUNT:
            favorite_ids = set(rng.permutation(sorted(cold_likes))[:FAVORITE_COUNT].tolist())
            favorites = [Rating(id, 5) for id in sorted(favorite_ids)]
            first, second = (
                compute_ndcg(
                    get_pick_ids(curator, answers, favorite_ids, 0), liked_ids - favorite_ids
                )
                for answers in (favorites, [])
            )
            rows.setdefault(
                "nDCG@10 from three withheld favourites, against no answers", []
            ).append((first, second))
    for name, pairs in rows.items():
        values, references = zip(*pairs, strict=True)
        print(
            f"{name}: {estimate_mean(values)} / {estimate_mean(references)}"
            f" = {estimate_ratio(values, references):.2f}"
        )


def main(ratings: Path, catalog: Path, seed: int = 0, since: int | None = None) -> None:
    """Build a shelf without some titles' ratings, and measure how those titles fare."""
    dataset, cold_ids, histories = split_dataset(ratings, catalog, seed, since)
    print(f"{len(cold_ids):,} of {len(dataset.records):,} titles withheld, seed {seed}")
    with TemporaryDirectory() as directory:
        curator = Curator(build_shelf(Path(directory) / "shelf", "cold", "film", [dataset]))
        measure_cold_start(curator, cold_ids, histories, seed)


if __name__ == "__main__":
    typer.run(main)
