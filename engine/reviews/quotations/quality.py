"""Score how informative a sentence is to a user choosing an item, regardless of polarity."""

from collections import Counter

from docentbot.engine.domain.facets import ELEMENT_BY_FACET, FACETS
from docentbot.engine.reviews.lexicon import ELEMENT_NAMES, AppealLexicon
from docentbot.engine.reviews.polarity import load_polarity_lexicon
from docentbot.engine.reviews.quotations.vocabulary import SubjectKind, tokenize_without_names

_FIRST_PERSON = frozenset({"i", "i've", "me"})
_FILLER_WORDS = (
    "very",
    "really",
    "just",
    "pretty",
    "so",
    "definitely",
    "absolutely",
    "thing",
    "lot",
)
_INDIRECT_SUBJECTS = (None, SubjectKind.INLINE_WORK, SubjectKind.INLINE_NAME)
_TARGET_CHARACTERS = 110
_MIN_CHARACTERS = 40


class SentenceFeatures:
    """The appeal and polarity features of one sentence."""

    def __init__(self, text: str, lexicon: AppealLexicon) -> None:
        self._text = text
        self._tokens = tokens = tokenize_without_names(text)
        self._mentions = mentions = lexicon.extract_mentions(tokens)
        self._facet_count = len(mentions.affirmed_facets) + len(mentions.negated_facets)
        self._polarity_strength = sum(
            abs(weight) for _, weight in load_polarity_lexicon().find_matches(tokens)
        )
        self._is_first_person = not _FIRST_PERSON.isdisjoint(tokens)

    def is_evaluative(self, subject: SubjectKind | None, is_excerpt: bool) -> bool:
        """Return whether the sentence evaluates the work, given its `subject` and `is_excerpt`.

        Plot summaries and off-topic remarks do not.
        """
        if is_excerpt:
            return bool(self._polarity_strength) or self._facet_count > 1
        if len(self._text) < _MIN_CHARACTERS and not self._facet_count:
            return False
        if not self._mentions.elements:
            is_direct = subject not in _INDIRECT_SUBJECTS and not self._is_first_person
            return is_direct and self._polarity_strength > 1
        # A single facet may describe the plot ("a dark secret"); with a second mention it seldom
        # does.
        is_descriptive = self._facet_count > 0 and len(self._mentions.elements) > 1
        return self._polarity_strength + is_descriptive > (subject in _INDIRECT_SUBJECTS)

    def get_main_element(self) -> str | None:
        """Return the most mentioned element, or None.

        A facet counts twice, so "The story is slow" is about pace.
        """
        elements, affirmed_facets, negated_facets = self._mentions
        counts = Counter(ELEMENT_NAMES[element] for element in elements)
        counts.update(ELEMENT_BY_FACET[FACETS[facet]] for facet in affirmed_facets + negated_facets)
        return max(counts, key=counts.__getitem__, default=None)

    def compute_quality(self, subject: SubjectKind | None) -> float:
        """Return a score that favors specific, clean, medium-length text with a direct
        `subject`.
        """
        return (
            0.8 * min(self._facet_count, 2)
            + 0.3 * min(len(self._mentions.elements), 2)
            + 0.2 * min(self._polarity_strength, 3)
            - abs(len(self._text) - _TARGET_CHARACTERS) / 80
            - 0.4 * (subject in (SubjectKind.INLINE_WORK, SubjectKind.INLINE_NAME))
            - 0.7 * self._is_first_person
            - 0.5 * sum(map(self._text.count, "(!"))
            - 0.4 * sum(map(self._tokens.count, _FILLER_WORDS))
        )
