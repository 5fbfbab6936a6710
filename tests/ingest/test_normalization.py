"""Normalization of titles, credits and series."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.sources.goodreads import create_goodreads_record
from docentbot.engine.text.credits import extract_directors, parse_credits
from docentbot.engine.text.titles import (
    collapse_whitespace,
    parse_movielens_title,
    sanitize_url,
    split_series,
)
from tests.labels.tables import load_label_rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Good, the Bad and the Ugly, The (Buono, il, Il) (1966)",
            "The Good, the Bad and the Ugly",
        ),
        ("Lord of the Rings, The: Two Towers (2002)", "The Lord of the Rings: Two Towers"),
        ("Avventura, L' (1960)", "L'Avventura"),
        ("Die, Mommie, Die (2003)", "Die, Mommie, Die"),
        ("(500) Days of Summer (2009)", "(500) Days of Summer"),
        ("Birdman: Or (The Virtue) (2014)", "Birdman: Or (The Virtue)"),
        ("1984 (1956)", "1984"),
    ],
)
def test_titles_are_converted_to_display_form(text, expected):
    assert parse_movielens_title("tt1", text).title == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Austen, Jane, 1775-1817", ["Jane Austen"]),
        ("Le Guin, Ursula K.", ["Ursula K. Le Guin"]),
        ("Terry Pratchett, Neil Gaiman", ["Terry Pratchett", "Neil Gaiman"]),
        ("Pratchett, Terry; Gaiman, Neil", ["Terry Pratchett", "Neil Gaiman"]),
        ("Martin Luther King, Jr.", ["Martin Luther King Jr."]),
        ("Vonnegut, Kurt, Jr.", ["Kurt Vonnegut Jr."]),
        ("Joel and Ethan Coen", ["Joel and Ethan Coen"]),
        ("Plato|Homer", ["Plato", "Homer"]),
    ],
)
def test_credits_are_split_into_names(text, expected):
    assert parse_credits(text) == expected


def test_director_of_an_earlier_version_is_not_credited():
    text = "Based on the 1946 French film directed by Jean Roy, it was directed by Al Day."
    assert extract_directors(text) == ["Al Day"]


def test_film_series_are_inferred_only_from_unambiguous_titles(merge_records):
    years_by_title = {
        "Gale": 1980,
        "Gale II": 1983,
        "Gale 3: The Calm": 1986,
        "Gale 8": 1990,
        "Ethelred III": 1995,
        "Drift 2: Further Out": 2001,
    }
    records = [ItemRecord(title, title, year) for title, year in years_by_title.items()]
    films = merge_records("film", Dataset(records)).values()
    assert [(film.series, film.series_number, film.standalone) for film in films] == [
        ("Gale", 1, True),
        ("Gale", 2, False),
        ("Gale", 3, False),
        (None, None, True),
        (None, None, True),
        ("Drift", 2, False),
    ]


def test_series_labels_match_by_id_or_by_title_and_year(merge_records):
    records = [ItemRecord("tt0090605", "Aliens", 1986), ItemRecord("dvd-7", "Toy Story 4", 2019)]
    aliens, toy_story = merge_records("film", Dataset(records)).values()
    assert (aliens.series, aliens.series_number) == ("Alien", 2)
    assert (toy_story.series, toy_story.series_number) == ("Toy Story", 4)


def test_labeled_film_without_an_id_matches_by_each_title(merge_records):
    rows = [row for row in load_label_rows("film_series") if not row["id"]]
    for variant_index in (0, -1):
        records = [
            ItemRecord(str(index), row["title"].split("|")[variant_index], int(row["year"]))
            for index, row in enumerate(rows)
        ]
        films = merge_records("film", Dataset(records)).values()
        assert [(film.series, film.series_number) for film in films] == [
            (row["series"], int(row["number"])) for row in rows
        ]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Ebb / Flow", True),
        ("The Tides Trilogy", True),
        ("Tides Boxed Set (Tides, #1-3)", True),
        ("Ebb (The Tides Trilogy, #1)", False),
        ("Ebb: Book One of the Tides Trilogy", False),
        ("Bird Box", False),
    ],
)
def test_box_sets_are_distinguished_from_single_books(title, expected):
    assert create_goodreads_record(1, title, "Ann Ash", None).bundle == expected


def test_labeled_book_retains_its_main_genre(merge_records):
    records = [
        ItemRecord("gr1", "The Shining", genres=["Mystery"], creators=["Stephen King"]),
        ItemRecord("gr2", "Gale", genres=["Horror", "Thriller"]),
    ]
    assert merge_records("book", Dataset(records))["gr1"].genres == ["Mystery", "Horror"]


def test_series_names_are_unified_and_disambiguated_by_author(merge_records):
    rows = [("Tides", 1, "Ann Ash"), ("The Tides", 2, "Ann Ash")]
    rows += [("After", 1, "Ann Ash"), ("After", 1, "Bo Birch")]
    records = [
        ItemRecord(
            str(index), f"Book {index}", creators=[author], series=series, series_number=number
        )
        for index, (series, number, author) in enumerate(rows)
    ]
    names = [book.series for book in merge_records("book", Dataset(records)).values()]
    assert names == ["Tides", "Tides", "After (Ann Ash)", "After (Bo Birch)"]


@given(st.text(alphabet="ab ,()#1.\n\x1b\u202eThe", min_size=1) | st.text(min_size=1))
def test_normalizing_any_text_preserves_a_nonempty_title(text):
    line = collapse_whitespace(text)
    assert collapse_whitespace(line) == line
    assert not {"\n", "\x1b", "\u202e"} & set(line)
    assert (
        bool(parse_movielens_title("tt1", line).title) == bool(split_series(line)[0]) == bool(line)
    )
    assert all(parse_credits(text))


@pytest.mark.parametrize(
    "text", ["javascript:alert(1)", "file:///x", 'https://a.org/"><b', "shelf 3"]
)
def test_only_valid_http_urls_become_links(text):
    assert sanitize_url(text) is None
