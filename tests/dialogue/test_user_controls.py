"""Explanations, corrections, settings and data deletion."""

import pytest

from tests.dialogue.samples import ALIEN, CRIME_RATINGS


@pytest.fixture
def crime_fan(client):
    """Return a client whose user has `CRIME_RATINGS`."""
    client.rate_items(**CRIME_RATINGS)
    return client


def count_genre(curator, response, genre):
    """Return the number of items in `response` that have `genre`."""
    return sum(genre in curator.catalog.find_item(item_id).genres for item_id in response.items)


def test_why_explains_any_item_without_fabricating_quotations(crime_fan):
    response = crime_fan.send_message("/why Casino")

    assert "What counted" in response
    assert "What people like you choose" in response
    assert "“" not in response
    assert crime_fan.send_message(f"/why {ALIEN}").items == [ALIEN]


def test_muted_film_is_removed_from_evidence(crime_fan):
    crime_fan.send_message("/picks")
    crime_fan.send_message("/why 1")
    title = crime_fan.last_response.find_button("Don't use").label.removeprefix("Don't use ")
    response = crime_fan.click_button("Don't use")

    assert response.text.count(title) == 1
    assert title in crime_fan.send_message("/ratings")
    crime_fan.send_message("/settings")
    crime_fan.click_button("Corrections")
    assert "No corrections" in crime_fan.click_button(title[:10])


def test_downweighting_a_genre_takes_effect_immediately(crime_fan, film_curator):
    before = count_genre(film_curator, crime_fan.send_message("/picks"), "Crime")
    crime_fan.send_message("/why Casino")

    assert count_genre(film_curator, crime_fan.click_button("Less crime"), "Crime") < before


def test_blocked_genre_is_never_recommended(crime_fan, film_curator):
    crime_fan.send_message("/settings")
    crime_fan.click_button("Blocked genres")
    crime_fan.click_button("Drama")

    assert count_genre(film_curator, crime_fan.click_button("My picks"), "Drama") == 0
    assert count_genre(film_curator, crime_fan.click_button("More"), "Drama") == 0


def test_list_and_explanation_lengths_are_configurable(crime_fan):
    crime_fan.send_message("/picks")
    long_card = crime_fan.click_button("1").text
    crime_fan.send_message("/settings")
    for label in ("List length", "10", "Explanations", "1"):
        crime_fan.click_button(label)

    assert len(crime_fan.click_button("My picks").items) == 10
    assert len(crime_fan.click_button("1").text.splitlines()) < len(long_card.splitlines())


def test_obscure_picks_have_fewer_ratings(crime_fan, film_curator):
    def compute_mean_popularity(response):
        return film_curator.shelf.rating_matrix.rating_counts[
            film_curator.catalog.get_indices(response.items)
        ].mean()

    default_popularity = compute_mean_popularity(crime_fan.send_message("/picks"))
    crime_fan.send_message("/settings")
    crime_fan.click_button("Popular or obscure")
    crime_fan.click_button("Obscure")

    assert compute_mean_popularity(crime_fan.click_button("My picks")) < 0.7 * default_popularity


def test_review_sets_preferred_appeal_elements(crime_fan):
    response = crime_fan.send_message(
        "/review Star Wars: Episode IV - A New Hope: fast-paced: it never drags."
    )

    assert "Star Wars: Episode IV" in response
    assert "its pace" in response
    assert "your reviews" in crime_fan.send_message("/taste")


def test_review_text_can_be_sent_in_a_separate_message(crime_fan):
    crime_fan.send_message("/review Fargo")
    assert "characters" in crime_fan.send_message("Such quirky characters.")
    assert "Such quirky characters." in crime_fan.send_message("/review Fargo")


def test_forget_removes_user_data_from_database_files(crime_fan, home):
    crime_fan.create_client("Ben").send_message("/rate Fargo 3")
    crime_fan.send_message("/review Fargo: a secret opinion")
    crime_fan.send_message("/picks")
    crime_fan.send_message("/forget")
    crime_fan.click_button("Yes")

    file_bytes = b"".join(path.read_bytes() for path in home.glob("people.*"))
    assert b"secret opinion" not in file_bytes
    assert b"local:ana" not in file_bytes
    assert b"local:ben" in file_bytes


def test_expired_confirmation_deletes_nothing(crime_fan):
    question = crime_fan.send_message("/forget")
    crime_fan.click_button("No")

    assert "expired" in crime_fan.click_button("Yes", response=question)
    assert crime_fan.send_message("/ratings").items
