"""Critics' quotations from Kaggle's "Rotten Tomatoes movies and critic reviews" data set."""

from collections.abc import Iterator

from docentbot.engine.domain.dataset import Dataset, ItemRecord, Review
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest.premises import extract_blurb_premise
from docentbot.engine.ingest.source_files import SourceFiles
from docentbot.engine.ingest.sources.base import Source, SourceOptions
from docentbot.engine.ingest.sources.csv_fields import parse_year
from docentbot.engine.tables import Table, TableRow
from docentbot.engine.text.certifications import get_min_age
from docentbot.engine.text.credits import split_names
from docentbot.engine.text.titles import collapse_whitespace, parse_movielens_title, sanitize_url

_LINK_COLUMN = "rotten_tomatoes_link"
# `review_score` mixes letters, fractions and blanks, but every review has a `review_type`.
_STARS_BY_REVIEW_TYPE = {"fresh": 4.0, "rotten": 2.0}
_MAX_CAST_SIZE = 10


def read_dataset(files: SourceFiles, options: SourceOptions) -> Dataset:
    """Parse the films and critics' reviews in `files`. The films only enrich existing items."""
    film_table = files.open_table(
        "rotten_tomatoes_movies.csv", (_LINK_COLUMN, "movie_title", "original_release_date")
    )
    records = [_parse_film(row) for row in film_table.iter_rows()]
    review_table = files.open_table(
        "rotten_tomatoes_critic_reviews.csv", (_LINK_COLUMN, "review_content")
    )
    return Dataset(
        records, reviews=_iter_reviews(review_table), adds_titles=False, joins_by_title=True
    )


def _parse_film(row: TableRow) -> ItemRecord:
    """Return the item record for a `row` of the film table."""
    film = parse_movielens_title(_make_item_id(row), collapse_whitespace(row["movie_title"]))
    try:
        film.year = film.year or parse_year(row["original_release_date"])
    except DocentError as error:
        raise row.table.create_error(row.line_number, str(error)) from None
    film.creators = split_names(row["directors"])
    film.cast = split_names(row["actors"])[:_MAX_CAST_SIZE]
    film.length = int(row.get_number("runtime", integer=True) or 0) or None
    film.summary = collapse_whitespace(row["movie_info"]) or None
    film.premise = extract_blurb_premise(film.summary)
    # The file spells NC-17 without its hyphen, and marks unrated films NR.
    rating = row["content_rating"].replace("NC17", "NC-17")
    film.certification = rating if get_min_age(rating) else None
    return film


def _iter_reviews(table: Table) -> Iterator[Review]:
    """Yield a critic's review for each row of `table` that has text."""
    for row in table.iter_rows():
        if row["review_content"]:
            yield Review(
                _make_item_id(row),
                row["review_content"],
                "critic",
                author=collapse_whitespace(row["critic_name"]) or None,
                outlet=collapse_whitespace(row["publisher_name"]) or None,
                rating=_STARS_BY_REVIEW_TYPE.get(row["review_type"].lower()),
                url=sanitize_url(f"https://www.rottentomatoes.com/{row[_LINK_COLUMN]}"),
            )


def _make_item_id(row: TableRow) -> str:
    """Return the source-local id of the film that `row` refers to."""
    return f"rotten-tomatoes:{row[_LINK_COLUMN]}"


SOURCE = Source(
    "rotten-tomatoes",
    "film",
    description="Critics' quotations, directors and running times, to 2020",
    license_terms=(
        "Your own download from Kaggle. The quotations belong to their critics and outlets."
    ),
    read=read_dataset,
)
