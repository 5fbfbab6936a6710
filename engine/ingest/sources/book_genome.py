"""The tag genome for books: popular Goodreads books with summaries, ratings and reviews."""

import re
from typing import Any

from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.premises import extract_blurb_premise
from docentbot.engine.ingest.source_files import SourceFiles, read_json_lines
from docentbot.engine.ingest.sources import genome
from docentbot.engine.ingest.sources.base import Release, Source, SourceOptions
from docentbot.engine.ingest.sources.goodreads import (
    assign_genres_and_tags,
    create_goodreads_record,
    drop_contributors,
)
from docentbot.engine.text.ids import make_edition_alias
from docentbot.engine.text.titles import collapse_whitespace, sanitize_url

_EDITION_URL_PATTERN = re.compile(r"/book/show/(\d+)")


def read_dataset(files: SourceFiles, options: SourceOptions) -> Dataset:
    """Parse the books, tags, ratings and reviews in `files`."""
    books = dict(read_json_lines(files, "metadata.json", _parse_book))
    assign_genres_and_tags(books, genome.read_tag_counts(files))
    drop_contributors(books.values())
    item_ids = {source_id: book.id for source_id, book in books.items()}
    return Dataset(
        list(books.values()),
        genome.read_genome_ratings(files, "goodreads", item_ids),
        genome.read_reviews(files, item_ids, "Goodreads"),
    )


def _parse_book(json_object: Any) -> tuple[str, ItemRecord]:
    """Return the source's own id and the item record for the metadata in `json_object`."""
    source_id = str(json_object["item_id"])
    book = create_goodreads_record(
        source_id, json_object["title"], json_object["authors"], json_object.get("img")
    )
    year = str(json_object.get("year"))
    book.year = int(float(year)) if re.fullmatch(r"-?\d{1,4}(?:\.0)?", year) else None
    book.summary = collapse_whitespace(json_object.get("description") or "") or None
    book.premise = extract_blurb_premise(book.summary)
    book.url = sanitize_url(json_object.get("url") or "")
    book.aliases = list(map(make_edition_alias, _EDITION_URL_PATTERN.findall(book.url or "")))
    return source_id, book


SOURCE = Source(
    "book-genome",
    "book",
    description="5.3 million book reviews, with summaries, tags and ratings",
    license_terms="CC BY-NC 3.0: non-commercial use only. By Kotkov et al., and Wan and McAuley.",
    read=read_dataset,
    releases=(
        Release(("https://files.grouplens.org/datasets/book-genome/book-genome.zip",), 1_400),
    ),
)
