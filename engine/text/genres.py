"""Maps genre names to canonical spellings that all shelves share."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from docentbot.engine.domain.dataset import ItemRecord
from docentbot.engine.text.titles import collapse_whitespace

_GENRE_SYNONYMS = {
    "Action": "",
    "Adventure": "adventures",
    "Animation": "animated",
    "Biography": "biographies, autobiography, memoir, memoirs, biopic, biography memoir",
    "Children": "childrens, family, kids, childrens books, childrens fiction, childrens literature,"
    " childrens lit, kids books, middle grade, picture books, picture book, juvenile",
    "Classics": "classic, classic literature",
    "Comedy": "humor, humour, comedies",
    "Crime": "crime fiction",
    "Documentary": "documentaries",
    "Drama": "",
    "Fantasy": "",
    "Film-Noir": "",
    "Graphic Novel": "graphic novels, comics, manga, comics graphic novels",
    "Historical Fiction": "historical novel, historical novels",
    "History": "historical",
    "Horror": "",
    "Music": "",
    "Musical": "musicals",
    "Mystery": "mysteries",
    "Nonfiction": "",
    "Philosophy": "",
    "Poetry": "poems",
    "Romance": "",
    "Sci-Fi": "science fiction, sf",
    "Science": "popular science",
    "Self-Help": "self improvement, personal development",
    "Short": "",
    "Sport": "sports",
    "Thriller": "thrillers, suspense",
    "War": "",
    "Western": "westerns",
    "Young Adult": "ya, teen",
}
_IGNORED_GENRE_KEYS = frozenset({"", "nogenreslisted", "imax", "na", "none", "unknown"})
_ADULT_GENRES = frozenset({"adult", "pornographic", "pornography", "porn", "xxx"})


def _make_genre_key(name: str) -> str:
    """Return `name` case-folded, with only its letters and digits."""
    return re.sub(r"[\W_]+", "", name.casefold())


_CANONICAL_GENRES = {
    _make_genre_key(spelling): genre
    for genre, others in _GENRE_SYNONYMS.items()
    for spelling in (genre, *filter(None, others.split(",")))
}


def find_canonical_genre(name: str) -> str | None:
    """Return the canonical spelling of the genre `name`, or None if it is unknown."""
    return _CANONICAL_GENRES.get(_make_genre_key(name))


def normalize_genres(names: Iterable[str]) -> list[str]:
    """Return `names` deduplicated and canonicalized. Unknown genres are kept, capitalized."""
    return list(dict.fromkeys(filter(None, map(_normalize_genre, names))))


def sort_genres_by_rarity(records: Sequence[ItemRecord]) -> None:
    """Sort the genres of each of `records` in place, least frequent first.

    For sources that list genres alphabetically: Sci-Fi describes Aliens better than Action does.
    """
    counts = Counter(genre for record in records for genre in record.genres)
    for record in records:
        record.genres = sorted(record.genres, key=counts.__getitem__)


def is_adult(genres: Iterable[str]) -> bool:
    """Return whether a film's `genres` mark it as pornographic.

    Not valid for books, where "Adult" is the readers' age group.
    """
    return any(genre.casefold() in _ADULT_GENRES for genre in genres)


@lru_cache(maxsize=4_096)
def _normalize_genre(name: str) -> str | None:
    """Return the canonical or capitalized form of `name`, or None if it is not a genre."""
    if _make_genre_key(name) in _IGNORED_GENRE_KEYS:
        return None
    capitalized = " ".join(word.capitalize() for word in collapse_whitespace(name).split())
    return find_canonical_genre(name) or capitalized
