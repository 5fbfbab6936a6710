"""The onboarding interview."""

from tests.dialogue.samples import ALIEN, HEAT


def test_new_user_gets_twelve_questions_and_seven_picks(client):
    response, asked_ids = client.send_message("/start"), []
    assert "1 of about 12" in response
    for _ in range(12):
        asked_ids += response.items
        response = client.click_button("4★")

    assert len(set(asked_ids)) == 12
    assert "7 to start with" in response
    assert len(response.items) == 7
    assert not set(response.items) & set(asked_ids)


def test_interview_ends_with_picks_when_every_item_is_unseen(client):
    response, question_count = client.send_message("/start"), 0
    while "Haven't seen" in response.labels:
        response, question_count = client.click_button("Haven't seen"), question_count + 1

    assert question_count == 12
    assert len(response.items) == 7


def test_next_question_depends_on_previous_answers(client):
    question_sequences = []
    for user, label in ((client, "5★"), (client.create_client("Ben"), "Haven't seen")):
        user.send_message("/start")
        question_sequences.append([user.click_button(label).items for _ in range(4)])

    assert question_sequences[0] != question_sequences[1]


def test_back_removes_the_answer_and_repeats_the_question(client):
    first_question = client.send_message("/start")
    client.click_button("5★")

    assert client.click_button("Back").items == first_question.items
    assert "rated no films" in client.send_message("/ratings")


def test_interview_resumes_at_the_same_question_after_restart(client):
    client.send_message("/start")
    second_question = client.click_button("3★")
    client.bot.restart()

    assert client.send_message("/start").text == second_question.text


def test_repeated_or_stale_click_is_ignored(client):
    first_question = client.send_message("/start")
    second_question = client.click_button("5★")

    assert client.click_button("5★", response=first_question).text == second_question.text
    assert client.click_button("Haven't seen", response=first_question).text == second_question.text
    assert "5★" in client.send_message("/ratings")


def test_answers_can_be_typed(client):
    client.send_message("/start")
    client.send_message("4.5")
    assert "3 of about 12" in client.send_message("haven't seen")
    assert len(client.send_message("enough").items) == 7
    assert "4½★" in client.send_message("/ratings")


def test_favorites_can_be_typed_instead_of_answers(client):
    client.send_message("/start")
    client.send_message("Heat 1995, The Good, the Bad and the Ugly and alien")

    assert set(client.send_message("/ratings").items) == {HEAT, ALIEN, "tt0060196"}
    assert "3 favourites" in client.send_message("/undo")
    assert not client.send_message("/ratings").items


def test_movietweeters_interview_can_be_selected(client):
    default_question = client.create_client("Ben").send_message("/start")
    client.send_message("/settings")
    client.click_button("Method")
    client.click_button("MovieTweeters")
    baseline_question = client.send_message("/interview")

    assert "1 of about 40" in baseline_question
    assert baseline_question.items != default_question.items


def test_genres_are_offered_when_every_item_is_unseen(client, film_curator):
    response = client.send_message("/start")
    for _ in range(12):
        response = client.click_button("Haven't seen")
    assert "Tap a genre" in response
    assert all(
        "Children" in film_curator.catalog.find_item(item_id).genres
        for item_id in client.click_button("Children").items
    )


def test_author_suffix_applies_to_one_favorite_in_a_list(client, book_curator):
    client.send_message("/books")
    response = client.send_message("Emma by Jane Austen, Jane Eyre and Dune")
    assert [book_curator.catalog.find_item(item_id).title for item_id in response.items] == [
        "Emma",
        "Jane Eyre",
        "Dune",
    ]
