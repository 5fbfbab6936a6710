"""Extracts a one-sentence premise from an article's lead or a publisher's description."""

import re

from docentbot.engine.text.titles import collapse_whitespace

_MIN_LENGTH = 40
_MAX_LENGTH = 260
_MAX_TEXT_LENGTH = 2_000

# A period after an initial or an abbreviation does not end a sentence.
_SENTENCE_BOUNDARY = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Jr|Sr|Lt|Mt|Ft|No|Co|vs)\.)"
    r"(?<!\b(?:Mrs|Sgt|Col|Gen|Rev|Sen|Det|Inc|Vol)\.)(?<!\b(?:Capt|Prof|Bros)\.)"
    r"\s+(?=[\"“‘']?[A-Z0-9])"
)
_WORK = r"(?:film|movie|documentary|novel|book|story|plot|storyline|narrative)"
_STORY_STATEMENT = re.compile(
    rf"(?:^|, (?:and )?)(?:[Ii]t|(?:[Tt]h(?:e|is)|[Ii]ts) (?:{_WORK}'s )?{_WORK}) "
    r"(?P<predicate>(?:follows|tells (?:the (?:true )?(?:story|tale) )?of|cent(?:er|re)s "
    r"(?:on|around)|revolves around|focuses on|is about|concerns|chronicles|depicts) .+)"
    rf"|^In the {_WORK}, (?P<clause>.+)"
)
_SETUP_OPENING = re.compile(r"(?:When|After|Ever since|In a world|On the eve of) [^,]{10,}, ")
_SPOILER = re.compile(
    r"\b(?:ultimately|eventually|finally|in the end|ends? (?:up|with|in)|ending|twist|culminat\w+"
    r"|killed|dies|saves|defeats|(?:leads?|leading) to|turns? out|reveal\w*|only to"
    r"|unbeknownst|(?:until|to|and) (?:his|her|their) (?:\w+ )?"
    r"(?:death|suicide|murder|execution|assassination))\b",
    re.IGNORECASE,
)
_PRODUCTION_NOTE = re.compile(
    r"\b(?:sequel|prequel|remake|events of|same name|(?:previous|first|original|\d{4}) "
    r"(?:film|movie|book|novel)|stars|portrays|starring|directed|screenplay|box office"
    r"|best-?sell\w+|award|edition|published|readers?|the author|this book)\b"
    r"|https?:|[\[\]*<>]|\(\d{4}\)",
    re.IGNORECASE,
)
_PARENTHETICAL = re.compile(r" \([^()]*\)")


def split_sentences(text: str) -> list[str]:
    """Split `text` into sentences, with whitespace collapsed."""
    return _SENTENCE_BOUNDARY.split(collapse_whitespace(text))


def extract_premise(summary: str | None) -> str | None:
    """Return the sentence of `summary` that states what the story is about, or None.

    Only an explicit statement counts, such as `The film follows ...`. `summary` must not be a plot
    section, whose sentences may come from any part of the story.
    """
    for sentence in split_sentences((summary or "")[:_MAX_TEXT_LENGTH]):
        if match := _STORY_STATEMENT.search(sentence):
            return _validate_premise(match["clause"] or f"It {match['predicate']}")
    return None


def extract_blurb_premise(description: str | None) -> str | None:
    """Return the premise in a publisher's `description`, or None.

    Besides an explicit statement, a first sentence such as `When X happens, Y must ...` counts.
    """
    first_sentence = split_sentences((description or "")[:_MAX_TEXT_LENGTH])[0]
    return extract_premise(description) or (
        _validate_premise(first_sentence) if _SETUP_OPENING.match(first_sentence) else None
    )


def _validate_premise(sentence: str) -> str | None:
    """Return `sentence` without parentheticals, or None if it is not usable as a premise."""
    premise = _PARENTHETICAL.sub("", sentence)
    if (
        not _MIN_LENGTH <= len(premise) <= _MAX_LENGTH
        or not premise.endswith(".")
        or premise.endswith("..")
        or re.search(r'[.!?]["”] [A-Z]|[a-z]{2}\.[A-Z]|[()]', premise)
        or _SPOILER.search(premise)
        or _PRODUCTION_NOTE.search(sentence)
    ):
        return None
    return premise[0].upper() + premise[1:]
