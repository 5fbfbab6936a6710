"""Parsers for the cells of an imported table: ratings, years, statuses, types and reviews."""

import html
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from math import floor
from statistics import median
from typing import Literal

from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.items import MIN_STARS
from docentbot.engine.tables import parse_number
from docentbot.engine.text.spelling import normalize_text
from docentbot.engine.text.titles import collapse_whitespace

_STAR_GLYPHS = re.compile(r"([★⭐*]{0,10})(½?)[☆✩]*")
_FRACTION = re.compile(r"(.+?) ?(?:/|out of|of|su|sur|von|de) ?(\d{1,3})")
_STAR_SUFFIX = re.compile(r" ?(?:stars?|★|⭐|\*)$")
_UNRATED_VALUES = frozenset({"unrated", "not rated", "no rating", "nr", "tbd"})


_YEAR = re.compile(r"\b(?:1[4-9]|20)\d\d\b")
_LINE_BREAK = re.compile(r"<br ?/?>|</p>|</div>", re.IGNORECASE)
_HTML_TAG = re.compile(
    r"</?(?:a|b|i|u|s|p|em|strong|div|span|img|blockquote|spoiler|ul|ol|li)(?: [^<>]*)?/?>",
    re.IGNORECASE,
)
# IMDb's title types, which it localizes to the account's language.
_NON_FILM_TYPE = re.compile(
    "episod|folge|serie|season|^tv$|^(?:tv )?show$|game|gioco|juego|jeu|spiel$|jogo|podcast|music"
)
_RECORDING_FORMAT = re.compile(r"dvd|blu ?ray|laser ?disc|vhs|video|vinyl|music|^cd$|sound rec")
_MINOR_TYPE = re.compile(r"short|cort[oi]|court|kurz|curta|mini")


def parse_score(cell: str) -> tuple[float | None, int | None]:
    """Return the score in `cell` and its scale maximum, if stated. Zero or blank means unrated."""
    text = cell[:80].lower().replace("\ufe0f", "").removeprefix("'")
    if text in _UNRATED_VALUES:
        return None, None
    if glyphs := _STAR_GLYPHS.fullmatch(text.replace(" ", "")):
        return (len(glyphs[1]) + len(glyphs[2]) / 2) or None, None
    text, max_score = _STAR_SUFFIX.sub("", text).replace(" ½", ".5").replace("½", ".5"), None
    if text.endswith("%"):
        text, max_score = text[:-1].strip(), 100
    elif fraction := _FRACTION.fullmatch(text):
        text, max_score = fraction[1], int(fraction[2])
    score = parse_number(text)
    if max_score == 0 or (score or 0) < 0:
        raise DocentError(f"'{cell}' is not a rating")
    return score or None, max_score


def infer_scale(scores: Sequence[float]) -> int | None:
    """Return the most likely scale maximum for `scores`.

    Return None if a few scores above 5 could be either typos or the top of a 10-point scale.
    """
    if not scores:
        return 5
    if median(scores) > 10:
        return 20 if sum(score > 20 for score in scores) <= len(scores) // 20 else 100
    high_scores = [score for score in scores if 5 < score <= 10]
    if not high_scores:
        return 5
    if len(high_scores) > 1 and 4 * len(high_scores) >= len(scores):
        return 10
    if len(high_scores) == 1 and (
        len(scores) >= 10 or any(score % 1 for score in scores if score < 5)
    ):
        return 5
    return 10 if 3 * len(high_scores) >= len(scores) else None


def to_stars(score: float, max_score: int) -> float:
    """Convert `score` out of `max_score` to the nearest half star; ties round up (3.75 -> 4)."""
    return max(floor(10 * score / max_score + 0.5) / 2, MIN_STARS)


def parse_year(cell: str) -> int | None:
    """Return the year in `cell` (`1995`, `1995.0`, `1995-12-15`, `1995–1999`), or None."""
    if match := _YEAR.search(cell[:40]):
        return int(match[0])
    with suppress(DocentError):
        year = parse_number(cell, integer=True)
        return int(year) if year and 100 < abs(year) < 2200 else None
    return None


@lru_cache(maxsize=256)
def is_recording(cell: str) -> bool:
    """Return whether the media type in `cell` is a video or music format, not a book's."""
    text = normalize_text(cell)
    return "book" not in text and _RECORDING_FORMAT.search(text) is not None


@lru_cache(maxsize=256)
def parse_title_type(cell: str) -> Literal["film", "minor", "other"]:
    """Classify the title type in `cell`.

    Shorts and miniseries are "minor": a film shelf contains only a few of them.
    """
    text = normalize_text(cell)
    return (
        "minor" if _MINOR_TYPE.search(text) else "other" if _NON_FILM_TYPE.search(text) else "film"
    )


def parse_review(cell: str) -> str | None:
    """Convert the HTML in `cell`, as Letterboxd, Goodreads and StoryGraph export it, to text."""
    text = html.unescape(_HTML_TAG.sub("", _LINE_BREAK.sub("\n", cell)))
    lines = map(collapse_whitespace, text.splitlines())
    return "\n".join(lines).strip() or None
