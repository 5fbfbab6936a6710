"""Each JSON document that release 0.3.0 stored keeps every key and value when loaded and saved.

This is the only compatibility module that imports internal names. Update the imports when code
moves, and never the fixture.
"""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from docentbot.bot.dialogue.handlers.interview import InterviewState
from docentbot.bot.dialogue.views.navigation import BackTarget, FocusState
from docentbot.bot.dialogue.views.recommendations import RecommendationList
from docentbot.bot.telegram.envelope import EventEnvelope
from docentbot.bot.telegram.outbound.outbox import _PAYLOAD_ADAPTER
from docentbot.engine.catalog.manifest import read_manifest, write_manifest
from docentbot.engine.ranking.user_model import UserModel
from docentbot.engine.storage.group_sessions import SessionState
from docentbot.engine.storage.pending_imports import _get_type_adapter
from docentbot.engine.storage.schedules import ScheduleConfig
from docentbot.engine.storage.users import Preferences
from tests.compatibility.released_home import FIXTURE_DIRECTORY, load_dump

# These arrays are serialised sets, whose order is arbitrary.
UNORDERED_KEYS = {"shown", "passed", "among"}


def make_model_round_trip(model):
    return lambda text: model.model_validate_json(text).model_dump_json()


def make_adapter_round_trip(adapter):
    return lambda text: adapter.dump_json(adapter.validate_json(text))


def build_note_query(key):
    return f"SELECT value FROM people, json_each(notes) WHERE key LIKE '{key}:%'"


ROUND_TRIPS = {
    "SELECT preferences FROM people": make_model_round_trip(Preferences),
    "SELECT preferences FROM undo_steps": make_model_round_trip(Preferences),
    "SELECT plan FROM nights": make_model_round_trip(SessionState),
    "SELECT settings FROM schedules": make_model_round_trip(ScheduleConfig),
    "SELECT study FROM studies": lambda text: UserModel.from_json(text).to_json(),
    "SELECT history FROM pending_imports": make_adapter_round_trip(_get_type_adapter()),
    "SELECT payload FROM inbox": lambda text: EventEnvelope.from_json(text).to_json(),
    "SELECT payload FROM outbox": make_adapter_round_trip(_PAYLOAD_ADAPTER),
    build_note_query("focus"): make_model_round_trip(FocusState),
    build_note_query("place"): make_model_round_trip(BackTarget),
    build_note_query("picks"): make_model_round_trip(RecommendationList),
    build_note_query("interview"): make_model_round_trip(InterviewState),
}


def assert_preserved(stored, saved, path="$"):
    """Check that `saved` has every key and value of `stored`. Additions are allowed."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert key in saved, f"{path}.{key} was dropped"
            if key in UNORDERED_KEYS and value:
                assert sorted(saved[key]) == sorted(value), f"{path}.{key}"
            else:
                assert_preserved(value, saved[key], f"{path}.{key}")
    elif isinstance(stored, list):
        assert len(saved) >= len(stored), f"{path} lost items"
        for index, value in enumerate(stored):
            assert_preserved(value, saved[index], f"{path}[{index}]")
    else:
        assert saved == stored, path


@pytest.mark.parametrize("sql", ROUND_TRIPS)
def test_database_documents_survive_a_round_trip(sql):
    with closing(sqlite3.connect(":memory:")) as connection:
        load_dump(connection)
        documents = [text for (text,) in connection.execute(sql) if text]
    assert documents
    for text in documents:
        assert_preserved(json.loads(text), json.loads(ROUND_TRIPS[sql](text)))


def test_shelf_manifest_survives_a_round_trip(tmp_path):
    with tarfile.open(FIXTURE_DIRECTORY / "shelves.tar.xz") as archive:
        archive.extract("shelves/town/shelf.json", tmp_path, filter="data")
    path = tmp_path / "shelves/town/shelf.json"
    stored = json.loads(path.read_bytes())
    write_manifest(path.parent, read_manifest(path.parent))
    assert_preserved(stored, json.loads(path.read_bytes()))
