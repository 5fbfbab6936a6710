"""Compares the model-labeled films with an independent catalog.

python -m benchmarks.labels CATALOG.csv [--blank] [--max-tier-error N]

With --blank, values that disagree are removed from data/labels/films.csv. No value is ever copied
from the catalog.
"""

import csv
import re
from collections import Counter
from math import log
from pathlib import Path

import typer
from rapidfuzz import fuzz

from docentbot import data
from docentbot.engine.ingest.starter import STARS_BY_TIER, VOTES_BY_TIER
from docentbot.engine.text.genres import normalize_genres
from docentbot.engine.text.spelling import normalize_text
from docentbot.engine.text.titles import make_title_key

LABELS_PATH = Path(data.__file__).parent / "labels" / "films.csv"
MAX_LENGTH_ERROR_MINUTES = 5
MIN_NAME_SIMILARITY = 85
_US_CERTIFICATIONS = ("G", "PG", "PG-13", "R", "NC-17", "X")

type Row = dict[str, str]


def read_rows(path: Path) -> list[Row]:
    """Return the rows of the CSV file at `path`."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def find_tier(column: str, value: float) -> int:
    """Return the tier of `column` that is nearest to `value`, a vote count or mean stars."""
    if column == "quality":
        errors = [abs(stars - value) for stars in STARS_BY_TIER["film"]]
    else:
        errors = [abs(log(votes / max(value, 1))) for votes in VOTES_BY_TIER["film"]]
    return errors.index(min(errors)) + 1


def check_value(column: str, value: str, reference: Row, max_tier_error: int) -> bool | None:
    """Return whether `value` of `column` agrees with `reference`; None if that cannot tell."""
    source_column = {"popularity": "votes", "quality": "average_rating"}.get(column, column)
    if not (expected := reference[source_column]):
        return None
    match column:
        case "creators" | "cast":
            # Family names come first or last, and romanizations differ in hyphens.
            names = map(normalize_text, expected.split("|"))
            return (
                max(fuzz.token_set_ratio(normalize_text(value), name) for name in names)
                >= MIN_NAME_SIMILARITY
            )
        case "length":
            return abs(int(value) - float(expected)) <= MAX_LENGTH_ERROR_MINUTES
        case "certification":
            return value == expected if expected in _US_CERTIFICATIONS else None
        case "popularity" | "quality":
            return abs(find_tier(column, float(expected)) - int(value)) <= max_tier_error
        case "genres":
            return value in normalize_genres(expected.split("|"))
        case _:
            return any(value in name for name in expected.split("|"))


def main(catalog: Path, blank: bool = False, max_tier_error: int = 1) -> None:
    """Print each field's agreement with `catalog`, and with `blank` remove what disagrees."""
    references, rows = read_rows(catalog), read_rows(LABELS_PATH)
    by_id = {reference["id"]: reference for reference in references}
    by_title: dict[tuple[str, str], list[Row]] = {}
    for reference in references:
        by_title.setdefault((make_title_key(reference["title"]), reference["year"]), []).append(
            reference
        )
    checked: Counter[str] = Counter()
    agreed: Counter[str] = Counter()
    for row in rows:
        reference = by_id.get(row["id"])
        # Only the films that MovieLens lacks have genres here, and an id from the model.
        if row["genres"] and (
            namesakes := by_title.get((make_title_key(row["title"]), row["year"]))
        ):
            is_correct = reference in namesakes
            if row["id"].startswith("tt"):
                checked["id"] += 1
                agreed["id"] += is_correct
            if not is_correct:
                slug = re.sub(r"\W+", "-", normalize_text(row["title"]))
                row["id"], reference = f"fm-{slug}-{row['year']}", namesakes[0]
        if reference is None:
            continue
        for column in (
            "creators",
            "cast",
            "length",
            "languages",
            "countries",
            "certification",
            "genres",
            "popularity",
            "quality",
        ):
            results = {
                value: check_value(column, value, reference, max_tier_error)
                for value in filter(None, row[column].split("|"))
            }
            checked[column] += sum(result is not None for result in results.values())
            agreed[column] += sum(map(bool, results.values()))
            row[column] = "|".join(
                value for value, result in results.items() if result is not False
            )
    for column, count in checked.items():
        print(
            f"{column}: {agreed[column]:,} of {count:,} values agree ({agreed[column] / count:.1%})"
        )
    if blank:
        with LABELS_PATH.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    typer.run(main)
