"""The import dialogue, from upload to stored interactions."""

import csv
import io

import pytest

from docentbot.bot.dialogue.verbs import Verb
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.shelf_manager import ShelfManager
from docentbot.engine.storage.database import UnitOfWork
from tests.importers import exports
from tests.importers.exports import AMELIE, HEAT, PRIVATE_NOTE
from tests.ingest import samples

AMBIGUOUS_CSV = "Title,Rating\nKing Kong,4\n"


def test_nothing_is_stored_until_the_preview_is_confirmed(client, write_file, read_interactions):
    preview = client.upload_file(write_file(exports.LETTERBOXD, "letterboxd.zip"))
    for line in ("has 7 rows", "6 matched", "1 not in the library yet", "3 ratings, 1 review"):
        assert line in preview
    assert not read_interactions()
    client.bot.restart()
    assert "Imported 3 ratings" in client.click_button("Import")
    assert len(read_interactions()) == 5


def test_cancelled_or_expired_preview_imports_nothing(client, write_file, read_interactions):
    preview = client.upload_file(write_file(exports.IMDB_2018))
    client.click_button("Cancel")
    client.click_button("Import", response=preview)
    preview = client.upload_file(write_file(exports.MOVIELENS))
    client.advance_clock(8 * 86_400)
    client.click_button("Import", response=preview)
    assert not read_interactions()


def test_failed_commit_stores_nothing(client, write_file, read_interactions, monkeypatch):
    client.upload_file(write_file(exports.LETTERBOXD))
    commit = UnitOfWork.commit

    async def commit_with_error(unit_of_work):
        unit_of_work.queue_write("INSERT INTO no_such_table VALUES (1)")
        await commit(unit_of_work)

    with monkeypatch.context() as patch, pytest.raises(Exception, match="no_such_table"):
        patch.setattr(UnitOfWork, "commit", commit_with_error)
        client.click_button("Import")
    assert not read_interactions()
    assert "Imported" in client.click_button("Import")


def test_undo_restores_previous_interactions(client, import_file, read_interactions):
    client.bot.now = 1_500_000_000
    client.rate_items(**{HEAT: 2})
    before = read_interactions()
    client.bot.now = 1_800_000_000
    import_file(exports.LETTERBOXD)
    assert read_interactions()[HEAT].stars == 5
    client.send_message("/undo")
    assert read_interactions() == before


def test_newer_rating_takes_precedence_over_an_older_export(client, write_file, read_interactions):
    client.rate_items(**{HEAT: 2})
    assert "I keep the later rating" in client.upload_file(write_file(exports.IMDB_2018))
    client.click_button("Import")
    assert (read_interactions()[HEAT].stars, read_interactions()[AMELIE].stars) == (2, 0.5)


@pytest.mark.parametrize("export", [exports.LETTERBOXD, exports.GOODREADS], ids=["films", "books"])
def test_repeated_import_is_idempotent(client, write_file, read_interactions, export):
    preview = client.upload_file(write_file(export))
    client.click_button("Import")
    before = read_interactions(), read_interactions("books")
    assert any(before)
    client.click_button("Import", response=preview)
    assert "nothing new" in client.upload_file(write_file(export))
    assert (read_interactions(), read_interactions("books")) == before


def test_edited_review_replaces_an_imported_one_but_not_a_later_typed_one(
    client, import_file, write_file, read_interactions
):
    table = "Title,Year,Rating,Date,Review\nHeat,1995,4,2021-03-25,{}\n"
    import_file(table.format("Too long."))
    assert "1 changed review" in import_file(table.format("Just right."))
    assert read_interactions()[HEAT].review == "Just right."
    client.send_callback(f"{Verb.SAVE_REVIEW}|films|{HEAT}|Typed here.")
    assert "keep the later review" in client.upload_file(write_file(table.format("Just right.")))
    assert read_interactions()[HEAT].review == "Typed here."


def test_private_notes_are_never_written_to_disk(import_file, home):
    misaligned_export = exports.GOODREADS + f"14,{PRIVATE_NOTE},a,b,c,d,e,f,g,h,i,j,k,l,m,n\n"
    for export in (misaligned_export, exports.IMDB_BEFORE_2018, exports.LETTERBOXD):
        import_file(export)
    file_bytes = b"".join(path.read_bytes() for path in home.iterdir() if path.is_file())
    assert b"More sand." in file_bytes
    assert PRIVATE_NOTE.encode() not in file_bytes


def test_forget_deletes_a_pending_import(client, write_file):
    def read_pending_imports():
        return client.bot.run(client.bot.database.fetch_rows("SELECT token FROM pending_imports"))

    client.upload_file(write_file(exports.GOODREADS))
    assert read_pending_imports()
    client.send_callback(client.send_message("/forget").buttons[0].data)
    assert not read_pending_imports()


def test_unmatched_item_is_rematched_when_added_to_the_shelf(
    client, import_file, write_file, home, read_interactions
):
    client.send_message("/books")
    import_file("Title,Author,Rating\nThe Salt Orchard,Mira Okonkwo,4\n")
    assert [item[0] for item in read_interactions("books")] == ["?"]
    catalog_path = write_file("id,title,author\nB1,The Salt Orchard,Mira Okonkwo\n", "items.csv")
    ShelfManager(home).add_source("csv", catalog_path, "books")
    client.bot.restart()
    assert client.send_message("/ratings").items == ["B1"]
    assert read_interactions("books")["B1"].stars == 4


def test_starter_book_ratings_migrate_to_goodbooks_ids(
    client, import_file, home, read_interactions, tmp_path
):
    import_file(exports.GOODREADS)
    ShelfManager(home).add_source(
        "goodbooks", samples.write_files(tmp_path / "goodbooks", samples.GOODBOOKS)
    )
    client.bot.restart()
    client.send_message("/ratings")
    assert read_interactions("books")["gr41"].stars == 5
    assert "bk-dune" not in read_interactions("books")


def test_ambiguous_title_is_resolved_with_one_question(
    client, import_file, write_file, read_interactions
):
    import_file(AMBIGUOUS_CSV)
    assert "Which is it?" in client.click_button("Check")
    client.click_button("King Kong (2005)")
    assert {item: interaction.stars for item, interaction in read_interactions().items()} == {
        "tt0360717": 4
    }
    assert "nothing new" in client.upload_file(write_file(AMBIGUOUS_CSV))


def test_namesake_without_article_or_with_an_earlier_year_is_asked_about(
    client, import_file, write_file, home, read_interactions
):
    records = [ItemRecord("tt9900571", "The Landfall", 1996), ItemRecord("tt0387564", "Saw", 2004)]
    ShelfManager(home).create_shelf("films", "film", [Dataset(records)])
    client.bot.restart()
    assert "unsure of 1 title" in import_file("Title,Rating\nLandfall,5\n")
    assert "unsure of 2 titles" in import_file("Name,Year,Letterboxd URI,Rating\nSaw,2003,,1.5\n")
    assert [item[0] for item in read_interactions()] == ["?", "?"]


def test_rejecting_all_candidates_stores_the_item_as_unmatched(
    client, import_file, read_interactions
):
    import_file(AMBIGUOUS_CSV)
    client.click_button("Check")
    client.click_button("None of these")
    assert [interaction.title for interaction in read_interactions().values()] == ["King Kong"]
    assert not client.send_message("/import").labels


def test_ambiguous_scale_prompts_for_clarification(client, write_file, read_interactions):
    rows = "Heat,1995,4\nFargo,1996,3\nAlien,1979,5\nJaws,1975,7\n"
    assert "out of?" in client.upload_file(write_file("Title,Year,Rating\n" + rows))
    client.click_button("out of 10")
    client.click_button("Import")
    assert read_interactions()[HEAT].stars == 2


def test_title_only_list_prompts_for_status_and_detects_its_shelf(
    client, write_file, read_interactions
):
    assert "list for later?" in client.upload_file(
        write_file("Title\nPiranesi\nProject Hail Mary\n")
    )
    client.click_button("for later")
    client.click_button("Import")
    assert [bool(interaction.saved_at) for interaction in read_interactions("books").values()] == [
        True,
        True,
    ]


def test_report_has_one_line_per_row(client, write_file):
    client.upload_file(write_file("Title,Year,Rating\nHeat,1995,4\n=cmd(),2000,3\nUp,2009,great\n"))
    (message,) = client.click_button("Row by row").messages
    _, *rows = csv.reader(io.StringIO(message.document.content.decode("utf-8-sig")))
    assert [(row[2], row[4].partition(":")[0]) for row in rows] == [
        ("Heat", "matched"),
        ("'=cmd()", "kept for later"),
        ("Up", "skipped"),
    ]


def test_unsupported_file_gets_export_instructions(client, write_file):
    for content in (
        b"",
        b"\x89PNG\r\n\x1a\n\0\0",
        '{"ratings": []}',
        "Date,Amount\n2021-01-01,4\n",
        "Title,Rating\n",
        exports.create_zip({"photo.jpg": "x"}),
    ):
        assert "letterboxd.com/settings/data" in client.upload_file(write_file(content))
    assert "Save As" in client.upload_file(write_file(exports.create_zip({"xl/workbook.xml": "x"})))
    assert "damaged" in client.upload_file(write_file(exports.LETTERBOXD[:200]))


def test_files_exceeding_limits_are_rejected(client, write_file):
    assert "20 MB" in client.upload_file(write_file(b"x" * 20_000_001))
    assert "50 MB" in client.upload_file(
        write_file(exports.create_zip({"ratings.csv": b" " * 50_000_001}))
    )
    assert "100,000 rows" in client.upload_file(write_file("Title,Rating\n" + "a,1\n" * 100_001))
    assert "5,000" in client.upload_file(
        write_file(exports.create_zip({str(n): "" for n in range(5_001)}))
    )
