"""The /rate, /ratings and /undo commands."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docentbot.engine.nlu.stars import split_stars
from tests.dialogue.samples import FARGO, HEAT, TOY_STORY, TOY_STORY_3


@pytest.mark.parametrize(
    "text",
    [
        "Fargo 4.5",
        "fargo 1996 4,5",
        "Fargo (1996): 4½",
        "FARGO 9/10",
        "Fargo - 4.5 stars",
        "Fargo ★★★★½",
    ],
)
def test_rate_accepts_several_input_formats(client, text):
    assert client.send_message(f"/rate {text}").text == "Fargo (1996): 4½★."


@given(st.text(st.characters(categories=["L"]), min_size=1), st.integers(1, 10))
def test_any_title_is_split_from_any_star_value(title, half_stars):
    assert split_stars(f"{title} {half_stars / 2:g}") == (title, half_stars / 2)
    assert split_stars(f"{title} {half_stars}/10") == (title, half_stars / 2)


def test_rate_disambiguates_items_with_the_same_title(client):
    question = client.send_message("/rate Cape Fear 4")
    assert {"Cape Fear (1962)", "Cape Fear (1991)"} <= set(question.labels)
    assert not client.create_client("Ana").send_message("/ratings").items

    assert "Cape Fear (1962): 4★" in client.click_button("1962")


def test_number_in_a_title_is_not_parsed_as_stars(client):
    assert "How many stars for Apollo 13" in client.send_message("/rate Apollo 13")
    assert "Apollo 13 (1995): 3★" in client.send_message("3")


def test_number_that_may_be_sequel_or_stars_prompts_for_clarification(client):
    client.send_message("/rate Toy Story 1995 5")
    assert "Do you mean Toy Story 3 (2010), or 3★ for Toy Story" in client.send_message(
        "/rate Toy Story 3"
    )
    client.click_button("Toy Story 3")
    client.click_button("4★")

    ratings = client.send_message("/ratings")
    assert ratings.items == [TOY_STORY_3, TOY_STORY]
    assert "Toy Story (1995) · 5★" in ratings
    client.send_message("/rate Toy Story 2")
    assert "2★, changed from 5★" in client.click_button("2★ for Toy Story")
    assert "Toy Story (1995): 3★" in client.send_message("/rate Toy Story 3★")


@pytest.mark.parametrize("stars", ["0", "7", "-1"])
def test_out_of_range_stars_are_rejected(client, stars):
    assert "Stars run from ½ to 5" in client.send_message(f"/rate Fargo {stars}")
    assert not client.send_message("/ratings").items


def test_unknown_title_is_escaped_in_the_reply(client):
    response = client.send_message("/rate <b>Qqxz</b> & {{ 7*7 }} 4")

    assert "can't find <b>Qqxz</b> & {{ 7*7 }}" in response


def test_ratings_can_be_paginated_searched_updated_and_removed(client, film_curator):
    client.rate_items(**dict.fromkeys(film_curator.catalog.ids[:12], 3))
    client.rate_items(**{FARGO: 4})
    assert client.send_message("/ratings").items[0] == FARGO
    assert len(client.last_response.items) == 10
    assert len(client.click_button("Next").items) == 3

    assert client.send_message("/ratings farg").items == [FARGO]
    client.click_button("1")
    assert "changed from 4★" in client.click_button("2½★")
    client.send_message("/ratings farg")
    client.click_button("1")
    client.click_button("Remove rating")
    assert FARGO not in client.send_message("/ratings").items


def test_undo_reverts_changes_in_reverse_order(client):
    client.rate_items(**{HEAT: 5})
    client.rate_items(**{HEAT: 2})

    assert "2★ for Heat" in client.send_message("/undo")
    assert "5★" in client.send_message("/ratings")
    client.send_message("/undo")
    assert not client.send_message("/ratings").items
    assert "nothing to undo" in client.send_message("/undo")
