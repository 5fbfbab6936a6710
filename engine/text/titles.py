"""Normalizes titles and names, and reduces them to the keys on which sources are joined."""

import re
from functools import lru_cache

from anyascii import anyascii

from docentbot.engine.domain.dataset import ItemRecord

_ARTICLES = "The|A|An|La|Le|Les|L'|Il|Lo|I|Gli|El|Los|Las|Der|Die|Das|Den|Det|De|Het|Un|Une|Una|Ein|Eine|En|O|Os"  # noqa: E501
_ENGLISH_ARTICLE = re.compile(r"(.+?), (The|A|An)(: .+| - .+| \d| [IV]+| \(.+\))?")
_ANY_ARTICLE = re.compile(rf"(.+?), ({_ARTICLES})(: .+| - .+)?")
_YEAR = re.compile(r"\s*\((\d{4})(?:[-–]\d{0,4})?\)+$")
_ALTERNATIVE_TITLE = re.compile(r" \((?:a\.k\.a\.? ?|aka )?((?:[^()]|\([^()]*\))+)\)$")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LEADING_ARTICLE = re.compile(r"^(?:the|an?) ")
_NON_ALPHANUMERIC = re.compile(r"[^a-z0-9]+")
_URL = re.compile(r"https?://\w[^\s<>\"]{2,2000}", re.IGNORECASE)
_SERIES = re.compile(r"\(((?:[^()#]|\([^()#]*\))+?),? *# ?(\d+(?:\.\d+)?)[^()]*\)$")
_NAME_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "phd", "md"})


def collapse_whitespace(text: str) -> str:
    """Return `text` with each run of whitespace or control characters replaced by one space."""
    return " ".join((text if text.isprintable() else _CONTROL_CHARACTER.sub(" ", text)).split())


def split_year(text: str) -> tuple[str, int | None]:
    """Split `text` such as `Heat (1995)` into the title and the year, which may be None."""
    text = text.strip()
    match = _YEAR.search(text)
    return (text[: match.start()], int(match[1])) if match and match.start() else (text, None)


def parse_movielens_title(id: str, text: str) -> ItemRecord:
    """Return a record with `id` and the title, year and alternative titles in `text`.

    Examples are `Seven (a.k.a. Se7en) (1995)` and `Postman, The (Postino, Il)`.
    """
    title, year = split_year(text)
    other_titles: list[str] = []
    # In `Birdman or (The Unexpected Virtue of Ignorance)` the parenthesis is in the title.
    while (match := _ALTERNATIVE_TITLE.search(title)) and title[: match.start()][
        -3:
    ].lower() != " or":
        other_titles.insert(0, _move_article(match[1].strip(), _ANY_ARTICLE))
        title = title[: match.start()].rstrip()
    return ItemRecord(id, _move_article(title, _ANY_ARTICLE), year, other_titles=other_titles)


def move_article_to_front(title: str) -> str:
    """Move a trailing English article in `title` to the front: `Hobbit, The` to `The Hobbit`."""
    return _move_article(title, _ENGLISH_ARTICLE)


def _move_article(title: str, pattern: re.Pattern[str]) -> str:
    """Move a trailing article in `title` to the front, if it is English or `pattern` matches."""
    match = ", " in title and (_ENGLISH_ARTICLE.fullmatch(title) or pattern.fullmatch(title))
    # The last word of "Die, Mommie, Die" is not a German article.
    if not match or match[1].startswith(f"{match[2]},"):
        return title
    main_title, article, subtitle = match.groups("")
    return f"{article}{'' if article.endswith(chr(39)) else ' '}{main_title}{subtitle}"


@lru_cache(maxsize=262_144)
def make_title_key(title: str) -> str:
    """Return a key for `title` that ignores case, accents, punctuation and a leading article."""
    normalized = _LEADING_ARTICLE.sub("", anyascii(title).lower().replace("&", "and"))
    return _NON_ALPHANUMERIC.sub("", normalized) or title


def make_surname_key(name: str) -> str:
    """Return the last surname word of `name`: equal for `Ursula Le Guin` and `Le Guin, Ursula`."""
    words = _NON_ALPHANUMERIC.sub(" ", anyascii(name).lower().partition(",")[0]).split()
    return next((word for word in reversed(words) if word not in _NAME_SUFFIXES), name)


def sanitize_url(text: str) -> str | None:
    """Return `text` as an HTTP(S) URL that is safe to display, or None if it is not one."""
    url = collapse_whitespace(text).replace(" ", "%20")
    url = f"https://{url}" if url.startswith("www.") else url
    return url if _URL.fullmatch(url) else None


def split_series(text: str) -> tuple[str, str | None, float | None]:
    """Split `text` such as `Catching Fire (The Hunger Games, #2)` into title, series and number."""
    match = "#" in text and _SERIES.search(text)
    if not match or not match.start():
        return text, None, None
    return text[: match.start()].rstrip(), match[1].strip(), float(match[2])
