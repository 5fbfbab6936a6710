"""The /tweeters command: finding and following similar raters."""

import re

import pytest

from docentbot.engine.storage.surveys import load_surveys
from tests.dialogue.samples import CRIME_RATINGS


@pytest.fixture
def crime_fan(client):
    """Return a client whose user has `CRIME_RATINGS`."""
    client.rate_items(**CRIME_RATINGS)
    return client


def parse_threshold(response):
    """Return the match threshold shown in `response`, in percent."""
    return int(re.search(r"at (\d+)% or more", response.text)[1])


def test_starter_raters_are_labeled_as_movielens_members(crime_fan):
    cards = crime_fan.send_message("/tweeters")

    assert "MovieLens members" in cards
    assert "tweeter" not in cards
    assert cards.text.count("% match") == 3
    assert "You both love" in cards
    assert "Would add" in cards


def test_user_without_ratings_is_offered_the_interview(client):
    assert client.send_message("/tweeters").labels == ["Ask me questions"]


def test_each_follow_changes_at_least_three_picks(crime_fan):
    before = crime_fan.send_message("/picks").items
    for _ in range(3):
        crime_fan.send_message("/tweeters")
        name = crime_fan.last_response.find_button("Follow ").label.removeprefix("Follow ")
        crime_fan.click_button("Follow ")
        revised_picks = crime_fan.click_button("Revised picks")
        new_ids = set(revised_picks.items) - set(before)

        assert len(new_ids) >= 3
        assert f"{len(new_ids)} are new" in revised_picks
        assert name in revised_picks
        before = revised_picks.items


def test_unfollowing_restores_the_list(crime_fan):
    before = crime_fan.send_message("/picks").items
    crime_fan.send_message("/tweeters")
    crime_fan.click_button("Follow ")
    crime_fan.click_button("Revised picks")
    crime_fan.send_message("/tweeters")
    crime_fan.click_button("Unfollow")

    assert crime_fan.send_message("/picks").items == before


def test_match_threshold_can_be_raised_and_lowered(crime_fan):
    default_response = crime_fan.send_message("/tweeters")
    wider_response = crime_fan.click_button("Wider")

    assert (
        parse_threshold(crime_fan.click_button("Closer", response=default_response))
        >= parse_threshold(default_response)
        >= parse_threshold(wider_response)
    )
    assert "12 MovieLens members" in wider_response
    assert wider_response.find_button("Follow ").label not in default_response.labels


def test_rater_favorites_can_be_browsed(crime_fan):
    crime_fan.send_message("/tweeters")
    favorites = crime_fan.click_button("Their films")

    assert len(favorites.items) == 10
    assert crime_fan.click_button("4").items == favorites.items[3:4]
    assert crime_fan.click_button("Back").items == favorites.items


def test_exhausted_followed_favorites_are_reported(crime_fan):
    crime_fan.send_message("/tweeters")
    crime_fan.click_button("Follow ")
    crime_fan.click_button("Revised picks")
    pages = (crime_fan.click_button("More") for _ in range(100))
    exhausted_page = next(page for page in pages if "no more favourites" in page)

    assert len(exhausted_page.items) == 7


def test_survey_stores_three_answers_and_is_not_offered_again_immediately(crime_fan):
    crime_fan.send_message("/tweeters")
    crime_fan.click_button("Follow ")
    crime_fan.click_button("Revised picks")
    for label in ("How was this list", "Yes", "Somewhat", "No"):
        crime_fan.click_button(label)

    [survey] = crime_fan.bot.run(load_surveys(crime_fan.bot.database, "films"))
    assert survey[:3] == (3, 2, 1)
    assert 0 < survey.measured_diversity < 1
    crime_fan.send_message("/tweeters")
    crime_fan.click_button("Follow ")
    assert "How was" not in str(crime_fan.click_button("Revised picks").labels)
