"""Lexical rules that classify a sentence's subject and block unquotable sentences."""

import re
from enum import Enum, auto

from docentbot.engine.domain.items import Medium
from docentbot.engine.reviews.tokens import PhraseMatcher, expand_terms, read_lexicon, tokenize_text

# Any word that may stand between an article and its noun.
_MODIFIER = r"(?:(?!(?:the|for|why|that|when|because|in|to) )[\w'’-]+,? )"
_INTRODUCTORY_PHRASE = (
    r"(?:Overall|All in all|On the whole|As a whole|In short|Visually|Technically|Simply put"
    r"|(?:Right from|From) (?:the start|start to finish|beginning to end)),? "
)
_NAME_AS_SUBJECT = r"""(?:"?[A-Z\d][\w'’-]*[:"]? (?:[a-z&]{1,4} )*?){1,7}(?:is|was|has) """
_PROPER_NAME = re.compile(
    r"^(?!The |An? |This )[A-Z][\w'’]+(?= [A-Z]| is )|(?<= )[A-Z][a-z][\w'’]*"
)


class SubjectKind(Enum):
    """How a sentence refers to the reviewed work. Each member has an example."""

    THIS_WORK = auto()
    """This is a slow, sad novel."""
    ASPECT = auto()
    """The pacing is slack."""
    IMPLIED = auto()
    """A tense little thriller."""
    NAME = auto()
    """Fargo is a dark comedy."""
    INLINE_WORK = auto()
    """Nobody is miscast in this film."""
    INLINE_NAME = auto()
    """For all its gore, Fargo has a warm script."""


class QuotationVocabulary:
    """The patterns and blocklists of the quoting lexicon for one medium."""

    def __init__(self, medium: Medium) -> None:
        sections = read_lexicon("quoting")
        blocked_terms = [sections[name] for name in ("pointers", "spoilers", "retelling", "asides")]
        other_work_terms = [sections["comparisons"], sections["other_works"][medium]]
        self._blocked_prefixes = frozenset(expand_terms(sections["openers"]))
        self._excerpt_blocklist = _build_matcher(*blocked_terms)
        self._review_blocklist = _build_matcher(
            *blocked_terms, *other_work_terms, sections["loose"]
        )
        self._other_work_matcher = _build_matcher(*other_work_terms)
        self._offensive_pattern = re.compile(f" (?:{'|'.join(sections['offensive'])})")

        media = sections["works"] if medium == "title" else ("title", medium)
        work = _build_alternation(*(sections["works"][name] for name in media))
        topic = f"(?:{work}|{_build_alternation(sections['aspects'])})"
        copula = (
            rf"(?:is|was|isn['’]t) {_MODIFIER}{{0,2}}(?:an?|one of the|the) {_MODIFIER}{{0,6}}?"
        )
        this_work = rf"his (?:{copula}|{_MODIFIER}{{0,2}}){work}"
        self._inline_work_pattern = re.compile(f" t{this_work}")
        self._work_pattern = re.compile(f" {_build_alternation(sections['works'][medium])}")
        self._topic_pattern = re.compile(f" {topic}")
        self._subject_patterns = {
            SubjectKind.THIS_WORK: re.compile(f"(?:T|{_INTRODUCTORY_PHRASE}t){this_work}"),
            SubjectKind.ASPECT: re.compile(
                rf"(?:T|{_INTRODUCTORY_PHRASE}t)he (?:[a-z-]+ )?{topic}"
            ),
            SubjectKind.IMPLIED: re.compile(
                rf"(?:An?|It(?:['’]s| is| was) an?) {_MODIFIER}{{1,7}}{work}"
            ),
            SubjectKind.NAME: re.compile(_NAME_AS_SUBJECT),
        }

    def classify_subject(self, text: str) -> SubjectKind | None:
        """Return how `text` refers to the work, or None if no pattern matches."""
        for subject, pattern in self._subject_patterns.items():
            if pattern.match(text):
                return subject
        return SubjectKind.INLINE_WORK if self._inline_work_pattern.search(text) else None

    def has_topic(self, text: str) -> bool:
        """Return whether `text` has a noun for the work or for one of its aspects."""
        return bool(self._topic_pattern.search(text))

    def has_repeated_work_noun(self, text: str) -> bool:
        """Return whether `text` repeats a noun for the work: "This movie is a great movie"."""
        nouns = self._work_pattern.findall(text)
        return len(nouns) > len(set(nouns))

    def is_blocked(self, text: str, is_excerpt: bool) -> bool:
        """Return whether `text` needs context, reveals the plot, is off-topic or is offensive.

        A shorter blocklist applies if `is_excerpt`.
        """
        blocklist = self._excerpt_blocklist if is_excerpt else self._review_blocklist
        tokens = tokenize_text(text)
        has_anaphora = (
            not is_excerpt and "this" in tokens[1:] and not self._inline_work_pattern.search(text)
        )
        return (
            has_anaphora
            or any(tuple(tokens[:length]) in self._blocked_prefixes for length in (1, 2, 3))
            or any(blocklist.find_matches(tokenize_without_names(text)))
            or bool(self._offensive_pattern.search(f" {' '.join(tokens)} "))
        )

    def has_other_work_reference(self, text: str) -> bool:
        """Return whether `text` refers to another work."""
        return any(self._other_work_matcher.find_matches(tokenize_text(text)))


def tokenize_without_names(text: str) -> list[str]:
    """Tokenize `text` with its proper names masked.

    Otherwise Good Will Hunting would match as positive, and The Final Chapter as a spoiler.
    """
    return tokenize_text(_PROPER_NAME.sub("x", text))


def _build_matcher(*term_lists: str) -> PhraseMatcher[bool]:
    """Return a matcher for all terms of `term_lists`."""
    return PhraseMatcher(dict.fromkeys(expand_terms(",".join(term_lists)), True))


def _build_alternation(*term_lists: str) -> str:
    """Return a regular expression that matches any one-word term of `term_lists`."""
    return rf"(?:{'|'.join(word for (word,) in expand_terms(','.join(term_lists)))})\b"
