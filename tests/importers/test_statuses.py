"""Statuses in imported tables: recognized values, yes/no columns, questions and "in progress"."""

import pytest

from docentbot.engine.domain.history import MAX_STATUS_QUESTIONS
from tests.importers.exports import ALIEN, FARGO, HEAT


def get_status(interaction):
    """Return the name of the one status that `interaction` has."""
    flags = {
        "seen": interaction.seen,
        "unseen": interaction.seen is not None and not interaction.seen,
        "saved": interaction.saved_at,
        "dismissed": interaction.dismissed,
        "in_progress": interaction.in_progress,
    }
    (status,) = (name for name, is_set in flags.items() if is_set)
    return status


@pytest.mark.parametrize(
    ("headings", "cells", "expected"),
    [
        ("Status", "Watched", "seen"),
        ("Status", "Watch later", "saved"),
        ("Status", "Must watch", "saved"),
        ("Status", "Haven’t seen", "unseen"),
        ("Status", "Never watched", "unseen"),
        ("Shelf", "read-next", "saved"),
        ("Shelf", "not-interested", "dismissed"),
        ("Shelf", "will-not-read", "dismissed"),
        ("Shelf", "never-finished", "dismissed"),
        ("Shelf", "currently-reading", "in_progress"),
        ("Watched", "Yes", "seen"),
        ("Watched", "No", "unseen"),
        ("Seen?", "FALSE", "unseen"),
        ("Have you seen it (y/n)", "✓", "seen"),
        ("Watched", "0", "unseen"),
        ("Watched", "25 March 2021", "seen"),
        ("Watched,Watchlist", "no,yes", "saved"),
        ("Status", "Maybe watched", None),
        ("Status", "Already bought", None),
        ("Status,Review", "Lent out,Looks good", None),
        ("Status,Date watched", "Cinema trip,2021-03-25", None),
        ("Watched", "half", None),
    ],
)
def test_status_is_recognized_or_the_row_is_skipped(create_plan, headings, cells, expected):
    plan = create_plan(f"Title,Year,{headings}\nHeat,1995,{cells}\n")
    assert list(map(get_status, plan.changes)) == ([expected] if expected else [])
    assert plan.problem_counts["other_shelf"] == (expected is None)


def test_statuses_that_mean_not_seen_keep_the_watchlist(import_file, read_interactions):
    import_file("Title,Year,Status\nHeat,1995,watchlist\nAlien,1979,watchlist\n")
    import_file(
        "Title,Year,Status\nHeat,1995,Watch later\nAlien,1979,Haven't seen\nFargo,1996,Watched\n"
    )
    interactions = read_interactions().values()
    assert {interaction.item for interaction in interactions if interaction.seen} == {FARGO}
    assert {interaction.item for interaction in interactions if interaction.saved_at} == {
        HEAT,
        ALIEN,
    }


def test_blank_yes_no_cell_prompts_for_its_meaning(client, write_file):
    table = "Title,Year,Rating,Watched\nHeat,1995,4,x\nAlien,1979,5,x\nFargo,1996,,\n"
    assert "list for later?" in client.upload_file(write_file(table))


def test_each_distinct_unknown_status_is_asked_about_once(client, write_file, read_interactions):
    table = "Title,Year,Status\nJaws,1975,Meh\nHeat,1995,<b>Pile\n"
    table += "Alien,1979,<B>PILE\nFargo,1996,Halfway\n"
    assert "2 titles" in client.upload_file(write_file(table))
    assert "meh" in client.click_button("For later")
    client.bot.restart()
    assert "halfway" in client.click_button("Leave out")
    preview = client.click_button("In progress")
    assert "1 skipped" in preview
    assert "1 in progress" in preview
    client.click_button("Import")
    statuses = {item: get_status(interaction) for item, interaction in read_interactions().items()}
    assert statuses == {HEAT: "saved", ALIEN: "saved", FARGO: "in_progress"}


def test_statuses_beyond_the_question_limit_are_skipped(client, write_file):
    rows = "".join(f"Film {number},2000,box {number}\n" for number in range(50))
    client.upload_file(write_file("Title,Year,Status\n" + rows))
    for _ in range(MAX_STATUS_QUESTIONS):
        response = client.click_button("For later")
    assert f"{50 - MAX_STATUS_QUESTIONS} skipped" in response


@pytest.mark.parametrize("ending", ["button", "rating", "import"])
def test_title_in_progress_is_listed_and_not_picked_until_it_ends(
    client, import_file, read_interactions, ending
):
    client.rate_items(**{HEAT: 5, ALIEN: 5, FARGO: 4})
    item_id = client.send_message("/picks").items[0]
    import_file(f"Const,Status\n{item_id},watching\n")
    assert item_id not in client.send_message("/picks").items
    assert "in progress" in client.send_message("/watchlist")
    assert "In progress." in client.click_button("1")
    if ending == "button":
        client.click_button("Seen it")
    elif ending == "rating":
        client.rate_items(**{item_id: 3})
    else:
        import_file(f"Const,Status\n{item_id},watched\n")
    assert get_status(read_interactions()[item_id]) == "seen"
    assert not client.send_message("/watchlist").items
