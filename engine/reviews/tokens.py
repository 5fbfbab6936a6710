"""Tokenization, negation detection and phrase matching for the lexicons in data/lexicons."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import product
from typing import Any

Ngram = tuple[str, ...]

LEXICON_DIRECTORY = files("docentbot.data") / "lexicons"
CLAUSE_BREAK = "."
"""The token for any punctuation that ends a clause."""

NEGATORS = frozenset({
    "not", "no", "never", "neither", "nor", "without", "hardly", "barely", "scarcely", "rarely",
    "seldom", "nothing", "none", "cannot", "can't", "couldn't", "didn't", "doesn't", "don't",
    "isn't", "wasn't", "aren't", "weren't", "won't", "wouldn't", "ain't", "hasn't", "haven't",
    "lack", "lacks", "lacked", "lacking", "devoid", "fails", "failed", "less", "few", "zero",
    "tries", "trying", "attempts", "supposed", "supposedly",
})  # fmt: skip
_CLAUSE_STARTS = frozenset(
    {CLAUSE_BREAK, "but", "yet", "and", "though", "although", "while", "because"}
)
# "Not only funny" and "never been funnier" affirm.
_NEGATION_EXCEPTIONS = frozenset(
    {"only", "just", "merely", "been", "than", "fails", "ceases", "short"}
)
_NEGATION_WINDOW = 4

_PUNCTUATION = bytes.maketrans(b'!?,;:()-_/"*[]\t\r\n', b".......          ")


def tokenize_text(text: str) -> list[str]:
    """Return the lowercase words and clause breaks of `text`. Hyphens split; apostrophes do not."""
    text = text.lower().replace("’", "'").replace("—", CLAUSE_BREAK).replace("--", CLAUSE_BREAK)
    text = text.replace("“", " ").replace("”", " ").replace("…", CLAUSE_BREAK)
    # Translating bytes is many times faster than a regular expression.
    translated = text.encode(errors="replace").translate(_PUNCTUATION).decode()
    return translated.replace(CLAUSE_BREAK, " . ").split()


def is_negated(tokens: Sequence[str], index: int) -> bool:
    """Return whether a negator shortly precedes `tokens[index]` in the same clause."""
    for previous_index in range(index - 1, max(index - _NEGATION_WINDOW, 0) - 1, -1):
        if tokens[previous_index] in _CLAUSE_STARTS:
            return False
        if tokens[previous_index] in NEGATORS:
            is_double_negation = previous_index > 0 and tokens[previous_index - 1] in NEGATORS
            return not is_double_negation and tokens[previous_index + 1] not in _NEGATION_EXCEPTIONS
    return False


def read_lexicon(name: str) -> dict[str, Any]:
    """Return the parsed TOML file `name` in `LEXICON_DIRECTORY`."""
    return tomllib.loads((LEXICON_DIRECTORY / f"{name}.toml").read_text(encoding="utf-8"))


def expand_terms(term_list: str) -> Iterator[Ngram]:
    """Yield every n-gram of a `term_list` such as `brisk, fast paced/moving`."""
    for entry in term_list.split(","):
        if alternatives := [word.split("/") for word in entry.split()]:
            yield from product(*alternatives)


class PhraseMatcher[Meaning]:
    """Finds lexicon terms in a token sequence by greedy longest match, without overlaps."""

    def __init__(self, values: Mapping[Ngram, Meaning]) -> None:
        self._values = values
        self._unigrams = {term[0] for term in values if len(term) == 1}
        self._second_words: dict[str, set[str]] = {term[0]: set() for term in values}
        for term in values:
            self._second_words[term[0]].update(term[1:2])
        self._max_length = max(map(len, values))

    def find_matches(self, tokens: Sequence[str]) -> Iterator[tuple[int, Meaning]]:
        """Yield the start index and value of each term in `tokens`."""
        second_words, match_end, last_index = self._second_words, 0, len(tokens) - 1
        for index in [index for index, word in enumerate(tokens) if word in second_words]:
            word = tokens[index]
            can_extend = index < last_index and tokens[index + 1] in second_words[word]
            if index < match_end or not (can_extend or word in self._unigrams):
                continue
            for length in range(self._max_length if can_extend else 1, 0, -1):
                term = tuple(tokens[index : index + length])
                if term in self._values:
                    match_end = index + len(term)
                    yield index, self._values[term]
                    break
