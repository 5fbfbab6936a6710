"""The limits on what one user stores."""

import sqlite3
from contextlib import closing

import pytest

from docentbot.engine.storage import quota
from docentbot.engine.storage.database import DATABASE_FILE_NAME
from docentbot.engine.storage.schema import MIGRATION_PATHS
from tests.chat_client import BotHarness, ChatClient

HEADER = "Title,Year,Stars,Review\n"
HEAT_ID = "tt0113277"


@pytest.mark.parametrize(
    ("limit_name", "limit", "expected"),
    [
        ("MAX_TITLES", 2, "3 titles, and I can keep 2"),
        ("MAX_REVIEW_CHARACTERS", 25, "30 characters of reviews, and I can keep 25"),
        ("MAX_METADATA_CHARACTERS", 60, "characters of titles, names and ids"),
    ],
)
def test_import_past_a_limit_is_refused_and_changes_nothing(
    client, write_file, read_interactions, monkeypatch, limit_name, limit, expected
):
    monkeypatch.setattr(quota, limit_name, limit)
    client.send_message("/review Heat 1995: 0123456789")
    before = read_interactions()
    preview = client.upload_file(write_file(f"{HEADER}Alien,1979,4,"))

    rows = "Alien,1979,4,abcdefghij\nFargo,1996,4,klmnopqrst"
    rejection = client.upload_file(write_file(HEADER + rows))

    assert expected in rejection
    assert read_interactions() == before
    client.click_button(preview.labels[0], preview)
    assert len(read_interactions()) == 2


def test_repeated_rows_cannot_enlarge_a_pending_import(client, write_file, monkeypatch):
    monkeypatch.setattr(quota, "MAX_REVIEW_CHARACTERS", 25)
    rejection = client.upload_file(write_file(HEADER + "Heat,1995,4,0123456789\n" * 3))
    assert "30 characters of reviews" in rejection


def test_long_review_is_stored_whole_or_refused(client, write_file, read_interactions):
    rejection = client.upload_file(write_file(f"{HEADER}Heat,1995,4,{'a' * 100_001}"))
    assert "review of Heat is too long: the limit is 100,000" in rejection

    preview = client.upload_file(write_file(f"{HEADER}Heat,1995,4,{'a' * 100_000}"))
    client.click_button(preview.labels[0])
    assert read_interactions()[HEAT_ID].review == "a" * 100_000


@pytest.fixture
def upgraded_client(home):
    """Yield a client for a user who stored three reviews with the schema of release 0.3.0."""
    with closing(sqlite3.connect(home / DATABASE_FILE_NAME)) as connection:
        scripts = "".join(path.read_text() for path in MIGRATION_PATHS[:3])
        connection.executescript(f"{scripts}; PRAGMA user_version = 3")
        connection.execute("INSERT INTO people VALUES ('local:ana', 'Ana', 'films', '{}', '{}')")
        connection.executemany(
            """INSERT INTO entries (person, shelf, item, title, review, dismissed, marked, muted)
            VALUES ('local:ana', 'films', ?1, ?2, ?3, 0, 0, 0)""",
            [
                (item_id, title, f"{title} is a secret. " * 1_000)
                for item_id, title in [(HEAT_ID, "Heat"), ("tt0078748", "Alien"), ("?1", "Zqx")]
            ],
        )
        connection.commit()
    with closing(BotHarness(home)) as bot:
        yield ChatClient(bot, "Ana")


def test_data_already_past_the_limits_opens_and_can_shrink(upgraded_client, monkeypatch):
    client = upgraded_client
    monkeypatch.setattr(quota, "MAX_TITLES", 2)
    monkeypatch.setattr(quota, "MAX_REVIEW_CHARACTERS", 100)

    def fetch_lengths():
        sql = "SELECT title, length(text) FROM entries NATURAL LEFT JOIN reviews"
        return dict(client.bot.run(client.bot.database.fetch_rows(sql)))

    assert "4 titles" in client.send_message("/rate Fargo 1996 4")
    assert "4★" in client.send_message("/rate Heat 1995 4")
    assert fetch_lengths() == {"Heat": 18_000, "Alien": 19_000, "Zqx": 17_000}

    client.send_message("/review Heat 1995: Short.")
    assert "characters of reviews" in client.send_message("/review Heat 1995: Longer again.")
    client.click_button("Remove", client.send_message("/review Alien 1979"))
    assert fetch_lengths() == {"Heat": 6, "Zqx": 17_000}

    client.send_message("/undo")
    client.send_message("/undo")
    assert fetch_lengths() == {"Heat": 18_000, "Alien": 19_000, "Zqx": 17_000}


def test_forget_leaves_no_copy_of_a_migrated_review(upgraded_client, home):
    confirmation = upgraded_client.send_message("/forget")
    upgraded_client.click_button(next(label for label in confirmation.labels if "Yes" in label))

    for path in home.glob(f"{DATABASE_FILE_NAME}*"):
        assert b"is a secret" not in path.read_bytes()
