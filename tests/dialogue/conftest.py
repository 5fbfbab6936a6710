"""Fixtures for the conversation tests."""

import pytest

from tests.dialogue.small_shelf import build_films


@pytest.fixture(scope="session")
def small_home(tmp_path_factory):
    """Return a read-only home whose film shelf is that of `tests.dialogue.small_shelf`."""
    home = tmp_path_factory.mktemp("small")
    build_films(home)
    return home
