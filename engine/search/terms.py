"""Splits text into words, and maps words to the terms of the full-text index."""

import re
from functools import cache, lru_cache

from anyascii import anyascii
from Stemmer import Stemmer

from docentbot.engine.reviews.tokens import read_lexicon

MAX_TERM_LENGTH = 20

_WORD = re.compile(r"[^\W_]{2,}")


def split_words(text: str) -> list[str]:
    """Return the lowercase words of `text` that have at least two characters."""
    return _WORD.findall(text.lower())


def compute_terms(words: list[str]) -> list[str]:
    """Return the ASCII stem of each of the lowercase `words`; an empty string for a stop word."""
    overrides = _load_stem_overrides()
    # A stemmer is not thread-safe, so each call has its own.
    stems = Stemmer("english", 0).stemWords([anyascii(word).lower() for word in words])
    return [
        overrides.get(word, stem[:MAX_TERM_LENGTH]) for word, stem in zip(words, stems, strict=True)
    ]


@lru_cache(maxsize=1_024)
def extract_terms(phrase: str) -> tuple[str, ...]:
    """Return the terms of `phrase`, without stop words."""
    return tuple(filter(None, compute_terms(split_words(phrase))))


@cache
def _load_stem_overrides() -> dict[str, str]:
    """Return the term of each word that bypasses the stemmer."""
    lexicon = read_lexicon("search")
    return dict.fromkeys(lexicon["stop_words"].split(), "") | dict(lexicon["stems"])
