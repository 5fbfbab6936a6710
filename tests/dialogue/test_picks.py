"""Recommendation lists and item cards."""

import re

import pytest

from tests.dialogue.samples import ALIEN, ALIENS, CRIME_RATINGS, HEAT

SECONDS_PER_DAY = 86_400


@pytest.fixture
def crime_fan(client):
    """Return a client whose user has `CRIME_RATINGS`."""
    client.rate_items(**CRIME_RATINGS)
    return client


def test_picks_work_without_start_command(client):
    response = client.send_message("/picks")

    assert len(response.messages) == 1
    assert len(response.items) == 7
    assert "Ask me questions" in response.labels


def test_list_is_stable_until_ratings_change(crime_fan):
    initial_picks = crime_fan.send_message("/picks")
    crime_fan.click_button("♡2")
    crime_fan.bot.restart()
    crime_fan.advance_clock(3 * SECONDS_PER_DAY)
    assert crime_fan.send_message("/picks").text == initial_picks.text

    crime_fan.send_message(f"/rate {ALIEN} 5")
    assert crime_fan.send_message("/picks").items != initial_picks.items


def test_pagination_never_repeats_items_and_double_click_is_idempotent(crime_fan):
    pages = [crime_fan.send_message("/picks")]
    pages += [crime_fan.click_button("More") for _ in range(5)]
    item_ids = [item for page in pages for item in page.items]

    assert len(set(item_ids)) == len(item_ids) == 42
    assert crime_fan.click_button("More", response=pages[-2]).items == pages[-1].items


def test_reasons_in_a_list_cite_varied_evidence(crime_fan):
    reasons = re.findall(r"\. ([^\n]+)\n\n", crime_fan.send_message("/picks").text + "\n\n")

    assert len(reasons) >= 7
    assert max(map(reasons.count, reasons)) <= 2 < len(set(reasons))


def test_card_has_prediction_reason_link_and_all_buttons(crime_fan):
    first_id = crime_fan.send_message("/picks").items[0]
    card = crime_fan.click_button("1")

    assert card.items == [first_id]
    assert re.search(r"About \d\.\d★ for you", card.text)
    assert f"imdb.com/title/{first_id}" in card
    assert {"Save", "Seen it", "Not for me", "Why?", "More like this"} <= set(card.labels)
    assert card.messages[0].in_place


def test_card_reuses_the_list_prediction_until_ratings_change(crime_fan):
    list_response = crime_fan.send_message("/picks")
    stars = re.search(r"\d\.\d★", list_response.text)[0]
    card = crime_fan.click_button("1")
    crime_fan.bot.restart()
    assert f"About {stars}" in card
    assert crime_fan.click_button("1", response=list_response).text == card.text

    crime_fan.rate_items(**dict.fromkeys(CRIME_RATINGS, 1))
    assert f"About {stars}" not in crime_fan.click_button("1", response=list_response)


def test_list_stored_without_card_data_still_opens_cards(crime_fan):
    list_response = crime_fan.send_message("/picks")
    card = crime_fan.click_button("1")
    unit_of_work = crime_fan.bot.database.create_unit_of_work()
    for row in range(7):
        path = f'$."picks:films".lines[{row}][4]'
        unit_of_work.queue_write("UPDATE people SET notes = json_remove(notes, ?)", (path,))
    crime_fan.bot.run(unit_of_work.commit())

    assert crime_fan.send_message("/picks").text == list_response.text
    assert crime_fan.click_button("1").text == card.text


@pytest.mark.parametrize("labels", [["Not for me"], ["Seen it"], ["Seen it", "4★"]])
def test_dismissed_or_seen_item_is_replaced_permanently(crime_fan, labels):
    before = crime_fan.send_message("/picks").items
    crime_fan.click_button("3")
    for label in labels:
        crime_fan.click_button(label)
    after = crime_fan.click_button("My picks").items

    assert [old_id == new_id for old_id, new_id in zip(before, after, strict=True)].count(
        False
    ) == 1
    assert before[2] not in after
    crime_fan.advance_clock(2 * SECONDS_PER_DAY)
    crime_fan.send_message(f"/rate {ALIEN} 4")
    assert (
        before[2]
        not in crime_fan.send_message("/picks").items + crime_fan.click_button("More").items
    )


def test_saved_and_marked_items_appear_on_the_watchlist(crime_fan):
    picks = crime_fan.send_message("/picks").items
    crime_fan.click_button("♡2")
    crime_fan.click_button("1")
    crime_fan.click_button("Save")

    assert crime_fan.send_message("/watchlist").items == picks[:2]
    assert len(crime_fan.send_message("/ratings").items) == len(CRIME_RATINGS)
    crime_fan.send_message("/watchlist")
    assert set(crime_fan.click_button("Choose for me").items) == set(picks[:2])


def test_more_like_this_adds_a_removable_filter(crime_fan):
    default_picks = crime_fan.send_message("/picks")
    crime_fan.send_message("Aliens")
    similar_picks = crime_fan.click_button("More like this")

    assert "like Aliens" in similar_picks
    assert ALIENS not in similar_picks.items
    assert similar_picks.items != default_picks.items
    assert crime_fan.click_button("✕ like Aliens").items == default_picks.items


def test_variety_buttons_change_the_list(crime_fan):
    default_picks = crime_fan.send_message("/picks").items
    high_variety_picks = crime_fan.click_button("Bolder")

    assert high_variety_picks.items != default_picks
    assert "Bolder" not in high_variety_picks.labels
    assert crime_fan.click_button("Safer").items == default_picks


def test_exhausted_shelf_is_reported_and_can_be_reset(crime_fan):
    crime_fan.send_message("/books")
    response = first_page = crime_fan.send_message("/picks")
    while response.items:
        response = crime_fan.click_button("More")

    assert "That is everything" in response
    assert crime_fan.click_button("Start over").items == first_page.items


def test_old_button_applies_to_its_original_shelf(crime_fan):
    card = crime_fan.send_message("Aliens")
    crime_fan.send_message("/books")
    crime_fan.click_button("Save", response=card)

    assert not crime_fan.send_message("/watchlist").items
    crime_fan.send_message("/films")
    assert crime_fan.send_message("/watchlist").items == [ALIENS]
    assert HEAT in crime_fan.send_message("/ratings").items


def test_film_ratings_personalize_book_picks(client, book_curator):
    client.send_message(
        "The Shining 1980, The Exorcist, Halloween 1978, Carrie 1976, Night of the Living Dead 1968"
    )
    assert "head start" in client.send_message("/books")
    picks = client.send_message("/picks").items

    assert sum("Horror" in book_curator.catalog.find_item(item_id).genres for item_id in picks) >= 3
