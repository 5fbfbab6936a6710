"""IMDb's daily data sets: current films, with directors, translated titles and vote counts."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.source_files import SourceFiles, read_lines
from docentbot.engine.ingest.sources.base import Release, Source, SourceOptions
from docentbot.engine.text.genres import normalize_genres, sort_genres_by_rarity
from docentbot.engine.text.titles import collapse_whitespace

MIN_VOTES = 1_000
_FILM_TYPES = frozenset({"movie", "tvMovie"})
_NULL_VALUE = "\\N"
_ID_HEADING = "tconst"
_MAX_DIRECTORS = 5
_MAX_TITLE_LENGTH = 300
# A film has up to a hundred regional titles. Only those of the largest audiences are indexed.
_TITLE_REGIONS = frozenset(
    {"US", "GB", "IN", "ES", "MX", "BR", "FR", "DE", "IT", "RU", "JP", "KR", "CN"}
)
_REQUIRED_FILES = ("title.ratings.tsv.gz", "title.basics.tsv.gz")
_OPTIONAL_FILES = ("title.crew.tsv.gz", "name.basics.tsv.gz", "title.akas.tsv.gz")


def read_dataset(files: SourceFiles, options: SourceOptions) -> Dataset:
    """Parse the films in `files` with at least `MIN_VOTES` votes, and the ids of adult titles."""
    ratings = dict(filter(None, read_lines(files, "title.ratings.tsv", _parse_rating)))
    titles = list(
        filter(None, read_lines(files, "title.basics.tsv", partial(_parse_title, ratings)))
    )
    films = {title.id: title for title in titles if isinstance(title, ItemRecord)}
    sort_genres_by_rarity(list(films.values()))
    warnings = []
    if "title.crew.tsv" in files and "name.basics.tsv" in files:
        _add_directors(files, films)
    else:
        warnings.append("Directors need title.crew.tsv.gz and name.basics.tsv.gz.")
    if "title.akas.tsv" in files:
        _add_translated_titles(files, films)
    else:
        warnings.append("Translated titles need title.akas.tsv.gz.")
    adult_ids = [title for title in titles if isinstance(title, str)]
    return Dataset(list(films.values()), adult_ids=adult_ids, warnings=warnings)


def _add_directors(files: SourceFiles, films: Mapping[str, ItemRecord]) -> None:
    """Set the creators of `films` from the crew and name tables in `files`."""
    director_ids = {
        id: directors.split(",")[:_MAX_DIRECTORS]
        for id, directors in _read_rows(files, "title.crew.tsv", films.__contains__, (0, 1))
    }
    person_ids = {person_id for ids in director_ids.values() for person_id in ids}
    names = {
        person_id: collapse_whitespace(name)
        for person_id, name in _read_rows(files, "name.basics.tsv", person_ids.__contains__, (0, 1))
        if name != _NULL_VALUE
    }
    for id, ids in director_ids.items():
        films[id].creators = [names[person_id] for person_id in ids if person_id in names]


def _add_translated_titles(files: SourceFiles, films: Mapping[str, ItemRecord]) -> None:
    """Add to `films` the titles that IMDb displays in `_TITLE_REGIONS`, from `files`."""
    rows = _read_rows(files, "title.akas.tsv", films.__contains__, (0, 2, 3, 5))
    for id, raw_title, region, types in rows:
        if region in _TITLE_REGIONS and "imdbDisplay" in types:
            film, title = films[id], collapse_whitespace(raw_title)
            if title not in (film.title, *film.other_titles) and len(title) <= _MAX_TITLE_LENGTH:
                film.other_titles = [*film.other_titles, title]


def _read_rows(
    files: SourceFiles, name: str, is_selected: Callable[[str], bool], columns: tuple[int, ...]
) -> Iterator[list[str]]:
    """Stream the `columns` of the rows of the table `name` whose first cell `is_selected`."""

    def parse_line(line: str) -> list[str] | None:
        """Return the cells of `line` in `columns`, or None if it is not selected."""
        if not is_selected(line.partition("\t")[0]):
            return None
        cells = line.split("\t")
        return [cells[column] for column in columns]

    return filter(None, read_lines(files, name, parse_line))


def _parse_title(ratings: Mapping[str, tuple[int, float]], line: str) -> ItemRecord | str | None:
    """Parse `line` to the record of a film in `ratings`, the id of an adult title, or None.

    No other source may add a title whose id is returned as adult.
    """
    id, title_type, title, original_title, adult_flag, year, _, minutes, genres = line.split("\t")
    if title_type == "tvEpisode":
        return None
    if adult_flag == "1":
        return id
    if title_type not in _FILM_TYPES or id not in ratings:
        return None
    vote_count, stars = ratings[id]
    return ItemRecord(
        id,
        collapse_whitespace(title),
        _parse_optional_int(year),
        genres=() if genres == _NULL_VALUE else normalize_genres(genres.split(",")),
        length=_parse_optional_int(minutes),
        other_titles=()
        if original_title in (title, _NULL_VALUE)
        else [collapse_whitespace(original_title)],
        votes=vote_count,
        average_rating=stars,
    )


def _parse_rating(line: str) -> tuple[str, tuple[int, float]] | None:
    """Return the id, vote count and stars in `line`; None for the header or under `MIN_VOTES`."""
    id, average, vote_count = line.split("\t")
    if id == _ID_HEADING or int(vote_count) < MIN_VOTES:
        return None
    return id, (int(vote_count), float(average) / 2)


def _parse_optional_int(cell: str) -> int | None:
    """Return `cell` as an integer, or None if it is IMDb's null marker."""
    return None if cell == _NULL_VALUE else int(cell)


SOURCE = Source(
    "imdb",
    "film",
    description="Current films, with directors, translated titles and vote counts",
    license_terms="Personal and non-commercial use only. Information courtesy of IMDb (imdb.com).",
    read=read_dataset,
    releases=(
        Release(
            tuple(
                f"https://datasets.imdbws.com/{name}"
                for name in (*_REQUIRED_FILES, *_OPTIONAL_FILES)
            ),
            1_100,
        ),
    ),
    refreshable=True,
    optional_files=_OPTIONAL_FILES,
)
