"""MovieLens, in the layout of its releases since 2015."""

from hashlib import blake2b

from docentbot.engine.domain.dataset import Dataset
from docentbot.engine.ingest.ratings import RatingScale, read_ratings
from docentbot.engine.ingest.source_files import SourceFiles
from docentbot.engine.ingest.sources.base import Release, Source, SourceOptions
from docentbot.engine.ingest.tags import read_tag_assignments, select_top_tags
from docentbot.engine.text.genres import normalize_genres, sort_genres_by_rarity
from docentbot.engine.text.ids import format_imdb_id
from docentbot.engine.text.titles import collapse_whitespace, parse_movielens_title

_RATING_COLUMNS = ("userId", "movieId", "rating", "timestamp")


def read_dataset(files: SourceFiles, options: SourceOptions) -> Dataset:
    """Parse the films, tags and ratings in `files`, keyed by IMDb id."""
    item_ids = {
        row["movieId"]: format_imdb_id(int(imdb_number))
        for row in files.open_table("links.csv", ("movieId", "imdbId")).iter_rows()
        if (imdb_number := row.get_number("imdbId", integer=True))
    }
    tags = _read_tags(files) if "tags.csv" in files else {}
    records = []
    for row in files.open_table("movies.csv", ("movieId", "title", "genres")).iter_rows():
        if row["movieId"] in item_ids and row["title"]:
            record = parse_movielens_title(
                item_ids[row["movieId"]], collapse_whitespace(row["title"])
            )
            record.genres = normalize_genres(row["genres"].split("|"))
            record.tags = tags.get(row["movieId"], ())
            records.append(record)
    sort_genres_by_rarity(records)
    table = files.open_table("ratings.csv", _RATING_COLUMNS[:3])
    builder = read_ratings(table, _RATING_COLUMNS, RatingScale())
    # Each release reassigns user ids, so a hash of its film ids is the rater namespace.
    release_hash = blake2b(" ".join(sorted(item_ids)).encode(), digest_size=8).hexdigest()
    ratings = builder.build_columns(
        "movielens", f"movielens:{release_hash}", lambda movie_id: item_ids.get(movie_id, "")
    )
    return Dataset(records, ratings)


def _read_tags(files: SourceFiles) -> dict[str, list[str]]:
    """Return the top tags in `files` for each MovieLens movie id."""
    columns = {"item": "movieId", "tag": "tag", "user": "userId"}
    assignments = read_tag_assignments(files.open_table("tags.csv", columns.values()), columns)
    # A tag that only one user applies is often a private note or a typo.
    has_multiple_users = (
        assignments.groupby(assignments["tag"].str.lower())["user"].transform("nunique") > 1
    )
    return select_top_tags(assignments[has_multiple_users].drop(columns="user"))


SOURCE = Source(
    "movielens",
    "film",
    description="32 million ratings and 2 million tags, to 2023",
    license_terms="Non-commercial use only, with credit to GroupLens, University of Minnesota.",
    read=read_dataset,
    releases=tuple(
        Release((f"https://files.grouplens.org/datasets/movielens/{name}.zip",), megabytes, name)
        for name, megabytes in (("ml-32m", 240), ("ml-25m", 260), ("ml-latest-small", 1))
    ),
)
