"""Extract the sentences of a review that evaluate the work and need no context."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from docentbot.engine.domain.dataset import Review
from docentbot.engine.domain.items import Medium
from docentbot.engine.reviews.digest import QuotationCandidate
from docentbot.engine.reviews.index import Quotation
from docentbot.engine.reviews.lexicon import load_appeal_lexicon
from docentbot.engine.reviews.quotations.quality import SentenceFeatures
from docentbot.engine.reviews.quotations.syntax import (
    has_ambiguous_end,
    has_style_errors,
    is_well_formed,
)
from docentbot.engine.reviews.quotations.vocabulary import QuotationVocabulary, SubjectKind

# Sites such as Rotten Tomatoes provide short excerpts that an editor chose to be self-contained.
_MAX_EXCERPT_CHARACTERS = 300
# The number of preceding sentences searched for a mention of another work.
_CONTEXT_SENTENCE_COUNT = 2
_SPOILER = re.compile(
    r"spoil(?<!no spoil)(?<!any spoil)(?<!without spoil)(?<!non-spoil)(?:er(?!s?[ -]free)|\b)"
)
_PRONOUN = re.compile(r"\b(?:s?he|him|his|her|himself|herself)\b")
_NAME = re.compile(r" [A-Z][a-z]")


class QuotationExtractor:
    """A rule-based filter of review sentences for one medium."""

    def __init__(self, medium: Medium) -> None:
        self._lexicon = load_appeal_lexicon(medium)
        self._vocabulary = QuotationVocabulary(medium)

    def extract_candidates(
        self, review: Review, paragraphs: Sequence[list[str]]
    ) -> Iterator[QuotationCandidate]:
        """Yield the quotation candidates of `review`, stopping at the first spoiler warning.

        `paragraphs` holds the sentences of each paragraph.
        """
        for paragraph_index, sentences in enumerate(paragraphs):
            quote_count = 0
            for sentence_index, (text, next_text) in enumerate(pairwise([*sentences, ""])):
                if _SPOILER.search(text.lower()):
                    return
                # Skip text inside quotation marks, and false splits as in "I adored Mamma Mia! for
                # its songs."
                if quote_count % 2 == 0 and not next_text[:1].islower():
                    yield from self._evaluate_sentence(
                        review,
                        text,
                        sentences[:sentence_index],
                        paragraph_index == sentence_index == 0,
                    )
                quote_count += text.count('"') + text.count("“") + text.count("”")

    def _evaluate_sentence(
        self, review: Review, text: str, preceding: Sequence[str], is_first: bool
    ) -> Iterator[QuotationCandidate]:
        """Yield a candidate for the sentence `text` if it passes every filter.

        `preceding` holds the earlier sentences of its paragraph, and `is_first` is true for the
        first sentence of `review`.
        """
        vocabulary, is_critic = self._vocabulary, review.kind == "critic"
        is_excerpt = is_critic and len(review.text) <= _MAX_EXCERPT_CHARACTERS
        subject = vocabulary.classify_subject(text)
        if not (subject or is_critic) and _NAME.search(text) and vocabulary.has_topic(text):
            subject = SubjectKind.INLINE_NAME
        if not (subject or is_critic) or not is_well_formed(text):
            return
        # "It is a fine film" is about this one, unless the sentence before it named another.
        has_referent = is_first or (
            text.startswith("It") and bool(preceding) and not _NAME.search(preceding[-1])
        )
        if (preceding and has_ambiguous_end(preceding[-1])) or not self._has_clear_subject(
            subject, text, is_critic, has_referent
        ):
            return
        if _has_unresolved_pronoun(text, is_critic) or (
            not is_critic and (has_style_errors(text) or vocabulary.has_repeated_work_noun(text))
        ):
            return
        features = SentenceFeatures(text, self._lexicon)
        if not features.is_evaluative(subject, is_excerpt) or vocabulary.is_blocked(
            text, is_excerpt
        ):
            return
        # "The plot is thin" may follow a sentence about the sequel.
        is_ambiguous = subject is not SubjectKind.THIS_WORK and vocabulary.has_other_work_reference(
            " ".join(preceding[-_CONTEXT_SENTENCE_COUNT:])
        )
        depends_on_name = subject in (SubjectKind.NAME, SubjectKind.INLINE_NAME) and not (
            is_excerpt and vocabulary.has_topic(text)
        )
        attribution = (review.author, review.outlet, review.url)
        quotation = Quotation(text, review.kind, features.get_main_element(), *attribution)
        yield QuotationCandidate(
            review.item,
            features.compute_quality(subject),
            is_ambiguous or depends_on_name,
            quotation,
        )

    def _has_clear_subject(
        self, subject: SubjectKind | None, text: str, is_critic: bool, has_referent: bool
    ) -> bool:
        """Return whether `text` is identifiably about the reviewed work.

        Without `has_referent`, "it" or a bare noun phrase could refer to anything.
        """
        if subject is None:
            return not text.startswith("This ") and (
                has_referent or self._vocabulary.has_topic(text)
            )
        return subject is not SubjectKind.IMPLIED or has_referent or is_critic


def _has_unresolved_pronoun(text: str, is_critic: bool) -> bool:
    """Return whether `text` has a personal pronoun that disqualifies it.

    A critic may use one after a name. In an audience review it indicates a plot summary.
    """
    pronoun = _PRONOUN.search(text)
    return pronoun is not None and not (is_critic and _NAME.search(text, 0, pronoun.start()))
