"""The `csv` source, with files exported from spreadsheets and library systems."""

import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest.sources.csv_items import read_item_records
from docentbot.engine.tables import Table
from tests.ingest.samples import CATALOG_CSV, group_stars_by_item

SPREADSHEET = """Town library stock;;;;;;
;;;;;;
Record number;Title;Author;Published;Genre;Subjects;Pages
B1;Salt Orchard, The;Okonkwo, Mira;c2011;mystery, crime;Islands, Grief;xii, 320 p.
B2; Études for a Drowned Town ;Brandt, Jonas, 1950-;03.05.1998;poems;The sea;96,0
;;;;;;
B3;Lantern, Rope, Key;Mira Okonkwo & Ida Voss;[2015];FANTASY;Islands;1.204
""".replace("\n", "\r\n")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_spreadsheet_export_yields_the_same_records_as_a_clean_file(read_dataset, encoding):
    dataset = read_dataset("csv", {"Stock 2026.CSV": SPREADSHEET.encode(encoding)})
    assert dataset.records == read_dataset("csv", {"items.csv": CATALOG_CSV}).records
    assert dataset.medium == "book"


def test_directory_archive_and_single_file_yield_the_same_records(
    read_dataset, write_directory, tmp_path
):
    files = write_directory({"deep/items.csv": CATALOG_CSV, "__MACOSX/deep/._items.csv": "\0"})
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(files / "deep/items.csv", "../deep/items.csv")
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(files, "top")
    gzip_path = write_directory({"stock.csv.gz": CATALOG_CSV}, "zipped") / "stock.csv.gz"
    for path in (
        files,
        tmp_path / "a.zip",
        tmp_path / "a.tar.gz",
        files / "deep/items.csv",
        gzip_path,
    ):
        assert [record.id for record in read_dataset("csv", path).records] == ["B1", "B2", "B3"]


def test_generated_ids_are_stable_across_reformatting(read_dataset):
    original_records = read_dataset(
        "csv", {"a.csv": "Title,Author\nEmma,Jane Austen\nEmma,Kaoru Mori\nTotal,\n"}
    ).records
    reformatted_records = read_dataset(
        "csv", {"b.csv": 'Author,Title\nKaoru Mori,EMMA\n"Austen, Jane",Emma\n'}
    ).records
    assert original_records[0].id != original_records[1].id
    assert [record.id for record in reformatted_records] == [
        record.id for record in reversed(original_records)
    ]


def test_all_invalid_rows_are_reported_together(read_dataset):
    rows = ",Nameless,\n7,,\n8,Eight,soon\n9.78031E+12,Rounded,\n1,One,\n1,Another,\n2,A, B,1999\n"
    with pytest.raises(DocentError) as exc_info:
        read_dataset("csv", {"items.csv": "id,title,year\n" + rows})
    expected = [
        "line 2: it has no id",
        "line 3: it has no title",
        "line 4: 'soon' is not a year",
        "line 5: a spreadsheet has rounded the id",
        "line 7: the id 1 is already that of One (line 6)",
        "line 8: it has more cells",
        "Nothing was added",
    ]
    assert all(
        expected_text in line
        for expected_text, line in zip(expected, str(exc_info.value).splitlines(), strict=True)
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"stock.csv": "shelf,author\nA,B\n"}, "need title"),
        ({"stock.xlsx": b"PK\x03\x04\0\0"}, "Save As"),
        ({"a.csv": CATALOG_CSV, "b.csv": CATALOG_CSV}, "name a single file"),
        ({"a/items.csv": CATALOG_CSV, "b/items.csv": CATALOG_CSV}, "holds both"),
        ({"items.csv": "id,title\n"}, "no rows"),
        ({"reviews.csv": "item,text\n"}, "no rows"),
        ({"ratings.csv": "user,item,rating\na,B1,4\na,B2,8\n"}, "line 3: the rating 8 .* --scale"),
        ({"ratings.csv": "user,item,rating\n,B1,4\n"}, "line 2: it has no user"),
        ({"reviews.csv": "item,text,kind\nB1,Good.,friend\n"}, "line 2: kind is 'friend'"),
    ],
)
def test_invalid_input_error_names_the_cause(read_dataset, files, message):
    with pytest.raises(DocentError, match=message):
        read_dataset("csv", files)


@pytest.mark.parametrize(
    ("scale", "rating", "stars"),
    [
        ("1-10", "7", 3.5),
        ("10", "0", 0.5),
        ("0 to 100", "86", 4.5),
        ("-1..1", "1", 5),
        ("1-5", "2", 2),
    ],
)
def test_ratings_are_converted_from_the_given_scale(read_dataset, scale, rating, stars):
    text = f"Member;Item;Rating\n007;B1;{rating}\n7;B1;\n"
    assert group_stars_by_item(read_dataset("csv", {"votes.csv": text}, scale)) == {"B1": [stars]}


def test_series_isbn_and_running_time_are_parsed(read_dataset):
    text = (
        "id,title,series,series number,isbn,length\n"
        '1,"Ebb (Tides, #2)",,,0-306-40615-2,1h 35m\n'
        "2,Flow,Tides #3,,,1:35\n"
        "3,Slack,Tides,Book 4,,95 min\n"
    )
    records = read_dataset("csv", {"items.csv": text}).records
    assert [(record.series, record.series_number, record.length) for record in records] == [
        ("Tides", number, 95) for number in (2, 3, 4)
    ]
    assert (records[0].title, records[0].aliases) == ("Ebb", ["isbn:9780306406157"])


def test_statement_of_responsibility_is_removed_from_the_title(read_dataset):
    text = (
        "Bib id,Title,Author\n"
        '1,Ebb : a novel / by Ann Ash.,"Ash, Ann"\n'
        '2,Flow /,"Ash, Ann"\n'
        '3,Either / Or,"Ash, Ann"\n'
    )
    records = read_dataset("csv", {"stock.csv": text}).records
    assert [record.title for record in records] == ["Ebb: a novel", "Flow", "Either / Or"]


def test_catalog_without_ratings_builds_a_shelf(shelf_manager, write_directory):
    rows = "B4,The Salt Orchard (Large Print),Mira Okonkwo,2012,,,\nB1,The Salt Orchard,,,,,\n"
    shelf = shelf_manager.add_source(
        "csv", write_directory({"items.csv": CATALOG_CSV + rows}), "Town", medium="book"
    )
    catalog = shelf.catalog
    assert shelf_manager.list_names() == ["films", "books", "town"]
    assert list(catalog.ids) == ["B1", "B2", "B3", "B4"]
    assert list(catalog.work_indices) == [0, 1, 2, 0]
    assert list(catalog.find_by_credit("mira okonkwo")) == [0, 2, 3]
    assert all(item.url.startswith("https://") for item in catalog)


@given(
    st.lists(st.text(alphabet='0123456789 ,.-#:hpBC|;"e\x1b', max_size=8), min_size=7, max_size=7)
)
def test_any_row_is_parsed_or_raises_docent_error(cells):
    row = ",".join('"{}"'.format(cell.replace('"', '""')) for cell in cells)
    text = f"id,title,year,length,series,series_number,creators\n{row}\n"
    with suppress(DocentError):
        for record in read_item_records(Table(text.encode(), ("id", "title")))[0]:
            assert record.id and record.title and record.title.isprintable()
            assert -4000 <= (record.year or 0) <= 2100


def test_library_system_export_is_parsed_without_editing(read_dataset, merge_records):
    export = """Barcode,Title,Author,ISBN,Year,Pages,Subjects
301,Sea Wall,"Voss, Ida, 1933-2023, author.",9780141439587,19--,1 v. (unpaged),Sea -- Fiction.
302,Sea Wall,"Voss, Ida.",,,[32] p.,Cornwall (England) -- Juvenile fiction
303,Rope,"Brandt, J. K., author.",9.78014E+12,1999,2 v.,
"""
    records = merge_records("book", read_dataset("csv", {"stock.csv": export}))
    assert {item_id: record.creators for item_id, record in records.items()} == {
        "301": ["Ida Voss"],
        "303": ["J. K. Brandt"],
    }
    sea_wall = records["301"]
    assert (sea_wall.year, sea_wall.length, sea_wall.tags) == (
        None,
        32,
        ["sea", "cornwall", "england"],
    )
    assert "302" in sea_wall.aliases


def test_missing_isbn_gets_a_generated_id_when_isbns_are_ids(read_dataset):
    csv_text = "Title,Author,ISBN\nSea Wall,Ida Voss,9780141439587\nRope,Ida Voss,\n"
    first, second = read_dataset("csv", {"stock.csv": csv_text}).records
    assert (first.id, second.id[:4]) == ("9780141439587", "own-")
