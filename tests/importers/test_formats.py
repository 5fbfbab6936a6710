"""Parsing of each service's export format and of user-edited tables."""

import csv
import io
from contextlib import suppress
from datetime import UTC, datetime
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docentbot.engine.domain.errors import DocentError
from tests.importers import exports
from tests.importers.exports import ALIEN, AMELIE, FARGO, HEAT

_CELL = st.text(alphabet="Heat 19500.,/★%-=\n\x1b", max_size=8) | st.sampled_from(
    ["Heat", "1995", "4", "0", "2021-03-25", "read", "tt0113277"]
)


def get_matched_stars(import_plan):
    """Return the stars of each matched item in `import_plan`, keyed by item id."""
    return {
        interaction.item: interaction.stars
        for interaction in import_plan.changes
        if interaction.item[0] != "?"
    }


def parse_date_timestamp(text):
    """Return the Unix time of midnight UTC on the ISO date `text`."""
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "name", ["LETTERBOXD_RATINGS", "IMDB_BEFORE_2018", "IMDB_2018", "IMDB_2025", "MOVIELENS"]
)
def test_maximum_and_minimum_ratings_map_to_the_scale_bounds(create_plan, name):
    assert get_matched_stars(create_plan(getattr(exports, name))) == {HEAT: 5, AMELIE: 0.5}


def test_letterboxd_files_merge_into_one_interaction_per_film(create_plan):
    interactions = {
        interaction.item: interaction for interaction in create_plan(exports.LETTERBOXD).changes
    }
    heat = interactions[HEAT]
    assert (heat.stars, heat.rated_at, heat.review) == (
        5,
        parse_date_timestamp("2021-03-25"),
        "Tense & long.",
    )
    assert (interactions[FARGO].seen, interactions[FARGO].stars) == (True, None)
    assert (interactions[ALIEN].seen, interactions[ALIEN].saved_at) == (
        None,
        parse_date_timestamp("2021-06-01"),
    )
    assert "Jaws" not in {interaction.title for interaction in interactions.values()}


@pytest.mark.parametrize("export", [exports.GOODREADS, exports.STORYGRAPH])
def test_books_are_imported_as_rated_read_or_saved(create_plan, export):
    dune, orwell, martian = create_plan(export, "books").changes
    assert (dune.item, dune.stars, dune.rated_at) == (
        "bk-dune",
        5,
        parse_date_timestamp("2020-09-21"),
    )
    assert dune.review.startswith("Sand.")
    assert (orwell.item, orwell.stars, orwell.seen) == ("bk-1984", None, True)
    assert (martian.seen, martian.saved_at) == (None, parse_date_timestamp("2012-01-02"))


def test_imdb_scale_is_ten_even_when_no_rating_exceeds_five(create_plan):
    assert get_matched_stars(create_plan(exports.IMDB_2018.replace(",10,", ",5,")))[HEAT] == 2.5


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("Rating", ("5", "3"), (5, 3)),
        ("Rating", ("9", "7"), (4.5, 3.5)),
        ("Score", ("90", "70"), (4.5, 3.5)),
        ("Rating out of 10", ("5", "3"), (2.5, 1.5)),
        ("Rating (1-10)", ("5", "3"), (2.5, 1.5)),
        ("Rating 2020", ("4", "5"), (4, 5)),
        ("Rating 2010", ("4", "5"), (4, 5)),
        ("Score 2005", ("9", "7"), (4.5, 3.5)),
        ("Rating 2019/20", ("4", "5"), (4, 5)),
        ("2020 rating out of 10", ("4", "5"), (2, 2.5)),
        ("Voto", ("4,5", "0"), (4.5, None)),
        ("Note", ("5/5", "5/10"), (5, 2.5)),
        ("Stars", ("★★★½", ""), (3.5, None)),
        ("Bewertung", ("80%", "４．５"), (4, 4.5)),
    ],
)
def test_rating_scale_is_inferred(create_plan, heading, cells, expected):
    table = f"Title;Year;{heading}\nHeat;1995;{cells[0]}\nFargo;1996;{cells[1]}\n"
    assert get_matched_stars(create_plan(table)) == dict(zip((HEAT, FARGO), expected, strict=True))


def test_site_average_and_private_note_are_not_parsed_as_ratings(create_plan):
    table = f"Title,Year,IMDb Rating,Note,My score\nHeat,1995,8.3,{exports.PRIVATE_NOTE},2\n"
    assert get_matched_stars(create_plan(table)) == {HEAT: 2}


def test_invalid_row_does_not_affect_other_rows(create_plan):
    table = (
        "Title,Year,Rating\nHeat,1995,4\n"
        '"Jaws,1975,3\nUp,2009,great\n,2000,3\nI, Robot,2004,3\nAlien,1979,55\nFargo,1996,2.5\n'
    )
    import_plan = create_plan(table)
    assert get_matched_stars(import_plan) == {HEAT: 4, FARGO: 2.5}
    assert import_plan.problem_counts == {"malformed": 2, "rating": 2, "no_title": 1}


def test_ambiguous_date_is_dropped_unless_another_row_determines_the_format(create_plan):
    table = "Title,Year,Rating,Date\nHeat,1995,4,01/02/2021\n"
    assert create_plan(table).changes[0].rated_at is None
    assert create_plan(table + "Fargo,1996,3,25/12/2020\n").changes[
        0
    ].rated_at == parse_date_timestamp("2021-02-01")


@pytest.mark.parametrize("title", ["The Naked Gun 33⅓", "Ω", "千と千尋の神隠し", "Брат"])
def test_short_utf8_file_is_decoded_correctly(create_plan, title):
    assert create_plan(f"Title,Rating\n{title},4\n").outcomes[0].row.item_query.title == title


@given(
    export=st.sampled_from(["LETTERBOXD_RATINGS", "IMDB_2018", "MOVIELENS", "GOODREADS"]),
    rng=st.randoms(use_true_random=False),
    delimiter=st.sampled_from(",;\t"),
    line_terminator=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    convert_case=st.sampled_from([str, str.upper, str.lower]),
    has_caption=st.booleans(),
)
def test_import_is_invariant_to_encoding_dialect_and_column_order(
    create_plan, export, rng, delimiter, line_terminator, encoding, convert_case, has_caption
):
    shelf, original = "books" if export == "GOODREADS" else "films", getattr(exports, export)
    header, *rows = csv.reader(io.StringIO(original))
    column_order = rng.sample(range(len(header)), len(header))
    lines = [
        [row[index] for index in column_order] for row in (list(map(convert_case, header)), *rows)
    ]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=line_terminator)
    writer.writerows([["My list"], []] * has_caption + lines + [[""] * len(header)])
    content = normalize("NFD" if encoding == "utf-8" else "NFC", text.getvalue()).encode(encoding)
    assert create_plan(content, shelf).changes == create_plan(original, shelf).changes


@given(st.lists(st.lists(_CELL, min_size=1, max_size=7), min_size=1, max_size=8))
def test_every_nonblank_row_has_an_outcome(create_plan, rows):
    text = io.StringIO()
    header = ["Title", "Year", "Rating", "Date", "Status", "URL"]
    csv.writer(text).writerows([header, ["Fargo", "1996", "4"], *rows])
    import_plan = create_plan(text.getvalue())
    assert import_plan.status_counts.total() == 1 + sum(any(map(str.strip, row)) for row in rows)
    assert import_plan.status_counts["skipped"] == import_plan.problem_counts.total()
    assert all(0.5 <= (interaction.stars or 1) <= 5 for interaction in import_plan.changes)


@given(st.sampled_from([exports.LETTERBOXD, exports.GOODREADS.encode()]), st.data())
def test_corrupt_file_is_parsed_or_raises_docent_error(create_plan, original, data):
    index = data.draw(st.integers(0, len(original)))
    suffix = original[index + data.draw(st.integers(0, 3) | st.just(len(original))) :]
    with suppress(DocentError):
        assert create_plan(original[:index] + data.draw(st.binary(max_size=3)) + suffix).outcomes


@pytest.mark.parametrize("kind", ["Short", "TV Episode", "tvSeries", "Video Game"])
def test_only_feature_films_match_by_title(create_plan, kind):
    table = f"Title,Year,Title Type,Rating\nHeat,1995,{kind},4\n"
    assert create_plan(table).problem_counts == {"not_a_film": 1}


def test_same_title_with_different_years_is_two_films(create_plan):
    outcomes = create_plan("Title,Year,Rating\nHeat,1994,1\nHeat,1995,5\n").outcomes
    assert [outcome.match_status for outcome in outcomes] == ["unmatched", "matched"]


def test_second_title_with_a_number_is_not_a_sequel_marker(create_plan):
    table = 'Title,Rating\n"Seven (a.k.a. Se7en) (1995)",5\n'
    table += '"Road Warrior, The (Mad Max 2) (1981)",4\nHeat (Part Two) (1995),3\n'
    assert get_matched_stars(create_plan(table)) == {"tt0114369": 5, "tt0082694": 4}


def test_reviews_of_a_repeated_title_are_joined_once_each(create_plan):
    rows = "".join(f"Heat,1995,4,Viewing {number // 2} {'x' * 90}\n" for number in range(4_000))
    (heat,) = create_plan("Title,Year,Rating,Review\n" + rows).changes
    assert [text.split()[1] for text in heat.review.split("\n\n")[:3]] == ["0", "1", "2"]
    assert heat.review.count("Viewing") == 2_000


def test_closing_total_is_not_a_title_and_does_not_affect_the_scale(create_plan):
    plan = create_plan("Title,Rating\nHeat,4\nFargo,5\nTotal,9\nAverage,4.5\n")
    assert get_matched_stars(plan) == {HEAT: 4, FARGO: 5}
    assert plan.problem_counts == {"no_title": 2}
