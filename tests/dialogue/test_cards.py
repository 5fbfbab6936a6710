"""Premises, facts and search links on cards and lists, and requests by language or country."""

import json
import zipfile
from io import BytesIO
from urllib.parse import parse_qs, urlsplit

import pytest

from docentbot.bot.dialogue.events import Chat, InlineSearch, TextMessage
from docentbot.bot.telegram.inbound.updates import TelegramUser
from docentbot.bot.telegram.outbound.markup import split_html
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.shelf_manager import ShelfManager
from tests.chat_client import ChatResponse
from tests.dialogue.test_requests import parse_filter_labels

PREMISE = "A ferry pilot finds a <stowaway> & turns back."


def create_record(id, title, genre, languages="", country="", **fields):
    """Return a film of 2020 whose `languages` are separated by spaces."""
    origin = {"languages": languages.split(), "countries": [country] if country else []}
    return ItemRecord(id, title, 2020, [genre], **origin, **fields)


FILMS = [
    create_record(
        "ko", "Salt & Ferry", "Thriller", "Korean English", "South Korea",
        premise=PREMISE, summary="Unused.", min_age=15, content_notes=["gore", "language"],
    ),
    create_record("ko2", "Noodle Wedding", "Comedy", "Korean", "South Korea", content_notes=[]),
    create_record("fr", "Two Bakers", "Comedy", "French", "Belgium", summary="Rivals bake. " * 90),
    create_record("mx", "Dry River", "Thriller", "Spanish", "Mexico", certification="R"),
    create_record("us", "Motel Nine", "Comedy", "English French", "United States", tags=["mexico"]),
    create_record("us2", "Exit Ramp", "Thriller", "English", "United States"),
    create_record("gb", "Wet Tuesday", "Comedy", "English", "United Kingdom"),
    create_record("unknown", "Lost Reel", "Comedy"),
]  # fmt: skip


def open_shelf(client, records, medium="film"):
    """Build a shelf of `records` and switch `client` to it."""
    ShelfManager(client.bot.home).create_shelf("club", medium, [Dataset(records)])
    client.send_message("/shelves club")


@pytest.fixture
def viewer(client):
    open_shelf(client, FILMS)
    return client


def show_card(client, item_id):
    return client.send_message(f"/start title-{item_id}")


def test_card_leads_with_the_premise_and_marks_estimates(viewer):
    card = show_card(viewer, "ko")
    assert card.text.splitlines()[:2] == ["Salt & Ferry (2020)", PREMISE]
    assert "In Korean · Roughly 15+ (my estimate)\nMay include: gore, strong language" in card
    assert "Listed as" not in card
    assert "In Spanish · Mexico · Listed as R" in show_card(viewer, "mx")
    assert "Nothing to warn of" in show_card(viewer, "ko2")
    card = show_card(viewer, "fr")
    assert card.text.splitlines()[1].startswith("Rivals bake.")
    assert len(card.text) < 1024
    card = show_card(viewer, "us")
    assert not any(text in card for text in ("English", "United States", "warn", "None"))


def test_list_shows_premises_unless_explanations_are_one_sentence(viewer):
    assert PREMISE in viewer.send_message("thrillers")
    viewer.send_message("/settings")
    viewer.click_button("Explanations")
    viewer.click_button("1")
    response = viewer.send_message("thrillers")
    assert "ko" in response.items
    assert PREMISE not in response


def test_longest_list_fits_in_one_message(client):
    records = [
        create_record(f"f{index}", f"{index} {'🎬🎬 ' * 40}", "Drama", premise="🎬🎬🎬 " * 200)
        for index in range(12)
    ]
    open_shelf(client, records)
    client.send_message("/settings")
    client.click_button("List length")
    client.click_button("10")
    response = client.send_message("/picks")
    assert len(response.items) == 10
    assert "🎬🎬🎬" in response
    assert len(split_html(response.messages[0].text)) == 1


def test_country_is_set_from_a_card_and_exported(viewer):
    card = show_card(viewer, "ko")
    assert parse_qs(urlsplit(card.find_button("Trailer").url).query) == {
        "search_query": ["Salt & Ferry 2020 trailer"]
    }
    assert card.find_button("Where to watch").url.endswith("site%3Ajustwatch.com")
    viewer.click_button("My country")
    card = viewer.click_button("Germany")
    expected_url = "https://www.justwatch.com/de/Suche?q=Salt%20%26%20Ferry"
    assert card.find_button("Where to watch").url == expected_url
    assert "My country" not in card.labels
    with zipfile.ZipFile(
        BytesIO(viewer.send_message("/export").messages[0].document.content)
    ) as archive:
        user_row = json.loads(archive.read("everything.json"))["people"][0]
    assert json.loads(user_row["preferences"])["country"] == "DE"


def test_country_is_typed_and_can_be_undone(viewer):
    viewer.send_message("/settings")
    viewer.click_button("Country")
    assert "don't know a country called <Narnia>" in viewer.send_message("<Narnia>")
    assert "Country: United Kingdom" in viewer.send_message("the uk")
    assert "Country: Kenya" in viewer.send_message("/settings country kenya")
    assert "Kenya" in show_card(viewer, "ko").find_button("Where to watch").url
    viewer.send_message("/undo")
    assert "/uk/search?q=" in show_card(viewer, "ko").find_button("Where to watch").url


@pytest.mark.parametrize(
    ("language_code", "expected_location"),
    [("pt-br", "justwatch.com/br/busca"), ("de", "duckduckgo"), ("zh-hans", "duckduckgo")],
)
def test_country_defaults_to_the_telegram_region(viewer, language_code, expected_location):
    sender = TelegramUser(id=7, language_code=language_code).to_sender()
    event = TextMessage(Chat(sender.id), sender, "/start title-ko")
    card = ChatResponse(viewer.bot.run(viewer.bot.dialogue.handle_event(event)))
    assert expected_location in card.find_button("Where to watch").url


def test_inline_card_has_the_premise_and_no_country(viewer):
    sender = TelegramUser(id=7, language_code="pt-br").to_sender()
    event = InlineSearch(Chat(sender.id), sender, "Salt & Ferry")
    card = viewer.bot.run(viewer.bot.dialogue.handle_event(event))[0].cards[0]
    assert card.description == PREMISE
    assert "youtube.com" in card.text
    assert "/br/" not in card.text


def test_book_card_links_to_a_library_search(client):
    open_shelf(client, [ItemRecord("b", "Low Tide", creators=["Ann Ash"])], "book")
    urls = [button.url for button in show_card(client, "b").buttons if button.url]
    assert urls == ["https://search.worldcat.org/search?q=Low%20Tide%20Ann%20Ash"]


def test_requests_filter_by_main_language_and_country(viewer):
    for text, expected_ids in {
        "korean thrillers": {"ko"},
        "french comedies": {"fr"},
        "korean or french comedies": {"ko2", "fr"},
        "a british comedy": {"gb"},
        "something from Mexico": {"mx"},
        "a comedy, nothing in english": {"ko2", "fr"},
        "a comedy, not french": {"ko2", "us", "gb", "unknown"},
        "foreign language thrillers": {"ko", "mx"},
        "a thriller with no subtitles": {"us2"},
    }.items():
        assert set(viewer.send_message(text).items) == expected_ids, text
    assert set(viewer.send_message("something about Mexico").items[:2]) == {"us", "mx"}


def test_origin_filter_is_replaced_by_a_follow_up_and_removable(viewer):
    viewer.send_message("korean thrillers")
    assert parse_filter_labels(viewer.send_message("but mexican")) == {"thriller", "from Mexico"}
    assert parse_filter_labels(viewer.click_button("✕ from Mexico")) == {"thriller"}
