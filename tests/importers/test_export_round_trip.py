"""The /export command, and importing its files."""

import csv
import html
import io
import json
from zipfile import ZipFile

from hypothesis import given
from hypothesis import strategies as st

from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.domain.items import ItemQuery
from docentbot.engine.exporters.docent_csv import write_docent_csv
from docentbot.engine.exporters.letterboxd import MAX_FILE_BYTES, write_letterboxd_files
from tests.importers import exports
from tests.importers.exports import ALIEN, AMELIE, FARGO, HEAT

_TEXT = st.text(alphabet="ab é=+-@'\",;\\\t\n<", min_size=1, max_size=8)


def parse_csv(content):
    """Return the rows of the CSV bytes `content`."""
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_export_restores_every_shelf_for_another_user(client, write_file, read_interactions):
    for export in (exports.LETTERBOXD, exports.GOODREADS):
        client.upload_file(write_file(export))
        client.click_button("Import")
    archive_bytes = client.send_message("/export").messages[0].document.content
    other_client = client.create_client("Bo")
    other_client.upload_file(write_file(archive_bytes, "docent-export.zip"))
    other_client.click_button("Import")
    for shelf in ("films", "books"):
        assert read_interactions(shelf, "Bo") == read_interactions(shelf) != {}
    assert "nothing new" in client.upload_file(write_file(archive_bytes))

    archive = ZipFile(io.BytesIO(archive_bytes))
    assert len(json.loads(archive.read("everything.json"))["entries"]) == 8
    header, *watched_rows = parse_csv(archive.read("letterboxd-watched.csv"))
    assert header == ["imdbID", "Title", "Year", "Directors", "Rating", "Review"]
    assert {row[0]: row[4] for row in watched_rows} == {
        HEAT: "5",
        AMELIE: "0.5",
        FARGO: "",
        "": "4",
    }
    assert [row[0] for row in parse_csv(archive.read("letterboxd-watchlist.csv"))[1:]] == [ALIEN]


@given(title=_TEXT, review=_TEXT)
def test_exported_cells_are_never_spreadsheet_formulas(title, review):
    interaction = Interaction("films", HEAT, title, creator=title, seen=True, review=review)
    for content in (
        write_docent_csv([interaction]),
        *write_letterboxd_files([interaction]).values(),
    ):
        header, row = parse_csv(content)
        assert len(row) == len(header)
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


@given(review=_TEXT)
def test_letterboxd_review_is_html_for_the_exact_text(review):
    interaction = Interaction("films", HEAT, "'71", seen=True, review=review)
    (content,) = write_letterboxd_files([interaction]).values()
    _, (_, title, *_, review_cell) = parse_csv(content)
    assert (title, html.unescape(review_cell.replace("<br>", "\n"))) == ("'71", review)


_TIME = st.none() | st.integers(1, 2_000_000_000_000).map(lambda time: time / 1000)
_LINE = _TEXT.map(lambda text: " ".join(text.split())).filter(bool)
_REVIEW = st.text(alphabet="a \xa0e\u0301千=-'\",\t\n<&", min_size=1, max_size=8).filter(str.strip)


@given(
    identity=st.just(Interaction("films", HEAT, "Heat", 1995))
    | st.builds(
        Interaction.from_item_query,
        st.sampled_from(["books", "removed"]),
        st.builds(
            ItemQuery,
            _LINE,
            st.none() | st.integers(-800, 2100).filter(bool),
            st.none() | _LINE,
            st.sampled_from([(), ("tt9900001", "not:bk-dune")]),
            st.tuples(_LINE),
        ),
    ),
    feedback=st.fixed_dictionaries(
        {
            "seen": st.none() | st.booleans(),
            "review": st.none() | _REVIEW | st.just("long " * 5_000),
            **dict.fromkeys(["rated_at", "saved_at", "reviewed_at"], _TIME),
            **dict.fromkeys(["dismissed", "marked", "muted", "in_progress"], st.booleans()),
        }
    ),
    half_stars=st.none() | st.integers(1, 10),
)
def test_any_interaction_round_trips(create_plan, identity, feedback, half_stars):
    interaction = identity._replace(**feedback)
    if half_stars:
        interaction = interaction._replace(stars=half_stars / 2, seen=True)
    expected = [] if interaction.is_empty else [interaction]
    assert create_plan(write_docent_csv([interaction])).changes == expected


def test_long_history_is_split_at_the_letterboxd_size_limit():
    interactions = [Interaction("films", HEAT, "Heat", seen=True, review="x" * 10_000)] * 150
    parts = write_letterboxd_files(interactions).values()
    assert [len(part) <= MAX_FILE_BYTES for part in parts] == [True, True]
    assert sum(len(parse_csv(part)) - 1 for part in parts) == len(interactions)
