"""Typed changes to the watchlist and history, and corrections, as conversations."""

import pytest

from tests.dialogue.samples import ALIEN, ALIENS, FARGO, HEAT

CHINATOWN = "tt0071315"


def test_a_title_is_saved_and_removed_by_typing(client):
    assert "now on your watchlist" in client.send_message("add Chinatown to my watchlist")
    assert "taken Chinatown (1974) off" in client.send_message("remove it")
    assert client.send_message("/watchlist").items == []
    client.send_message("/undo")
    assert client.send_message("/watchlist").items == [CHINATOWN]


def test_removal_from_the_watchlist_keeps_a_rating(client):
    client.rate_items(**{FARGO: 4})
    assert "changed nothing" in client.send_message("remove Fargo from my watchlist")
    assert client.send_message("/ratings").items == [FARGO]
    client.send_message("remove my rating of Fargo")
    assert client.send_message("/ratings").items == []


def test_a_doubtful_title_is_saved_only_after_a_click(client):
    question = client.send_message("add Dune to my watchlist")
    assert client.send_message("/watchlist").items == []
    client.click_button("1984", question)
    assert "Dune (1984)" in client.send_message("/watchlist")


def test_reading_means_the_book_on_any_shelf(client):
    assert "by Jane Austen is now in progress" in client.send_message("I'm reading Emma")
    assert client.send_message("/watchlist").items == ["bk-emma"]
    client.send_message("/films")
    assert client.send_message("/watchlist").items == []


@pytest.mark.parametrize(
    "text",
    [
        "don't add Fargo to my watchlist",
        "should I start reading Emma?",
        "my sister is reading Emma",
        "clear my whole watchlist",
        "I haven't seen any of those",
        "I've seen most of those",
        "my wife has seen all of those",
    ],
)
def test_a_message_that_asserts_no_change_stores_nothing(client, text):
    client.send_message("/picks")
    assert client.send_message(text).buttons
    assert "nothing to undo" in client.send_message("/undo")


def test_a_seen_list_is_replaced_and_can_be_undone(client):
    listed_ids = client.send_message("something funny").items
    response = client.send_message("we've seen all of those")
    assert "marked those 7 as seen" in response
    assert len(set(response.items) - set(listed_ids)) == 7
    assert "marking 7 films as seen" in client.send_message("/undo")
    assert client.send_message("/picks").items == listed_ids


def test_an_old_button_does_not_mark_a_later_list(client):
    client.send_message("/picks")
    question = client.send_message("I've seen most of those")
    assert "marked those 7" in client.click_button("All of them")
    client.click_button("All of them", question)
    assert "7 films noted as seen" in client.send_message("how many films have I seen?")


def test_a_correction_moves_a_rating_and_restores_the_earlier_one(client):
    client.rate_items(**{ALIEN: 2})
    client.send_message("I loved Alien")
    assert "Aliens (1986) is now rated 5★" in client.send_message("no I meant Aliens")
    ratings = client.send_message("/ratings")
    assert ratings.items == [ALIENS, ALIEN]
    assert "2★" in ratings
    client.send_message("/undo")
    assert client.send_message("/ratings").items == [ALIEN]


def test_a_correction_moves_only_the_similar_one_of_several_ratings(client):
    client.send_message("I loved Fargo and Alien")
    client.send_message("no, I meant Aliens")
    assert set(client.send_message("/ratings").items) == {FARGO, ALIENS}


def test_a_correction_moves_a_save(client):
    client.send_message("add Alien to my watchlist")
    client.send_message("no, I meant Aliens")
    assert client.send_message("/watchlist").items == [ALIENS]


def test_a_late_correction_asks_before_it_moves_a_rating(client):
    client.rate_items(**{ALIEN: 4})
    client.send_message("/picks")
    question = client.send_message("no, I meant Aliens")
    client.click_button("Yes, move it")
    client.click_button("Yes, move it", question)
    assert client.send_message("/ratings").items == [ALIENS]


def test_a_correction_of_a_card_or_question_leaves_older_ratings(client):
    client.rate_items(**{HEAT: 4})
    client.send_message("Alien")
    card = client.send_message("no, I meant Aliens")
    assert card.items == [ALIENS]
    assert "Not for me" in card.labels
    client.send_message("who directed Alien?")
    assert "James Cameron" in client.send_message("no, I meant Aliens")
    assert client.send_message("/ratings").items == [HEAT]


def test_a_year_is_counted_on_the_shelf_that_the_question_names(client):
    client.send_message("/books")
    client.bot.now = 1_750_000_000  # June 2025
    client.rate_items(**{"bk-emma": 5, "bk-dune": 3})
    client.bot.now = 1_780_000_000  # May 2026
    client.rate_items(**{"bk-persuasion": 4})
    client.send_message("/films")
    response = client.send_message("how many books did I read in 2025?")
    assert "2 books noted as read in 2025, out of 3" in response
    assert "1 book noted as read in 2026" in client.send_message(
        "how many books have I read this year?"
    )


def test_part_of_an_unknown_title_is_not_saved(client):
    client.send_message("add Zorblax Fargo to my watchlist")
    assert FARGO not in client.send_message("/watchlist").items


def test_a_correction_can_give_only_a_year_or_stars(client):
    client.send_message("/rate Dune 1984 4")
    assert "(2021) is now rated 4★" in client.send_message("no I meant the 2021 one")
    assert "(2021): 3★" in client.send_message("I meant 3 stars")


def test_a_command_with_several_titles_is_not_a_list_of_favorites(client):
    client.send_message("save Fargo and Chinatown")
    assert set(client.send_message("/watchlist").items) == {FARGO, CHINATOWN}
    assert client.send_message("/ratings").items == []


def test_a_film_in_progress_can_be_finished_from_the_watchlist(client):
    assert "now in progress" in client.send_message("I'm watching Fargo")
    client.click_button("My watchlist")
    assert "Fargo (1996): 4★" in client.send_message("finished it, 4 stars")
    assert client.send_message("/ratings").items == [FARGO]
