"""Parses the names of authors, directors and cast from catalog and encyclopedia credits."""

import re

from docentbot.engine.text.titles import collapse_whitespace

_SUFFIXES = r"(?:Jr|Sr|II|III|Ph\.?D|M\.D)\b"
_COMMA_BEFORE_SUFFIX = re.compile(rf", (?={_SUFFIXES})")
_SPACE_BEFORE_SUFFIX = re.compile(rf" (?={_SUFFIXES}\.?$)")
_LIFE_DATES = re.compile(r",? \(?\d{4} ?[-–] ?(?:\d{4})?\)?\.?$")
_ROLE = re.compile(r", (?:author|editor|illustrator|translator|compiler|director)\.?$")
_TRAILING_PERIOD = re.compile(r"(?<=[a-z]{2})\.$")
_CREDIT_SEPARATOR = re.compile(r"[|;\n]| & ")
_TWO_FULL_NAMES = re.compile(r"(\S+ .*?\S),? and (\S+ \S.*)")
_PARTICLES = ("da", "de", "del", "della", "der", "di", "du", "la", "le", "ten", "van", "von")

_NAME_PART = r"(?:(?:[A-Z]\.)+|Jr\.|St\.|[A-ZÀ-Þ][\w'’-]+)"
_NAME = rf"{_NAME_PART}(?: (?:(?:{'|'.join(_PARTICLES)}) )*{_NAME_PART}){{0,3}}"
_DIRECTOR_CREDIT = re.compile(
    rf"\b[Dd]irected(?:,? (?:and )?(?:co-)?(?:written|produced|edited))* by (?:and starring )?"
    rf"(?P<first>{_NAME})(?: and (?P<second>{_NAME})(?![\w'’-]| (?:stars|is|was|who)\b))?"
)
_OTHER_FILM_REFERENCE = re.compile(
    r"\bthe (?:[\w-]+ )?\d{4} (?:[\w-]+ ){0,3}film\b[^.]{0,80}(?<!and)(?<! it was)(?<! it is) $"
)


def parse_credits(text: str) -> list[str]:
    """Return the names in `text`, such as `Austen, Jane, 1775-1817` or `Joel Coen & Ethan Coen`."""
    parts = filter(None, map(collapse_whitespace, _CREDIT_SEPARATOR.split(text)))
    credits = [credit for part in parts for credit in _split_at_conjunction(part)]
    stripped_credits = [
        _TRAILING_PERIOD.sub("", _LIFE_DATES.sub("", _ROLE.sub("", raw_credit)))
        for raw_credit in credits
    ]
    return [name for credit in stripped_credits for name in _normalize_name_order(credit)]


def split_names(text: str | None) -> list[str]:
    """Split `text` at commas into names, each of which is already written given name first."""
    return list(
        filter(None, map(collapse_whitespace, _COMMA_BEFORE_SUFFIX.sub(" ", text or "").split(",")))
    )


def extract_directors(summary: str) -> list[str]:
    """Return the directors that `summary` credits, as in `directed by Joel and Ethan Coen`."""
    credits = _DIRECTOR_CREDIT.finditer(summary)
    match = next(
        (
            candidate
            for candidate in credits
            if not _OTHER_FILM_REFERENCE.search(summary[: candidate.start()])
        ),
        None,
    )
    if not match:
        return []
    first, second = match["first"], match["second"]
    if second and " " in second:
        return [first if " " in first else f"{first} {_extract_surname(second)}", second]
    return [first] if " " in first else []


def _split_at_conjunction(credit: str) -> tuple[str, ...]:
    """Split `credit` at an `and` between two full names. `Joel and Ethan Coen` is not split."""
    match = _TWO_FULL_NAMES.fullmatch(credit)
    return match.groups() if match else (credit,)


def _extract_surname(name: str) -> str:
    """Return the surname in `name`, including particles such as `van`."""
    words = name.split()
    start = next(
        (index for index, word in enumerate(words) if index and word.lower() in _PARTICLES), -1
    )
    return " ".join(words[start:])


def _normalize_name_order(credit: str) -> list[str]:
    """Return the names in `credit`, converting `Surname, Given` to `Given Surname`."""
    parts = split_names(credit)
    if len(parts) != 2:
        return parts
    given_name, *suffix = _SPACE_BEFORE_SUFFIX.split(parts[1])
    surname_words, given_words = parts[0].split(), given_name.split()
    is_inverted = (
        min(len(surname_words), len(given_words)) == 1
        or surname_words[0].lower() in _PARTICLES
        or len(given_words[-1].rstrip(".")) == 1
    )
    return [" ".join([given_name, parts[0], *suffix])] if is_inverted else parts
