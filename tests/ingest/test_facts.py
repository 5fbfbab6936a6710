"""Premises, languages, age ratings and priors reach the catalog."""

import pytest

from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest.merge import merge_datasets
from docentbot.engine.text.certifications import get_min_age

HEADER = "id,title,premise,other_titles,languages,countries,certification,votes,average_rating\n"


def test_catalog_facts_are_stored(shelf_manager, write_directory):
    rows = (
        'A,The Ferry,A pilot returns.,"Ja, '
        'die Fähre",Korean|English,South Korea,PG-13,"1,200",3.9\n'
    )
    directory = write_directory({"items.csv": HEADER + rows + "B,Blank,,,,,,,\n"})
    catalog = shelf_manager.add_source("csv", directory, "town").catalog
    item = catalog.find_item("A")
    assert (item.premise, item.languages) == ("A pilot returns.", ("Korean", "English"))
    assert (item.countries, item.certification, item.min_age) == (("South Korea",), "PG-13", 13)
    assert list(catalog.iter_other_titles()) == [(0, "Ja, die Fähre")]
    assert catalog.votes.tolist() == [1200, 0]
    assert catalog.average_ratings[0] == pytest.approx(3.9)
    assert catalog.find_item("B").min_age is None


def test_average_rating_out_of_ten_is_refused(shelf_manager, write_directory):
    directory = write_directory({"items.csv": HEADER + "A,The Ferry,,,,,,10,7.8\n"})
    with pytest.raises(DocentError, match=r"line 2.*'7\.8' is not an average rating out of 5"):
        shelf_manager.add_source("csv", directory, "town")


@pytest.mark.parametrize(
    ("certification", "expected"),
    [
        ("R", 17),
        ("12A", 12),
        ("FSK 0", 3),
        ("9+", 9),
        ("8-12", 8),
        ("Not Rated", None),
        (None, None),
    ],
)
def test_certification_implies_a_minimum_age(certification, expected):
    assert get_min_age(certification) == expected


def test_premise_cut_from_a_summary_yields_to_a_written_one():
    summary = "A film of 1990. It follows a pilot who returns to her island."
    extracted = [ItemRecord(id, id, summary=summary, premise=summary[16:]) for id in "AB"]
    written = [ItemRecord("A", "A", premise="A pilot comes home.")]
    records = merge_datasets([Dataset(extracted), Dataset(written)], "film").records
    assert [record.premise for record in records] == ["A pilot comes home.", summary[16:]]
