"""Derives genres, tags and an audience from Open Library's subject headings."""

import re
from collections import Counter
from collections.abc import Sequence

from docentbot.engine.ingest.tags import normalize_tags
from docentbot.engine.text.genres import find_canonical_genre

_MAX_GENRES = 4
_MAX_TAGS = 12
# A work has the subjects of all its editions, including abridgments and adaptations. A genre needs
# this share of the top genre's headings, and an audience this share of all headings.
_MIN_GENRE_SHARE = 0.25
_MIN_AUDIENCE_SHARE = 0.1

_SEPARATOR = re.compile(r", | ?/ ?| ?-- ?| & |^genre:")
_FORM_SUFFIX = re.compile(r" (?:fiction|stories|novels?|literature)$")
_FICTION = re.compile(r"(?<!non-)(?<!non )\bfiction\b|\bnovels?\b|^genre:")
_ADULT = re.compile(r"(?:^|fiction[, /]+|romance[, /]+|genre:)erotica\b|^pornographic|^hentai")
_CATALOGING_NOTE = re.compile(
    r"[:=(]|new york times|large type|open library|accessible book|protected daisy|in library"
    r"|overdrive|reading level|bestseller|literature|language|translation|\bauthors\b|juvenile"
)
_GENRE_BY_TERM = {
    "detective and mystery": "Mystery",
    "love": "Romance",
    "humorous": "Comedy",
    "comic books": "Graphic Novel",
    "literary": "Drama",
    "children's": "Children",
    "juvenile": "Children",
    # As subject headings, these are topics or forms.
    "family": None,
    "children": None,
    "drama": None,
    "short": None,
    "animation": None,
}
_NONFICTION_GENRES = frozenset({"Biography", "History", "Nonfiction", "Science", "Self-Help"})


def has_adult_subject(subjects: Sequence[str]) -> bool:
    """Return whether any of `subjects` classifies the book as erotica or pornography."""
    return any(_ADULT.search(subject.lower()) for subject in subjects)


def classify_subjects(subjects: Sequence[str]) -> tuple[list[str], list[str], str | None]:
    """Return the genres, the tags and the audience, if any, that `subjects` imply."""
    headings = [subject.lower() for subject in subjects]
    is_fiction = any(map(_FICTION.search, headings))
    counts: Counter[str] = Counter()
    topics = []
    for heading in headings:
        terms = list(filter(None, _SEPARATOR.split(heading)))
        genres = [_find_genre(term, is_fiction) for term in terms]
        counts.update(dict.fromkeys(filter(None, genres), 1))
        if not _CATALOGING_NOTE.search(heading):
            topics += [term for term, genre in zip(terms, genres, strict=True) if not genre]
    audience = None
    for genre in ("Children", "Young Adult"):
        if counts[genre] < _MIN_AUDIENCE_SHARE * len(headings):
            del counts[genre]
        elif counts[genre]:
            audience = genre.capitalize()
    # Libraries catalog books for teenagers as juvenile too.
    if audience == "Young adult":
        del counts["Children"]
    min_count = _MIN_GENRE_SHARE * max(counts.values(), default=0)
    selected_genres = [
        genre
        for genre, count in counts.most_common()
        if count >= min_count and not (is_fiction and genre in _NONFICTION_GENRES)
    ]
    if not is_fiction and not _NONFICTION_GENRES.isdisjoint(selected_genres):
        selected_genres = list(dict.fromkeys([*selected_genres[: _MAX_GENRES - 1], "Nonfiction"]))
    return selected_genres[:_MAX_GENRES], normalize_tags(topics)[:_MAX_TAGS], audience


def _find_genre(term: str, is_fiction: bool) -> str | None:
    """Return the genre that `term` names in a heading of a book, which `is_fiction` or not."""
    if term == "historical":
        return "Historical Fiction" if is_fiction else "History"
    if term == "love":
        return None
    stem = _FORM_SUFFIX.sub("", term)
    return _GENRE_BY_TERM.get(stem, find_canonical_genre(term) or find_canonical_genre(stem))
