"""A small made-up film shelf that has namesakes of famous films, but not those films."""

from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.shelf_manager import ShelfManager
from tests.dialogue.groups.helpers import query_rows

RECORDS = (
    ItemRecord("heat", "Heat", 1995, ["Crime"], votes=700_000),
    ItemRecord("lion", "The Lion King", 1994, ["Animation"], votes=1_000_000),
    ItemRecord("frozen", "Frozen", 2013, ["Animation"], votes=650_000),
    ItemRecord("parasite82", "Parasite", 1982, ["Horror"], votes=2_000),
    ItemRecord("joker12", "Joker", 2012, ["Comedy"], votes=4_000),
    *(
        ItemRecord(
            f"toy{number}", title, year, series="Toy Story", series_number=number, votes=10**5
        )
        for number, title, year in (
            (1, "Toy Story", 1995),
            (2, "Toy Story 2", 1999),
            (3, "Toy Story 3", 2010),
        )
    ),
    *(ItemRecord(f"tale{n}", f"Long Tale {n}", 1990, ["Drama"], votes=50_000) for n in range(12)),
)


def build_films(home, *extra_records):
    """Replace the `films` shelf in `home` with `RECORDS` and `extra_records`."""
    ShelfManager(home).create_shelf("films", "film", [Dataset([*RECORDS, *extra_records])])


def get_ratings(client):
    """Return the title, year and stars of every rating that the bot of `client` has stored."""
    return query_rows(
        client.bot, "SELECT title, year, stars FROM entries WHERE stars ORDER BY 1, 3"
    )
