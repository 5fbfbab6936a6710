"""Reviews are stored once, loaded on demand, and kept through every change of an interaction."""

import io
import random
from zipfile import ZipFile

import pytest

from docentbot.bot.dialogue.verbs import Verb
from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.storage import undo, users

HEAT_ID = "tt0113277"
REVIEW = "A twisty plot, and fine acting."


@pytest.fixture
def import_reviews(client, write_file):
    """Return a function that imports `reviews`, keyed by "title,year"."""

    def import_reviews(reviews):
        rows = [f'{title},4,"{review}"' for title, review in reviews.items()]
        preview = client.upload_file(write_file("\n".join(["Title,Year,Stars,Review", *rows])))
        return client.click_button(preview.labels[0])

    return import_reviews


def fetch_texts(client):
    """Return the text of every stored review."""
    rows = client.bot.run(client.bot.database.fetch_rows("SELECT text FROM reviews"))
    return sorted(text for (text,) in rows)


def test_turns_load_only_the_sample_that_the_ranker_reads(
    client, import_reviews, film_curator, monkeypatch
):
    films = list(film_curator.catalog)[:60]
    import_reviews({f'"{film.title}",{film.year}': f"{film.id} {REVIEW * 99}" for film in films})
    loaded_texts, load_review_texts = [], users.load_review_texts

    async def record_texts(*arguments):
        texts = await load_review_texts(*arguments)
        loaded_texts.extend(texts.values())
        return texts

    monkeypatch.setattr(users, "load_review_texts", record_texts)
    for text in ("/help", f"/rate {films[0].id} 2", "/undo", "/ratings"):
        client.send_message(text)
    assert loaded_texts == []

    assert client.send_message("/picks").items
    assert 0 < len(loaded_texts) <= 25
    assert set(map(len, loaded_texts)) == {1_000}


def test_review_survives_rerating_and_is_not_copied_to_undo_steps(client, import_reviews):
    import_reviews({"Heat,1995": REVIEW})
    for stars in (1, 2, 3):
        client.rate_items(**{HEAT_ID: stars})

    assert REVIEW in client.send_message("/review Heat 1995")
    archive = ZipFile(io.BytesIO(client.send_message("/export").messages[0].document.content))
    for name in ("docent.csv", "letterboxd-watched.csv", "everything.json"):
        assert archive.read(name).decode().count(REVIEW) == 1


def test_random_changes_and_undos_restore_each_review(client, read_interactions):
    rng, expected_reviews = random.Random(0), [None]
    for index in range(60):
        action = rng.choice(["write", "write", "rate", "remove", "undo", "undo"])
        if action == "write":
            client.send_message(f"/review Heat 1995: Take {index % 7}")
            expected_reviews.append(f"Take {index % 7}")
        elif action == "rate":
            client.rate_items(**{HEAT_ID: index % 5 + 1})
            expected_reviews.append(expected_reviews[-1])
        elif action == "remove" and expected_reviews[-1]:
            client.click_button("Remove", client.send_message("/review Heat 1995"))
            expected_reviews.append(None)
        elif action == "undo" and len(expected_reviews) > 1:
            client.send_message("/undo")
            expected_reviews.pop()
        heat = read_interactions().get(HEAT_ID)
        assert (heat and heat.review) == expected_reviews[-1]
        assert fetch_texts(client) == sorted(set(filter(None, expected_reviews)))


def test_undo_history_is_limited_by_size(client, monkeypatch):
    monkeypatch.setattr(undo, "MAX_UNDO_CHARACTERS", 2_500)
    for letter in "abcde":
        client.send_message(f"/review Heat 1995: {letter * 1_000}")
    assert fetch_texts(client) == [letter * 1_000 for letter in "cde"]

    for _ in range(3):
        client.send_message("/undo")
    assert fetch_texts(client) == ["c" * 1_000]


def test_rematching_keeps_and_joins_reviews(client, read_interactions):
    unit_of_work = client.bot.database.create_unit_of_work()
    user = client.bot.run(users.load_user(unit_of_work, "local:ana"))
    for item_id, title, year, review in [
        (HEAT_ID, "Heat", 1995, "First."),
        ("old1", "Heat", 1995, "Second."),
        ("old2", "Heat", 1995, "Third."),
        ("old3", "Alien", 1979, "Tense."),
    ]:
        user.put_interaction(Interaction("films", item_id, title, year, review=review))
    user.save(unit_of_work)
    client.bot.run(unit_of_work.commit())

    client.send_message("/help")

    assert {record.item: record.review for record in read_interactions().values()} == {
        HEAT_ID: "First.\n\nSecond.\n\nThird.",
        "tt0078748": "Tense.",
    }


def test_import_without_reviews_keeps_the_stored_ones(
    client, import_reviews, write_file, read_interactions
):
    import_reviews({"Heat,1995": REVIEW})
    preview = client.upload_file(write_file("Title,Year,Stars\nHeat,1995,2"))
    client.click_button(preview.labels[0])

    heat = read_interactions()[HEAT_ID]
    assert (heat.stars, heat.review) == (2, REVIEW)


def test_confirmed_match_joins_both_reviews(client, import_reviews, read_interactions):
    import_reviews({"Heat,1995": "First.", "Heat,1971": "Second."})
    (unmatched_id,) = set(read_interactions()) - {HEAT_ID}

    client.send_callback(f"{Verb.RESOLVE_MATCH}|films|{unmatched_id}|{HEAT_ID}|1")

    assert [record.review for record in read_interactions().values()] == ["First.\n\nSecond."]
