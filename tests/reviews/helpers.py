"""Builds small shelves with known reviews."""

from itertools import count

from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.build import merge_catalog, write_shelf_data
from docentbot.engine.ingest.source_store import mine_dataset_reviews
from docentbot.engine.reviews.build import build_review_index
from docentbot.engine.reviews.index import ReviewIndex

_shelf_counter = count()


def index_reviews(directory, *sources, records=None, medium="film"):
    """Build a shelf under `directory` and return its review index.

    Each of `sources` is a list of reviews. Item indices follow the order of `records`.
    """
    directory = directory / str(next(_shelf_counter))
    datasets = [
        Dataset(records or [ItemRecord("a", "Salt Harbour"), ItemRecord("b", "Glass Orchard")])
    ]
    for number, reviews in enumerate(sources):
        datasets.append(
            mine_dataset_reviews(Dataset(reviews=iter(reviews)), medium, directory / str(number))
        )
    shelf = write_shelf_data(directory, "test", medium, datasets, merge_catalog(datasets, medium))
    build_review_index(shelf)
    return ReviewIndex(shelf)
