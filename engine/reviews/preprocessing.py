"""Review preprocessing: HTML stripping, and paragraph and sentence segmentation."""

import html
import re

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

OMISSION_MARKER = "\ufffd"
"""Marks removed or ambiguous text. A sentence that contains it is never quoted."""

_EXCLUDED_MARKUP = re.compile(
    r"""<(?:
          (blockquote|q|s|strike|del|script|style)\b[^<>]*> .*? (?:</\1>|\Z)  # quoted or struck out
        | (?:i|em)> [^<]{80,} </(?:i|em)>  # so much in italics is a blurb, or a passage of the book
        | (?=[^<>]*spoiler) [^<>]*> .*     # all that follows a spoiler tag
    )""",
    re.I | re.S | re.VERBOSE,
)
_BLOCK_TAG = re.compile(r"</?(?:p|div|li|ul|ol|h\d|hr|tr|td)\b[^<>]*>", re.I)
_LINE_BREAK = re.compile(r"<br ?/?>", re.I)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|cite|font)\b[^<>]*>", re.I)
_OTHER_TAG = re.compile(r"</?[a-z!][^<>]*>", re.I)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
# After a line without end punctuation, a capital may start a sentence under a heading, or a name.
_AMBIGUOUS_BREAK = re.compile(r"\n(?<![.!?]\n)(?=[A-Z])")

ABBREVIATIONS = frozenset({
    "mr", "mrs", "ms", "messrs", "mme", "mlle", "dr", "prof", "rev", "fr", "st", "mt", "ft", "jr",
    "sr", "lt", "col", "gen", "sgt", "capt", "cpl", "pvt", "maj", "gov", "sen", "pres", "det",
    "vs", "etc", "e.g", "i.e", "cf", "esp", "approx", "vol", "pp", "pg", "ch", "pt", "inc", "co",
    "bros", "dept", "a.m", "p.m", "a.k.a", "u.s", "u.s.a", "u.k", "l.a", "n.y", "d.c", "a.d", "b.c",
    "ph.d", "e.t", "j.k", "c.s", "h.g", "r.r", "j.r.r", "jan", "feb", "aug", "sept", "oct", "nov",
    "dec",
})  # fmt: skip

# Punkt is slow, so a regular expression splits at the unambiguous boundaries first.
_NO_ABBREVIATION = "".join(rf"(?<!\b{w}\.[ ])" for w in sorted(ABBREVIATIONS) if w.isalpha())
_CERTAIN_BOUNDARY = re.compile(
    rf"""[ ] (?=["“(]?[A-Z]) (?:
        (?<=[a-z\d]{{2}}\.[ ]) (?i:{_NO_ABBREVIATION})
        | (?<=[!?][ ]) | (?<=[)"”]\.[ ]) | (?<=[.!?][)"”][ ])
    )""",
    re.VERBOSE,
)
_POSSIBLE_BOUNDARY = re.compile(r"[.!?][\"'”’)\]]* ")


def strip_markup(review: str) -> str:
    """Return `review` without HTML, with `OMISSION_MARKER` for quoted, deleted or spoiler text."""
    if "<" in review:
        review = _LINE_BREAK.sub("\n", review)
    if "<" in review:
        review = _EXCLUDED_MARKUP.sub(OMISSION_MARKER, review)
        review = _OTHER_TAG.sub(
            OMISSION_MARKER, _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n\n", review))
        )
    return html.unescape(review)


def split_paragraphs(text: str) -> list[str]:
    """Return the paragraphs of plain `text`, each on one line with single spaces."""
    paragraphs = []
    for block in _BLANK_LINE.split(text):
        lines = "\n".join(" ".join(line.split()) for line in block.strip().split("\n"))
        if "\n" in lines:
            lines = _AMBIGUOUS_BREAK.sub(f"{OMISSION_MARKER}\n", lines).replace("\n", " ")
        if lines:
            paragraphs.append(lines)
    return paragraphs


class SentenceSplitter:
    """Splits sentences with an untrained Punkt tokenizer, which needs no downloaded data."""

    def __init__(self) -> None:
        parameters = PunktParameters()
        parameters.abbrev_types = set(ABBREVIATIONS)
        self._punkt = PunktSentenceTokenizer(parameters)

    def split(self, paragraph: str) -> list[str]:
        """Return the sentences of the one-line `paragraph`, verbatim."""
        sentences = []
        for segment in _CERTAIN_BOUNDARY.split(paragraph):
            if _POSSIBLE_BOUNDARY.search(segment):
                sentences += self._punkt.tokenize(segment)
            else:
                sentences.append(segment)
        return sentences
