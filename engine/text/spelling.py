"""Normalization and comparison of variant spellings of titles and creator names."""

import re
from functools import lru_cache
from typing import Literal

from anyascii import anyascii
from rapidfuzz.distance import OSA

from docentbot.engine.text.titles import make_surname_key, make_title_key

MAX_TITLE_LENGTH = 500

_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ROMAN_NUMERALS = "ii iii iv v vi vii viii ix x xi xii xiii"
_SYNONYMS = (
    {word: str(value) for value, word in enumerate(f"{_UNITS} {_TEENS}".split(), 1)}
    | {word: f"{value}0" for value, word in enumerate(_TENS.split(), 2)}
    | {word: str(value) for value, word in enumerate(_ROMAN_NUMERALS.split(), 2)}
    | {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th"}
    | {"sixth": "6th", "doctor": "dr", "mister": "mr", "saint": "st", "versus": "vs"}
)
_INSTALLMENT = r"(?:part|pt|vol|volume|episode|chapter|book)"
_FIRST_INSTALLMENT = re.compile(rf"\b({_INSTALLMENT}) i\b")
_INSTALLMENT_PREFIX = re.compile(rf"\b{_INSTALLMENT} (?=\d)")
_TENS_AND_UNIT = re.compile(r"\b([2-9])0 ([1-9])\b")
_WORD = re.compile(r"[a-z0-9]+")
_NUMBER = re.compile(r"\d+")
_SUBTITLE_SEPARATOR = re.compile(r": | [-–—] |—|[,;:] [Oo]r,? | [Oo]r(?:: | \()")
_NAME_SEPARATOR = re.compile(r"[,;|/&]| and ")

CreatorAgreement = Literal["same", "unknown", "relative", "different"]


@lru_cache(maxsize=4_096)
def normalize_text(text: str) -> str:
    """Return `text` as lowercase ASCII words separated by single spaces."""
    ascii_text = anyascii(text[:MAX_TITLE_LENGTH]).lower().replace("&", " and ").replace("'", "")
    return " ".join(_WORD.findall(ascii_text)) or "".join(text[:MAX_TITLE_LENGTH].split())


@lru_cache(maxsize=4_096)
def normalize_numbers(title: str) -> str:
    """Normalize `title`, with numbers as digits: `The Godfather: Part II` -> `the godfather 2`."""
    words = _FIRST_INSTALLMENT.sub(r"\1 1", normalize_text(title)).split()
    if words in (["v"], ["x"]):
        return words[0]
    text = " ".join([_SYNONYMS.get(word, word) for word in words])
    return _INSTALLMENT_PREFIX.sub("", _TENS_AND_UNIT.sub(r"\1\2", text))


@lru_cache(maxsize=4_096)
def make_fuzzy_key(title: str) -> str:
    """Return a key for `title` that also ignores number formats and common abbreviations."""
    return make_title_key(normalize_numbers(title))


def extract_numbers(title: str) -> list[str]:
    """Return the numbers in `title` as digit strings, including spelled-out and Roman ones."""
    return _NUMBER.findall(normalize_numbers(title))


def split_subtitles(title: str) -> list[str]:
    """Split `title` into its main title and subtitles."""
    return [part for part in _SUBTITLE_SEPARATOR.split(title[:MAX_TITLE_LENGTH]) if part.strip()]


def is_typo(typed_key: str, target_key: str) -> bool:
    """Return whether `typed_key` and `target_key` are too long and similar to be
    distinct titles.
    """
    max_distance = 2 if len(target_key) >= 16 else 1 if len(target_key) >= 8 else 0
    return (
        OSA.distance(typed_key, target_key) <= max_distance
        and _NUMBER.findall(typed_key) == _NUMBER.findall(target_key)
        # A prefix is not a typo: "Predators" and "Predator" are different titles.
        and not (typed_key.startswith(target_key) or target_key.startswith(typed_key))
    )


def compare_creators(credit: str | None, names: tuple[str, ...]) -> CreatorAgreement:
    """Return how closely the names in `credit` agree with any of `names`.

    `credit` is a cell such as `Le Guin, Ursula` or `Ethan Coen, Joel Coen`. The result
    "relative" means that only a surname matches.
    """
    if not credit or not names:
        return "unknown"
    agreement: CreatorAgreement = "different"
    for credited_name in _NAME_SEPARATOR.split(credit[:MAX_TITLE_LENGTH]):
        credited_words = normalize_text(credited_name).split()
        for name in names if credited_words else ():
            name_words = normalize_text(name).split()
            if sorted(credited_words) == sorted(name_words):
                return "same"
            if (
                OSA.normalized_similarity(make_surname_key(credited_name), make_surname_key(name))
                >= 0.75
            ):
                if len(credited_words) == 1 or credited_words[0][0] in (
                    word[0] for word in name_words[:-1] or name_words
                ):
                    return "same"
                agreement = "relative"
            elif make_surname_key(name) in credited_words:
                agreement = "relative"
    return agreement
