"""goodbooks-10k: Goodreads' ten thousand most rated books."""

from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.ratings import RatingScale, read_ratings
from docentbot.engine.ingest.source_files import SourceFiles
from docentbot.engine.ingest.sources.base import Release, Source, SourceOptions
from docentbot.engine.ingest.sources.goodreads import (
    assign_genres_and_tags,
    create_goodreads_record,
    drop_contributors,
)
from docentbot.engine.ingest.tags import read_tag_assignments
from docentbot.engine.tables import TableRow
from docentbot.engine.text.ids import make_edition_alias, parse_isbn_alias
from docentbot.engine.text.titles import collapse_whitespace, split_series

_BOOK_COLUMNS = ("book_id", "goodreads_book_id", "work_id", "title", "authors")
_RATING_COLUMNS = ("user_id", "book_id", "rating", "time")


def read_dataset(files: SourceFiles, options: SourceOptions) -> Dataset:
    """Parse the books, Goodreads shelves and ratings in `files`."""
    rows = list(files.open_table("books.csv", _BOOK_COLUMNS).iter_rows())
    books = {row["goodreads_book_id"]: _parse_book(row) for row in rows}
    item_ids = {row["book_id"]: books[row["goodreads_book_id"]].id for row in rows}

    tag_table = files.open_table("tags.csv", ("tag_id", "tag_name"))
    tag_names = {row["tag_id"]: row["tag_name"] for row in tag_table.iter_rows()}
    columns = {"item": "goodreads_book_id", "tag": "tag_id"}
    table = files.open_table("book_tags.csv", [*columns.values(), "count"])
    tag_counts = read_tag_assignments(table, columns, "count")
    assign_genres_and_tags(books, tag_counts.assign(tag=tag_counts["tag"].map(tag_names)))
    drop_contributors(books.values())

    table = files.open_table("ratings.csv", _RATING_COLUMNS[:3])
    builder = read_ratings(table, _RATING_COLUMNS, RatingScale(1, 5))
    ratings = builder.build_columns(
        "goodreads", "goodbooks", lambda book_id: item_ids.get(book_id, "")
    )
    return Dataset(list(books.values()), ratings)


def _parse_book(row: TableRow) -> ItemRecord:
    """Return the item record for a `row` of books.csv."""
    book = create_goodreads_record(row["work_id"], row["title"], row["authors"], row["image_url"])
    book.year = int(row.get_number("original_publication_year", integer=True) or 0) or None
    book.url = f"https://www.goodreads.com/book/show/{row['goodreads_book_id']}"
    book.votes = int(row.get_number("work_ratings_count", integer=True) or 0)
    book.average_rating = row.get_number("average_rating")
    edition_ids = filter(None, (row["goodreads_book_id"], row["best_book_id"]))
    # The file's `isbn13` column was rounded, so the alias is computed from `isbn`.
    book.aliases = list(
        filter(None, (*map(make_edition_alias, edition_ids), parse_isbn_alias(row["isbn"])))
    )
    original_title, _, _ = split_series(collapse_whitespace(row["original_title"]))
    if original_title and original_title != book.title:
        book.other_titles = [*book.other_titles, original_title]
    return book


SOURCE = Source(
    "goodbooks",
    "book",
    description="6 million ratings of 10,000 books, with shelves and covers, to 2017",
    license_terms="CC BY-SA 4.0. By Zygmunt Zając.",
    read=read_dataset,
    releases=(
        Release(
            ("https://github.com/zygmuntz/goodbooks-10k/releases/download/v1.0/goodbooks-10k.zip",),
            35,
        ),
    ),
)
