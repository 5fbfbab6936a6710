"""Fixtures for the shelf defined in `tests.models.clustered_shelf`."""

from functools import cache

import pytest

from docentbot.engine import Curator
from docentbot.engine.ingest.build import build_shelf
from tests.models.clustered_shelf import build_dataset


@pytest.fixture(scope="session")
def build_clustered_curator(tmp_path_factory):
    """Return a cached function that builds a curator with `rater_count` raters."""

    @cache
    def build_curator(rater_count):
        directory = tmp_path_factory.mktemp("clubs") / "1"
        return Curator(build_shelf(directory, "clubs", "book", [build_dataset(rater_count)]))

    return build_curator


@pytest.fixture
def clustered_curator(build_clustered_curator):
    """Return a curator for the clustered shelf with 240 raters."""
    return build_clustered_curator(240)
