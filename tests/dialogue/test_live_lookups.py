"""Live look-ups in a conversation, against the loopback fake of the services."""

import asyncio
import logging
import shutil

import pytest

from docentbot.bot.console.session import ConsoleSession
from docentbot.bot.dialogue.events import Chat, InlineSearch, Sender
from docentbot.bot.dialogue.workers import lookups
from docentbot.engine.catalog.overlay import OVERLAY_FILENAME
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.shelf_manager import ShelfManager
from tests.chat_client import BotHarness
from tests.dialogue.groups.helpers import GROUP_CHAT, FakePlatform, GroupChatClient
from tests.dialogue.small_shelf import RECORDS, get_ratings

LOW_TIDE, CONTACT = "tt9000001", "ops@example.org"


@pytest.fixture
def ana(small_home, tmp_path, live_services, monkeypatch):
    monkeypatch.setattr(lookups, "TIMEOUT_SECONDS", 60)
    monkeypatch.setattr(lookups, "BUILD_DELAY_SECONDS", (3600, 3600))
    live_services.add_film(LOW_TIDE, "Low Tide", 2019, sitelinks=60)
    bot = BotHarness(shutil.copytree(small_home, tmp_path / "home"), FakePlatform(), CONTACT)
    yield GroupChatClient(bot, "Ana")
    bot.close()


def get_overlay_ids(client, shelf="films"):
    return ShelfManager(client.bot.home).get_overlay(shelf).list_ids()


def get_searches(services):
    return [request.params["search"] for request in services.requests if "search" in request.params]


def test_confirmed_title_is_usable_by_everyone_before_any_build(ana, live_services):
    question = ana.send_message("/rate low tide 4")
    assert "Low Tide (2019), Mina Seo" in question and get_overlay_ids(ana) == []
    ana.click_button("Low Tide (2019)")
    ana.bot.restart()
    ben = GroupChatClient(ana.bot, "Ben")
    card = ben.send_message("Low Tide")
    assert card.items == [LOW_TIDE] and "Mina Seo" in card and "ferry pilot" in card
    ben.click_button("Save")
    assert "Low Tide (2019)" in ben.send_message("/watchlist")
    ben.send_message("I loved Low Tide")
    assert get_ratings(ana) == [("Low Tide", 2019, 4), ("Low Tide", 2019, 5)]
    host = ben.with_chat(GROUP_CHAT)
    host.send_message("/movienight")
    assert host.send_message("/nominate Low Tide").items == [LOW_TIDE]
    assert get_searches(live_services) == ["low tide"]


def test_nomination_is_looked_up_beside_an_obscure_namesake(ana, live_services):
    live_services.add_film("tt9000002", "Joker", 2019)
    host = ana.with_chat(GROUP_CHAT)
    host.send_message("/movienight")
    question = host.send_message("/nominate Joker")
    assert question.labels == ["Joker (2019)", "Joker (2012)", "None of these: write it in"]
    assert host.click_button("Joker (2019)").items == ["tt9000002"]


@pytest.mark.parametrize(
    ("text", "title"), [("Frozen 2", "Frozen II"), ("Low Tide 1984", "Low Tide 1984")]
)
def test_trailing_number_is_looked_up_as_part_of_the_title(ana, live_services, text, title):
    entity = live_services.add_film("tt9000002", title, 2020)
    hit = {"search": [{"id": entity["id"], "description": entity["description"]}]}
    live_services.intercept = lambda request: (
        request.params.get("search") == text and (200, {}, hit)
    )
    ana.send_message(f"/rate {text}")
    ana.click_button("4", ana.click_button(f"{title} (2020)"))
    assert get_ratings(ana) == [(title, 2020, 4)]


def test_build_resumes_after_a_restart_and_entries_follow(ana, live_services, monkeypatch):
    ana.click_button("Low Tide (2019)", ana.send_message("/rate Low Tide 4"))
    monkeypatch.setattr(lookups, "BUILD_DELAY_SECONDS", (0, 0))
    ana.bot.restart()
    assert ana.send_message("/ratings").items == []
    ana.bot.run(ana.bot.dialogue.lookups.wait_for_builds())
    assert ana.send_message("/ratings").items == [LOW_TIDE]
    assert "Why?" in ana.send_message("Low Tide").labels


def test_book_keeps_its_entries_when_a_source_gains_it(ana, live_services):
    shelves = ShelfManager(ana.bot.home)
    shelves.create_shelf("books", "book", [Dataset([ItemRecord("emma", "Emma")])])
    live_services.add_book(7, "The Salt Orchard", "Mira Okonkwo", 2023, number_of_pages_median=9)
    live_services.add_book(8, "The Salt Orchard", "Ann Ash", 1950)
    ana.send_message("/books")
    assert "Ann Ash" not in ana.send_message("/rate The Salt Orchard by Mira Okonkwo 4")
    ana.click_button("(2023)")
    record = ItemRecord("own", "The Salt Orchard", 2023, creators=["Mira Okonkwo"], length=300)
    shelf = shelves.create_shelf("books", "book", [Dataset([record])])
    assert ana.send_message("/ratings").items == ["own"]
    assert shelf.catalog.find_item("ol7").length == 300
    shelves.clear_shelf("books")
    assert get_overlay_ids(ana, "books") == []


def test_only_a_title_given_to_a_command_is_sent(ana, live_services):
    for text in (
        "Low Tide",
        "Low Tide 4 stars",
        "I loved Low Tide",
        "I finished Low Tide, 4 stars",
        "/picks like Low Tide",
        "/rate Heat 4",
        "/rate tt9000001 4",
        "/review Low Tide made me think of my late father",
    ):
        ana.send_message(text)
    chat, sender = Chat("local:ana", "private"), Sender("local:ana", "Ana")
    ana.bot.run(ana.bot.dialogue.handle_event(InlineSearch(chat, sender, "Low Tide")))
    assert live_services.requests == []
    ana.send_message("/review Low Tide (2019): it made me think of my late father")
    assert get_searches(live_services) == ["Low Tide"]
    assert not any(word in repr(live_services.requests) for word in ("father", "local:ana"))


def test_nothing_is_sent_for_an_own_shelf_or_without_a_contact(ana, live_services):
    ShelfManager(ana.bot.home).create_shelf("branch", "film", [Dataset(list(RECORDS))])
    question = ana.send_message("/rate Low Tide 4")
    live_services.requests.clear()
    ana.send_callback(question.find_button("(2019)").data.replace("films", "branch"))
    ana.send_message("/branch")
    ana.send_message("/rate Low Tide 4")
    ana.bot.contact = None
    ana.bot.restart()
    ana.send_message("/films")
    assert "Write in Low Tide" in ana.send_message("/rate Low Tide 4").labels
    assert live_services.requests == [] and get_overlay_ids(ana, "branch") == []


def test_no_record_of_the_user_is_kept(ana, caplog):
    caplog.set_level(logging.INFO, "docentbot")
    ana.click_button("Low Tide (2019)", ana.send_message("/why Low Tide"))
    content = (ana.bot.home / "shelves" / "films" / OVERLAY_FILENAME).read_bytes()
    assert b"Low Tide" in content and b"local:ana" not in content and caplog.text == ""


@pytest.mark.parametrize("failure", [(500, {}, b""), (429, {}, b""), (200, {}, b"<html>")])
def test_failure_offers_the_write_in(ana, live_services, failure):
    live_services.failures.append(failure)
    assert "Write in Low Tide" in ana.send_message("/rate Low Tide 4").labels


def test_timeout_offers_the_write_in(ana, live_services, monkeypatch):
    monkeypatch.setattr(lookups, "TIMEOUT_SECONDS", 0.3)
    live_services.responding.clear()
    assert "Write in Low Tide" in ana.send_message("/rate Low Tide 4").labels


def test_stalled_lookup_does_not_block_another_chat(ana, live_services):
    live_services.responding.clear()

    async def send_during_lookup():
        session = ConsoleSession(ana.bot.dialogue, "Ana")
        stalled = asyncio.create_task(session.send_text("/rate Low Tide 4"))
        while not live_services.requests and not stalled.done():
            await asyncio.sleep(0.01)
        await ConsoleSession(ana.bot.dialogue, "Ben").send_text("/rate Heat 4")
        assert not stalled.done()
        live_services.responding.set()
        await stalled

    ana.bot.run(send_during_lookup())
    assert get_ratings(ana) == [("Heat", 1995, 4)]


def test_lookups_are_limited_per_user_and_overall(ana, live_services, monkeypatch):
    monkeypatch.setattr(lookups, "MAX_HOURLY_USER_LOOKUPS", 2)
    monkeypatch.setattr(lookups, "MAX_HOURLY_LOOKUPS", 3)
    ana.bot.restart()
    for name in ("Ana", "Ben"):
        for letter in "xyz":
            response = GroupChatClient(ana.bot, name).send_message(f"/rate {name}{letter * 3} 4")
            assert response.find_button("Write in")
    assert get_searches(live_services) == ["Anaxxx", "Anayyy", "Benxxx"]


def test_full_overlay_stops_lookups(ana, live_services, monkeypatch):
    monkeypatch.setattr(lookups, "MAX_OVERLAY_RECORDS", 1)
    ana.click_button("Low Tide (2019)", ana.send_message("/rate Low Tide 4"))
    ana.send_message("/rate Zzyzx 4")
    assert get_searches(live_services) == ["Low Tide"]


def test_obscure_title_in_the_overlay_is_a_question(ana, live_services):
    live_services.add_film("tt9000002", "Zzyzx", 1980, sitelinks=1)
    ana.click_button("Zzyzx (1980)", ana.send_message("/why Zzyzx"))
    assert GroupChatClient(ana.bot, "Ben").send_message("I loved Zzyzx").find_button("None of")
    assert get_ratings(ana) == []
