"""Imports from Trakt, Netflix, LibraryThing and a bare list of titles."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docentbot.engine.domain.errors import DocentError
from docentbot.engine.importers.upload import read_history
from tests.importers.exports import ALIEN, FARGO, HEAT, PRIVATE_NOTE, create_zip
from tests.importers.test_formats import get_matched_stars, parse_date_timestamp

TIME = "2024-03-09T00:00:00.000Z"
LIBRARYTHING = """\
Book Id|Title|Primary Author|Date|Rating|Media|Date Read|Collections|ISBN|Entry Date
100|Dune|Herbert, Frank|2003|4.5|Paperback|[2021-05-01]|Your library|[0441172717]|[2022-03-14]
101|The Alchemist|Jonson, Ben|1995|2|Paperback||Your library|[]|[2022-03-14]
102|The Road|London, Jack|2006|5|Paperback||Your library||[2022-03-14]
103|Jurassic Park||2000|1|DVD||Your library||[2022-03-14]
104|The Martian|Weir, Andy|2014||Ebook||Your library, Wishlist||[2022-03-14]
105|1984|Orwell, George|2003||Paperback||Your library||[2022-03-14]
106|Piranesi|Susanna, Clarke-Jones|2020|3|Paperback||Your library||[2022-03-14]
""".replace("|", "\t")


def create_entry(imdb_id, kind="movie", **fields):
    """Return a Trakt entry for `imdb_id` with `fields`."""
    return {kind: {"title": "A title", "year": None, "ids": {"imdb": imdb_id}}, **fields}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_trakt_ratings_are_out_of_ten(create_plan, encoding):
    entries = [create_entry(HEAT, rating=5, rated_at=TIME), create_entry(FARGO, rating="x")]
    plan = create_plan(json.dumps(entries).encode(encoding), name="download")
    assert get_matched_stars(plan) == {HEAT: 2.5}
    assert plan.changes[0].rated_at == parse_date_timestamp("2024-03-09")
    assert plan.problem_counts == {"malformed": 1}


def test_trakt_archive_merges_numbered_parts(import_file, read_interactions, home):
    files = {
        "ratings/ratings-movies-1.json": [create_entry(HEAT, rating=9, rated_at=TIME)],
        "ratings/ratings-movies-2.json": [],
        "watched-movies.json": [create_entry(item, plays=1) for item in (HEAT, FARGO)],
        "lists-watchlist.json": [
            create_entry(ALIEN, listed_at=TIME, notes=PRIVATE_NOTE),
            create_entry("tt9900001", "show", listed_at=TIME),
        ],
        "user-profile.json": {"name": PRIVATE_NOTE},
    }
    import_file(create_zip({name: json.dumps(value) for name, value in files.items()}))
    assert {
        item: (interaction.stars, bool(interaction.seen), bool(interaction.saved_at))
        for item, interaction in read_interactions().items()
    } == {HEAT: (4.5, True, False), FARGO: (None, True, False), ALIEN: (None, False, True)}
    assert not any(PRIVATE_NOTE.encode() in path.read_bytes() for path in home.glob("*.sqlite3*"))


def test_trakt_collection_is_neither_seen_nor_saved():
    content = json.dumps([create_entry(HEAT, collected_at=TIME)]).encode()
    assert read_history("collection-movies.json", content).purpose is None


@pytest.mark.parametrize(
    "content",
    [
        '[\n{\n"title": "Heat",\n"year": 1995\n}\n]',
        '[\n"Title",\n"Heat"\n]',
        "[1, 2]",
        '{"a": ',
        "[" * 9999,
    ],
    ids=lambda content: content[:12],
)
def test_json_of_another_shape_is_refused(content):
    with pytest.raises(DocentError, match="JSON"):
        read_history("films.csv", content.encode())


@given(
    st.recursive(
        st.none() | st.integers() | st.floats() | st.sampled_from([HEAT, TIME, "\ud800", ""]),
        lambda values: (
            st.lists(values, max_size=2)
            | st.dictionaries(
                st.sampled_from(["movie", "ids", "imdb", "title", "year", "rating", "rated_at"]),
                values,
            )
        ),
        max_leaves=8,
    )
)
def test_any_json_entry_has_an_outcome(create_plan, entry):
    assert len(create_plan(json.dumps([create_entry(HEAT, plays=1), entry])).outcomes) == 2


def test_netflix_episodes_are_skipped_without_questions(create_plan):
    titles = [
        "Fargo: Season 2: Palindrome",
        "Harbour Lights: Limited Series: Casino",
        "Heat: Pilot",
        "Heat: Vertigo",
        "Groundhog Day",
        "Star Wars: Episode V: The Empire Strikes Back",
    ]
    plan = create_plan("Title,Date\n" + "".join(f'"{title}","6/24/22"\n' for title in titles))
    assert [outcome.match_status for outcome in plan.outcomes] == ["skipped"] * 4 + ["matched"] * 2
    assert [(change.seen, change.rated_at) for change in plan.changes] == [
        (True, parse_date_timestamp("2022-06-24"))
    ] * 2


@pytest.mark.parametrize(
    ("name", "header", "source"),
    [
        ("history.csv", "Title,Date,Notes", "Netflix"),
        ("netflix-to-watch.csv", "Title,Date,Notes", "table"),
        ("netflix.csv", "Title,Date,Watched", "table"),
    ],
)
def test_only_a_viewing_history_is_read_as_netflix(name, header, source):
    content = f"{header}\nFargo: Season 2: Palindrome,6/24/22,no\n".encode()
    assert read_history(name, content).source == source


def test_librarything_matches_by_author_and_reads_collections(create_plan):
    plan = create_plan(LIBRARYTHING, "books")
    assert get_matched_stars(plan) == {"bk-dune": 4.5, "bk-the-martian": None}
    assert plan.outcomes[0].row.item_query.ids == ("isbn:9780441172719",)
    assert plan.changes[0].rated_at == parse_date_timestamp("2021-05-01")
    assert plan.outcomes[4].interaction.saved_at == parse_date_timestamp("2022-03-14")
    assert plan.problem_counts == {"not_a_book": 1, "other_shelf": 1}


def test_bare_list_prompts_for_its_purpose(client, write_file, read_interactions):
    content = "# Films\n\nHeat (1995)\n2. Fargo (1996)\n- Alien by Ridley Scott\n"
    assert "list for later?" in client.upload_file(write_file(content, "films.txt"))
    assert "Your list has 3 rows" in client.click_button("for later")
    client.click_button("Import")
    assert read_interactions().keys() == {HEAT, FARGO, ALIEN}


@pytest.mark.parametrize("title", ["[REC]", "PK", "I, Robot", "Stand by Me", "10,000 BC", "1917"])
def test_bare_list_keeps_a_title_whole(title):
    (row,) = read_history("list.txt", f"{title} (2007)\n".encode()).rows
    assert (row.item_query.title, row.item_query.year) == (title, 2007)


@pytest.mark.parametrize(
    "content", ["Heat,1995,4\nFargo,1996,3\n", "<html>\n<p>Sign in</p>\n", "word " * 50]
)
def test_headerless_table_markup_or_prose_is_not_a_list(content):
    with pytest.raises(DocentError, match="no header row"):
        read_history("list.txt", content.encode())
