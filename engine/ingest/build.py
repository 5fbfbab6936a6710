"""Builds a shelf from datasets."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from docentbot.engine.catalog.shelf import Shelf, finalize_shelf
from docentbot.engine.domain.arrays import Ints
from docentbot.engine.domain.dataset import Dataset, RatingColumns
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.items import Medium
from docentbot.engine.ingest.catalog_writer import write_catalog
from docentbot.engine.ingest.merge import (
    MergeResult,
    fill_derived_fields,
    merge_datasets,
    order_rated_first,
)
from docentbot.engine.ingest.progress import ProgressReporter
from docentbot.engine.ingest.rating_matrix_writer import write_rating_matrix
from docentbot.engine.ingest.source_store import mine_dataset_reviews
from docentbot.engine.ingest.stages import run_stages
from docentbot.engine.ingest.starter import load_label_datasets


def build_shelf(directory: Path, name: str, medium: Medium, datasets: Sequence[Dataset]) -> Shelf:
    """Build the shelf `name` in the new `directory`. Earlier `datasets` take precedence."""
    mined_datasets = [
        mine_dataset_reviews(dataset, medium, directory / "digests" / str(index))
        for index, dataset in enumerate(datasets)
    ]
    shelf = write_shelf_data(
        directory, name, medium, mined_datasets, merge_catalog(mined_datasets, medium)
    )
    run_stages(shelf, ProgressReporter())
    return shelf


def merge_catalog(datasets: Sequence[Dataset], medium: Medium) -> MergeResult:
    """Merge `datasets` with the bundled labels for `medium`, and fill in the derived fields."""
    merged = merge_datasets([*datasets, *load_label_datasets(medium)], medium)
    if not merged.records:
        raise DocentError("The shelf would have no titles. First add a source that lists some.")
    fill_derived_fields(merged.records, medium)
    return order_rated_first(merged, datasets)


def write_shelf_data(
    directory: Path,
    name: str,
    medium: Medium,
    datasets: Sequence[Dataset],
    merged: MergeResult,
    sources: Sequence[str] = (),
) -> Shelf:
    """Write the catalog and the rating matrix, the build stages' inputs, to `directory`."""
    index_by_id = merged.index_by_id
    write_catalog(directory / "catalogue", merged.records, merged.aliases, merged.trained_count)
    rating_sets = [
        (source_dataset.ratings, get_rated_item_indices(source_dataset.ratings, index_by_id))
        for source_dataset in datasets[::-1]
        if source_dataset.ratings
    ]
    write_rating_matrix(directory / "community", rating_sets, len(merged.records))
    digests = [
        (dataset.digest, {id: index_by_id[id] for id in dataset.review_counts if id in index_by_id})
        for dataset in datasets
        if dataset.digest
    ]
    return finalize_shelf(directory, name, medium, sources, digests)


def get_rated_item_indices(ratings: RatingColumns, index_by_id: Mapping[str, int]) -> Ints:
    """Map `ratings.item_ids` through `index_by_id`, with -1 for unknown ids."""
    return np.array([index_by_id.get(id, -1) for id in ratings.item_ids], dtype=np.int32)
