"""Fixtures for importing rating histories."""

import pytest

from docentbot.engine.importers.plan import plan_import
from docentbot.engine.importers.upload import read_history
from docentbot.engine.storage.users import load_user
from tests.chat_client import START_TIME


def _to_bytes(content):
    """Return `content`, encoded as UTF-8 if it is a string."""
    return content if isinstance(content, bytes) else content.encode()


@pytest.fixture(scope="session")
def create_plan(film_curator, book_curator):
    """Return a function that plans a new user's import of `content` to a starter shelf."""

    def create_plan(content, shelf="films", name="export.csv"):
        history = read_history(name, _to_bytes(content))
        return plan_import(
            history, shelf, {"films": film_curator, "books": book_curator}, lambda _: {}, START_TIME
        )

    return create_plan


@pytest.fixture
def write_file(tmp_path):
    """Return a function that writes `content` to a temporary file and returns its path."""

    def write_file(content, name="export.csv"):
        (tmp_path / name).write_bytes(_to_bytes(content))
        return tmp_path / name

    return write_file


@pytest.fixture
def import_file(client, write_file):
    """Return a function that uploads `content` and confirms the import."""

    def import_file(content):
        client.upload_file(write_file(content))
        return client.click_button("Import")

    return import_file


@pytest.fixture
def read_interactions(client):
    """Return a function that reads the stored interactions of the user `name` on `shelf`."""

    def read_interactions(shelf="films", name="Ana"):
        unit_of_work = client.bot.database.create_unit_of_work()
        user = client.bot.run(load_user(unit_of_work, f"local:{name.lower()}"))
        loaded = user.load_reviews(unit_of_work, user.get_interactions(shelf).values())
        return {interaction.item: interaction for interaction in client.bot.run(loaded)}

    return read_interactions
