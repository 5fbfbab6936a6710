"""Titles that the shelf lacks: never mistaken for a namesake, written in, and matched later."""

import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docentbot.bot.dialogue.events import Chat, InlineSearch, Sender
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.domain.items import ItemQuery
from docentbot.engine.ingest.shelf_manager import ShelfManager
from docentbot.engine.search.typed_titles import is_named_by, parse_typed_title
from tests.chat_client import BotHarness
from tests.dialogue.groups.helpers import (
    GROUP_CHAT,
    FakePlatform,
    GroupChatClient,
    get_invite_command,
    query_rows,
)
from tests.dialogue.small_shelf import RECORDS, build_films, get_ratings

PARASITE_2019 = ItemRecord("parasite19", "Parasite", 2019, ["Thriller"], votes=900_000)


@pytest.fixture
def ana(small_home, tmp_path):
    bot = BotHarness(shutil.copytree(small_home, tmp_path / "home"), FakePlatform())
    yield GroupChatClient(bot, "Ana")
    bot.close()


def elect_write_in(host, text):
    """Let the write-in `text` win a poll, and return the announcement."""
    host.send_message("/movienight")
    host.click_button("rite", host.send_message(f"/nominate {text}"))
    poll = host.click_button("Start the poll", host.click_button("Propose"))
    host.cast_vote(poll, len(poll.messages[-1].buttons))
    return host.click_button("Close the poll", poll)


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [
        ("I loved Parasite", "None of these", ("Parasite", None, 5)),
        ("I loved Parasite", "Parasite (1982)", ("Parasite", 1982, 5)),
        ("I loved Parasite", "None of these", ("Parasite", None, 5)),
        ("/rate Joker 4", "None of these", ("Joker", None, 4)),
        ("I loved The Lion King 2019", "None of these", ("The Lion King", 2019, 5)),
        ("I hated The Lion King (2019)", "None of these", ("The Lion King", 2019, 1)),
        ("I loved The Lion King from 2019", "None of these", ("The Lion King", 2019, 5)),
        ("I loved the Lion King, 2019!", "None of these", ("the Lion King", 2019, 5)),
        ("I loved Frozen 2", "rite", ("Frozen 2", None, 5)),
        ("/rate Frozen 2", "2★ for Frozen", ("Frozen", 2013, 2)),
        ("/rate Frozen 2 4", "rite", ("Frozen 2", None, 4)),
        ("/rate Zzyzx (2024) 4.5", "Write in Zzyzx (2024)", ("Zzyzx", 2024, 4.5)),
        ("Zzyzx 3 stars", "Write in", ("Zzyzx", None, 3)),
        ("I liked Zzyzx's Café!", "Write in", ("Zzyzx's Café", None, 4)),
        ("I liked Zzyzx", "Write in", ("Zzyzx", None, 4)),
        ("/rate <b>Zzyzx|%7C 4", "Write in", ("<b>Zzyzx|%7C", None, 4)),
    ],
)
def test_uncertain_title_is_stored_only_after_one_click(ana, text, label, expected):
    question = ana.send_message(text)
    assert get_ratings(ana) == []
    ana.click_button(label, question)
    assert get_ratings(ana) == [expected]
    ana.send_message("/undo")
    assert get_ratings(ana) == []


@pytest.mark.parametrize("title", ["Frozen 2", "Toy Story 4", "Zzyzx 2", "Zzyzx 13"])
def test_missing_sequel_can_be_written_in(ana, title):
    ana.click_button(f"Write in {title}", ana.send_message(f"/rate {title}"))
    ana.bot.restart()
    ana.send_message("3")
    assert get_ratings(ana) == [(title, None, 3)]


@pytest.mark.parametrize(
    "text", ["Heat 4", "Frozen 2★", "Frozen 2013 2", "Toy Story 5", "Parasite 1982 3"]
)
def test_certain_title_is_rated_without_a_question(ana, text):
    ana.send_message(f"/rate {text}")
    assert len(get_ratings(ana)) == 1


@pytest.mark.parametrize("label", ["Parasite (1982)", "None of these"])
def test_answered_question_is_not_repeated(ana, label):
    ana.click_button(label, ana.send_message("/rate Parasite 4"))
    ana.send_message("I hated Parasite")
    assert [stars for *_, stars in get_ratings(ana)] == [1]


def test_shelf_without_popularity_data_asks_nothing(ana):
    records = [replace(record, votes=0) for record in RECORDS]
    ShelfManager(ana.bot.home).create_shelf("branch", "film", [Dataset(records)])
    ana.send_message("/branch")
    ana.send_message("/rate Parasite 4")
    ana.send_message("I loved Joker")
    assert get_ratings(ana) == [("Joker", 2012, 5), ("Parasite", 1982, 4)]


@pytest.mark.parametrize("text", ["Heat, Zzyzx, Frozen", "I loved Heat, Frozen and Zzyzx"])
def test_each_favorite_is_stored_or_offered(ana, text):
    response = ana.send_message(text)
    ana.click_button("Write in Zzyzx", response)
    assert [title for title, *_ in get_ratings(ana)] == ["Frozen", "Heat", "Zzyzx"]


def test_write_in_can_be_saved_reviewed_and_dismissed(ana):
    ana.click_button("Write in", ana.send_message("/watchlist Zzyzx"))
    ana.click_button("Save", ana.click_button("Write in", ana.send_message("Qwghlm")))
    ana.click_button("Write in", ana.send_message("/review Xyzzy: the pace is slow"))
    ana.click_button("Write in", ana.send_message("I gave up on Plugh"))
    watchlist = ana.send_message("/watchlist")
    assert "Zzyzx" in watchlist and "Qwghlm" in watchlist
    assert "the pace is slow" in ana.send_message("/review Xyzzy")
    assert query_rows(ana.bot, "SELECT title FROM entries WHERE dismissed") == [("Plugh",)]


@pytest.mark.parametrize("text", ["tt9999999", "https://example.com/a", "?!", "long " * 40])
def test_text_that_is_no_title_is_not_offered(ana, text):
    assert not any("rite" in label for label in ana.send_message(f"/rate {text} 4").labels)


def test_write_in_is_matched_when_the_shelf_gains_it(ana):
    question = ana.send_message("I loved Parasite")
    ana.click_button("None of these", question)
    ana.click_button("Write in", ana.send_message("/rate Zzyzx 1984 3"))
    build_films(ana.bot.home)
    assert ana.send_message("/ratings").items == [], "the rejected namesake must not match"
    build_films(ana.bot.home, PARASITE_2019, ItemRecord("zzyzx", "Zzyzx 1984", 2020))
    assert set(ana.send_message("/ratings").items) == {"parasite19", "zzyzx"}
    ana.click_button("None of these", question)
    assert get_ratings(ana) == [("Parasite", 2019, 5), ("Zzyzx 1984", 2020, 3)]


def test_write_in_is_private(ana):
    ben = GroupChatClient(ana.bot, "Ben")
    ana.rate_items(heat=5)
    question = ana.send_message("/rate Zzyzx 5")
    ana.click_button("Write in", question)
    assert "Zzyzx" not in ben.click_button("Write in", question)
    search = InlineSearch(Chat("local:ana", "private"), Sender("local:ana", "Ana"), "")
    for query in ("", "Zzyzx"):
        replies = ana.bot.run(ana.bot.dialogue.handle_event(replace(search, text=query)))
        assert replies and "Zzyzx" not in repr(replies)
    ben.click_button("Write in", ben.send_message("/rate Zzyzx 5"))
    ben.click_button("Follow Ana", ben.send_message(get_invite_command(ana)))
    favorites = ben.click_button("Ana", ben.send_message("/friends"))
    assert "Heat" in favorites and "Zzyzx" not in favorites


def test_nominated_write_in_wins_and_is_rated_from_the_history(ana):
    host = ana.with_chat(GROUP_CHAT)
    assert "Joker wins" in elect_write_in(host, "Joker")
    history = host.send_message("/history")
    assert "Joker" in history
    star_prompt = host.click_button("1", history)
    other_group = ana.with_chat(Chat("room:other", "group"))
    assert "Joker" not in other_group.click_button("1", history)
    host.click_button("4", star_prompt)
    assert get_ratings(ana) == [("Joker", None, 4)]
    host.send_message("/movienight")
    assert "won here before" in host.click_button("None", host.send_message("/nominate Joker"))
    assert "Ana nominates Joker" in host.send_message("/nominate Joker 2012")


def test_winning_write_in_is_matched_later(ana):
    host = ana.with_chat(GROUP_CHAT)
    elect_write_in(host, "Parasite")
    build_films(ana.bot.home, PARASITE_2019)
    assert host.click_button("1", host.send_message("/history")).items == ["parasite19"]
    host.send_message("/movienight")
    assert "won here before" in host.send_message("/nominate Parasite 2019")


def test_losing_write_ins_are_deleted(ana):
    host = ana.with_chat(GROUP_CHAT)
    host.send_message("/movienight")
    for title in ("Zzyzx", "Qwghlm"):
        panel = host.click_button("Write in", host.send_message(f"/nominate {title}"))
    assert "Qwghlm instead of Zzyzx" in panel
    assert query_rows(ana.bot, "SELECT title FROM club_write_ins") == [("Qwghlm",)]
    host.click_button("Yes", host.click_button("Call it off", panel))
    assert query_rows(ana.bot, "SELECT title FROM club_write_ins") == []


@pytest.mark.parametrize(
    ("text", "medium", "expected"),
    [
        ("Blade Runner 2049", "film", ItemQuery("Blade Runner 2049")),
        ("Stand by Your Man", "film", ItemQuery("Stand by Your Man")),
        ("Death by Chocolate", "book", ItemQuery("Death by Chocolate")),
        ("Babel by R. F. Kuang (2022)", "book", ItemQuery("Babel", 2022, "R. F. Kuang")),
    ],
)
def test_typed_title_is_split(text, medium, expected):
    assert parse_typed_title(text, medium, 2027) == expected


@given(st.lists(st.sampled_from(["The", "é", "by", "Ann", "Ash", "1999", "(2001)", "2049", ","])))
def test_typed_text_names_its_own_write_in(words):
    text = " ".join(words)
    item_query = parse_typed_title(text, "book", 2027)
    assert item_query is None or is_named_by(text, item_query)
