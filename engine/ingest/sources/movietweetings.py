"""MovieTweetings: IMDb ratings that Twitter users posted."""

import html
import re

import numpy as np

from docentbot.engine.domain.dataset import Dataset, ItemRecord, RatingColumns
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest.ratings import RatingsBuilder, RatingScale, factorize_values
from docentbot.engine.ingest.source_files import SourceFiles, read_lines
from docentbot.engine.ingest.sources.base import Release, Source, SourceOptions
from docentbot.engine.text.genres import normalize_genres, sort_genres_by_rarity
from docentbot.engine.text.ids import format_imdb_id
from docentbot.engine.text.titles import collapse_whitespace, split_year

_BASE_URL = "https://raw.githubusercontent.com/sidooms/MovieTweetings/master/latest/"
# The publisher omits the `#` of numeric entities, as in `&x27;`.
_BROKEN_ENTITY = re.compile(r"&(?=x[0-9a-fA-F]+;)")
_SCALE = RatingScale(0, 10)


def read_dataset(files: SourceFiles, options: SourceOptions) -> Dataset:
    """Parse the films and ratings in `files`."""
    films = list(read_lines(files, "movies.dat", _parse_film))
    sort_genres_by_rarity(films)
    return Dataset(films, _read_ratings(files))


def _read_ratings(files: SourceFiles) -> RatingColumns | None:
    """Return the ratings in `files`, with raters keyed by Twitter account id."""
    # User numbers change between snapshots, but Twitter account ids do not.
    accounts = dict(read_lines(files, "users.dat", _parse_account))
    rows = list(read_lines(files, "ratings.dat", _parse_rating))
    if not rows:
        raise DocentError("ratings.dat is empty. Download it again.")
    users, films, ratings, times = zip(*rows, strict=True)
    if unknown_users := set(users).difference(accounts):
        raise DocentError(
            f"ratings.dat has a user {min(unknown_users)}, but users.dat does not. "
            "Take all three files from one snapshot."
        )
    builder = RatingsBuilder()
    builder.add_batch(
        factorize_values(users),
        factorize_values(films),
        _SCALE.to_stars(np.array(ratings)),
        np.array(times),
    )
    return builder.build_columns(
        "tweeter", "twitter", format_imdb_id, lambda user: accounts[int(user)]
    )


def _parse_film(line: str) -> ItemRecord:
    """Return the item record for a `line` of movies.dat."""
    imdb_number, _, remainder = line.partition("::")
    text, genres = remainder.rsplit("::", 1)
    title, year = split_year(collapse_whitespace(html.unescape(_BROKEN_ENTITY.sub("&#", text))))
    return ItemRecord(format_imdb_id(imdb_number), title, year, normalize_genres(genres.split("|")))


def _parse_account(line: str) -> tuple[int, str]:
    """Return the user number and the Twitter account id in a `line` of users.dat."""
    user, account = line.split("::")
    return int(user), account.strip()


def _parse_rating(line: str) -> tuple[int, int, float, float]:
    """Return the user number, IMDb number, rating and Unix time in a `line` of ratings.dat."""
    user, film, rating, time = line.split("::")
    return int(user), int(film), _SCALE.validate_rating(float(rating)), float(time)


SOURCE = Source(
    "movietweetings",
    "film",
    description="The tweeters: 921,000 ratings by 65,771 accounts, to 2021",
    license_terms="MIT licence. By Simon Dooms, Toon De Pessemier and Luc Martens.",
    read=read_dataset,
    releases=(Release(tuple(f"{_BASE_URL}{n}.dat" for n in ("movies", "users", "ratings")), 30),),
)
