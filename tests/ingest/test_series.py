"""Series with two names, omnibuses and parts, from Goodreads titles to the picks."""

import pytest

from docentbot.engine import Curator, Rating
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.build import build_shelf
from docentbot.engine.ingest.sources.goodreads import create_goodreads_record

TITLES_BY_AUTHOR = {
    "Ann Ash": {
        "guide1": "The Rambler's Guide to the Moon (Rambler's Guide to the Moon, #1)",
        "guide2": "The Cafe (Rambler's Guide, #2)",
        "guide3": "Life (Rambler's Guide, #3)",
        "guide4": "So Long (Rambler's Guide to the Moon, #4)",
        "guide_all": "The Ultimate Rambler's Guide to the Moon",
        "guide_pair": "Two Rambles (Rambler's Guide, #1-2)",
    },
    "Bo Birch": {
        "way1": "The Way of Ants (Anthill, #1)",
        "way_part": "The Way of Ants, Part 1 (Anthill #1.1)",
        "way_half": "The Way of Ants: Sand and Snow (Anthill #1)",
        "way2": "Words of Wasps (Anthill, #2)",
    },
    "Cy Cedar": {
        "mile": "The Long Mile",
        "mile_part1": "The Long Mile, Part 1: The Mouse",
        "mile_part2": "The Long Mile, Part 2: The Cat",
    },
    "Di Dill": {"play1": "Saints, Part One: Dawn", "play2": "Saints, Part Two: Dusk"},
    "Ed Elm": {
        "reef1": "Coral (Reef, #1)",
        "reef2": "Kelp (Reef, #2)",
        "heirs1": "Spawn (Heirs of Reef, #1)",
    },
    "Flo Fir": {"owl1": "Night Flight (Owls, #1)"},
    "Hal Hay": {"tide1": "Ebb (Tides Trilogy, #1)", "tide2": "Flood (Tides, #2)"},
    "Ida Ivy": {"other_pair": "Two Waves (Tides, #1-2)"},
    "Gus Gum": {"pilgrim1": "Pilgrim", "pilgrim2": "Pilgrim, Part 2"},
}
LABELED_BOOKS = [
    ItemRecord(id, title, creators=["Flo Fir"], series="Barn Tales", series_number=number)
    for id, title, number in [("bk-owl1", "Night Flight", 1), ("growl2", "Day Roost", 2)]
]


@pytest.fixture(scope="module")
def curator(tmp_path_factory):
    records = [
        create_goodreads_record(id, title, author, None)
        for author, titles in TITLES_BY_AUTHOR.items()
        for id, title in titles.items()
    ]
    datasets = [Dataset(records), Dataset(LABELED_BOOKS, joins_by_title=True)]
    return Curator(build_shelf(tmp_path_factory.mktemp("series") / "1", "s", "book", datasets))


@pytest.mark.parametrize(
    ("prefix", "read_ids", "expected_ids"),
    [
        ("guide", [], {"guide1"}),
        ("guide", ["guide1"], {"guide2"}),
        ("guide", ["guide_pair"], {"guide3"}),
        ("guide", ["guide_all"], set()),
        ("way", [], {"way1"}),
        ("way", ["way1"], {"way2"}),
        ("way", ["way1", "way2"], set()),
        ("way", ["way_half"], {"way2"}),
        ("mile", [], {"mile"}),
        ("mile", ["mile"], set()),
        ("mile", ["mile_part1", "mile_part2"], set()),
        ("play", [], {"play1"}),
        ("play", ["play1"], {"play2"}),
        ("heirs", ["reef1", "reef2"], {"heirs1"}),
        ("owl", ["owl1"], {"owl2"}),
        ("tide", ["tide1"], {"tide2"}),
        ("tide", ["other_pair"], {"tide1"}),
        ("pilgrim", ["pilgrim1"], {"pilgrim2"}),
    ],
)
def test_only_the_next_unread_book_is_offered(curator, prefix, read_ids, expected_ids):
    answers = [Rating(f"gr{id}", 5) for id in read_ids]
    offered_ids = set()
    while picks := curator.picks(answers, 50, offered_ids):
        offered_ids |= {pick.item.id for pick in picks}
    assert {id[2:] for id in offered_ids if id.startswith(f"gr{prefix}")} == expected_ids
