"""The registry of sources that an operator can add. Each is one module, listed in `SOURCES`."""

from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest.sources import (
    book_genome,
    csv_source,
    goodbooks,
    imdb,
    movielens,
    movietweetings,
    openlibrary,
    rotten_tomatoes,
    tag_genome,
    wikidata,
    wikipedia,
)
from docentbot.engine.ingest.sources.base import Source

# In order of precedence: if two sources disagree about an item, the earlier one wins.
SOURCES = (
    csv_source.SOURCE,
    movielens.SOURCE,
    imdb.SOURCE,
    tag_genome.SOURCE,
    movietweetings.SOURCE,
    rotten_tomatoes.SOURCE,
    wikidata.SOURCE,
    wikipedia.SOURCE,
    goodbooks.SOURCE,
    book_genome.SOURCE,
    openlibrary.SOURCE,
)
_SOURCE_NAMES = [source.name for source in SOURCES]


def get_source(name: str) -> Source:
    """Return the source called `name`, ignoring case. Raise `DocentError` if there is none."""
    if name.lower() not in _SOURCE_NAMES:
        raise DocentError(
            f"There is no source called {name}. Choose from {', '.join(_SOURCE_NAMES)}."
        )
    return SOURCES[_SOURCE_NAMES.index(name.lower())]


def get_precedence(name: str) -> int:
    """Return the rank of the source `name`; lower wins. In-memory datasets rank with `csv`."""
    return _SOURCE_NAMES.index(name) if name in _SOURCE_NAMES else 0
