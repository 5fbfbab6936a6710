"""The request ranker: a linear model over `RequestFeatures`, fitted by benchmarks/requests."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from docentbot.engine.domain.item_filter import ItemFilter
from docentbot.engine.ranking.registry import ModelRegistry
from docentbot.engine.search.query import parse_query

COEFFICIENTS_FILE = files("docentbot.data") / "request_ranker.json"
TASTE_FEATURE = "taste"
"""The log lift of the user's preference score. Its coefficient scales every personal signal."""


def is_search_request(item_filter: ItemFilter) -> bool:
    """Return whether `item_filter` has titles or descriptive words for the ranker to match."""
    return bool(item_filter.like or (item_filter.text and parse_query(item_filter.text).terms))


def is_plot_request(item_filter: ItemFilter) -> bool:
    """Return whether the text of `item_filter` describes one particular title."""
    return bool(item_filter.text) and parse_query(item_filter.text).is_plot


def get_coefficients(models: ModelRegistry, item_filter: ItemFilter) -> Mapping[str, float]:
    """Return each feature's coefficient, for the shelf of `models` and `item_filter`'s kind."""
    variant = "embeddings" if models.embedding_index else "default"
    return _load_coefficients()[variant]["plot" if is_plot_request(item_filter) else "topic"]


@cache
def _load_coefficients() -> dict[str, dict[str, dict[str, float]]]:
    """Return the coefficients by variant, kind of request and feature."""
    return dict(json.loads(COEFFICIENTS_FILE.read_bytes()))
