"""Surface checks that a sentence is complete, short and cleanly written."""

import re

from docentbot.engine.reviews.preprocessing import ABBREVIATIONS
from docentbot.engine.reviews.quotations.names import QUOTED_NAME

MIN_SENTENCE_CHARACTERS, MAX_SENTENCE_CHARACTERS = 25, 200

# No double quotes, brackets, slashes, asterisks, emoji or control characters.
_PLAIN_SENTENCE = re.compile(r"[A-ZÀ-Þ][a-zA-ZÀ-ÖØ-öø-ž0-9 ,;:'’()&$%.!–—-]+[a-zA-ZÀ-ž0-9)][.!]")
_MALFORMED_PUNCTUATION = re.compile(
    r"""
      [.!,;:] (?: [.!,;:]\W | [ ]\. | -?[()] | , )    # an ellipsis, doubled marks or a smiley
    | [,;:!)][a-zA-Z] | \.[a-zA-Z]{2} | \w\(          # a missing space, or a web address
    | [ ](?:[,;:.!)]|-\w) | [a-z]-[ ](?!and|or)       # a stray space
    | &[a-z]                                          # an entity that was escaped twice
    | [ ]['’] | [ ][b-z][ '’]                         # an inner quotation, or a lone small letter
    """,
    re.VERBOSE,
)
_ELONGATED_WORD = re.compile(r"([a-z])\1\1|\b[a-z]{21}")
_UPPERCASE_RUN = re.compile(r"[A-Z]{2,}")
_ACRONYMS = frozenset({
    "TV", "CGI", "CG", "US", "USA", "UK", "LA", "NYC", "FBI", "CIA", "MGM", "MTV", "BBC", "PG",
    "YA", "SF", "POV", "WWI", "WWII", "II", "III", "IV", "VI", "VIII", "AIDS", "NASA", "IMAX",
})  # fmt: skip
_MAX_CAPITALIZED_SHARE = 0.6
_PARENTHETICAL_OR_TYPO = re.compile(r"\(|, too[.!,]| (\w+) \1\b| a (?!on[ec]|eu)[aeio]")
_COMMA_SPLICE = re.compile(
    r"(?!(?:While|Although|Though|If|When|As|With|Despite|For|From)\b)"
    r"[^ ,]+(?: [^ ,]+){3,}, (?:it|its|I|this|there|you|we)\b"
)
_NO_MAIN_VERB = re.compile(r"The \w+(?::|,? (?:which|who|that) )")


def is_well_formed(sentence: str) -> bool:
    """Return whether `sentence` passes the length, punctuation and capitalization checks."""
    sentence = QUOTED_NAME.sub(r"\1", sentence)
    if not MIN_SENTENCE_CHARACTERS <= len(
        sentence
    ) <= MAX_SENTENCE_CHARACTERS or not _PLAIN_SENTENCE.fullmatch(sentence):
        return False
    words = sentence[:-1].split()
    return not (
        has_ambiguous_end(sentence)
        or sentence.count("(") != sentence.count(")")
        or _MALFORMED_PUNCTUATION.search(sentence)
        or _ELONGATED_WORD.search(sentence)
        or not _ACRONYMS.issuperset(_UPPERCASE_RUN.findall(sentence))
        or sum(word[0].isupper() for word in words) > _MAX_CAPITALIZED_SHARE * len(words)
    )


def has_ambiguous_end(sentence: str) -> bool:
    """Return whether the last period of `sentence` may end an initial, abbreviation or ellipsis."""
    last_token = sentence.rpartition(" ")[2].lower()
    word = last_token.removesuffix(".")
    return last_token != word and (len(word) <= 1 or "." in word or word in ABBREVIATIONS)


def has_style_errors(sentence: str) -> bool:
    """Return whether `sentence` has a parenthetical, a typo, a comma splice or no main verb."""
    return bool(
        _PARENTHETICAL_OR_TYPO.search(sentence)
        or _COMMA_SPLICE.match(sentence)
        or _NO_MAIN_VERB.match(sentence)
    )
