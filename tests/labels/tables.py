"""Loads the label files and the starter films as plain rows."""

import csv
import gzip
from functools import cache
from pathlib import Path

from docentbot.engine.text.titles import parse_movielens_title

PROJECT_ROOT = Path(__file__).parents[2]


def _read_rows(path):
    """Return the rows of the CSV file at `path`, which may be gzipped, as dictionaries."""
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def load_label_rows(name):
    """Return the rows of the label file `name`."""
    return _read_rows(PROJECT_ROOT / "data" / "labels" / f"{name}.csv")


@cache
def load_movielens_rows(name):
    """Return the rows of the bundled MovieLens file `name`."""
    return _read_rows(PROJECT_ROOT / "data" / "films" / f"{name}.csv.gz")


@cache
def load_imdb_ids():
    """Return a mapping from MovieLens id to IMDb id."""
    return {row["movieId"]: f"tt{int(row['imdbId']):07}" for row in load_movielens_rows("links")}


@cache
def load_starter_films():
    """Return the item records of the starter films, keyed by IMDb id."""
    records = (
        parse_movielens_title(load_imdb_ids()[row["movieId"]], row["title"])
        for row in load_movielens_rows("movies")
    )
    return {record.id: record for record in records}


def collect_values(rows, column):
    """Return the distinct values in the `|`-separated `column` of `rows`."""
    return {value for row in rows for value in row[column].split("|") if value}
