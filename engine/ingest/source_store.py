"""Stores parsed datasets, so that a shelf can be rebuilt without the original source files."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from operator import attrgetter
from pathlib import Path

from docentbot.engine.domain.arrays import load_arrays, save_arrays
from docentbot.engine.domain.dataset import Dataset, ItemRecord, RatingColumns, Review
from docentbot.engine.domain.items import Medium
lazy from docentbot.engine.reviews.mining import mine_reviews

_DATASET_FILENAME = "dataset.json"
_JSON_FIELDS = (
    "adult_ids",
    "adds_titles",
    "joins_by_title",
    "review_counts",
    "has_estimated_votes",
)
_RATING_COLUMNS = ("rater_keys", "raters", "items", "half_stars", "times")
_get_record_values = attrgetter(*(field.name for field in fields(ItemRecord)))


def mine_dataset_reviews(dataset: Dataset, medium: Medium, directory: Path) -> Dataset:
    """Mine the reviews of `dataset` into `directory`, and return a copy that refers to it.

    A dataset without reviews is returned unchanged.
    """
    if dataset.reviews is None:
        return dataset
    counts: Counter[str] = Counter()

    def count_reviews(reviews: Iterable[Review]) -> Iterator[Review]:
        """Yield `reviews`, counting them per item in `counts`."""
        for review in reviews:
            counts[review.item] += 1
            yield review

    directory.mkdir(parents=True)
    mine_reviews(count_reviews(dataset.reviews), medium, directory)
    return replace(
        dataset, reviews=None, digest=directory if counts else None, review_counts=counts
    )


def save_dataset(directory: Path, dataset: Dataset, medium: Medium) -> None:
    """Write `dataset` to the new `directory`, mining its reviews for `medium`."""
    directory.mkdir(parents=True)
    dataset = mine_dataset_reviews(dataset, medium, directory / "reviews")
    document = {name: getattr(dataset, name) for name in _JSON_FIELDS}
    document["entries"] = list(map(_get_record_values, dataset.records))
    if ratings := dataset.ratings:
        document["ratings"] = {"kind": ratings.kind, "item_ids": list(ratings.item_ids)}
        save_arrays(
            directory / "ratings", **{name: getattr(ratings, name) for name in _RATING_COLUMNS}
        )
    (directory / _DATASET_FILENAME).write_text(json.dumps(document), encoding="utf-8")


def fill_empty_fields(record: ItemRecord, stored_record: ItemRecord) -> ItemRecord:
    """Return `record` with the aliases of `stored_record`, and its values for empty fields."""
    values = zip(_get_record_values(record), _get_record_values(stored_record), strict=True)
    merged_record = ItemRecord(*(value or stored_value for value, stored_value in values))
    merged_record.aliases = list(dict.fromkeys((*record.aliases, *stored_record.aliases)))
    return merged_record


def retain_stored_records(dataset: Dataset, directory: Path) -> None:
    """Add to `dataset` the records, values and adult ids that only `directory` has."""
    stored_dataset = load_dataset(directory)
    records = {record.id: record for record in stored_dataset.records}
    for record in dataset.records:
        records[record.id] = fill_empty_fields(record, records.get(record.id, record))
    listed_ids = {record.id for record in dataset.records}
    dataset.records = list(records.values())
    dataset.adult_ids = sorted({*dataset.adult_ids, *(set(stored_dataset.adult_ids) - listed_ids)})


def load_dataset(directory: Path) -> Dataset:
    """Return the dataset that `save_dataset` wrote to `directory`."""
    document = json.loads((directory / _DATASET_FILENAME).read_bytes())
    dataset = Dataset(**{name: document[name] for name in _JSON_FIELDS if name in document})
    dataset.records = [ItemRecord(*values) for values in document["entries"]]
    if "ratings" in document:
        dataset.ratings = RatingColumns(
            **(document["ratings"] | load_arrays(directory / "ratings"))
        )
    if dataset.review_counts:
        dataset.digest = directory / "reviews"
    return dataset
