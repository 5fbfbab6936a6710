"""Lexicon-based extraction of appeal elements and their facets from text."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from docentbot.engine.domain.arrays import Floats
from docentbot.engine.domain.facets import ELEMENT_BY_FACET, ELEMENTS, FACETS
from docentbot.engine.domain.items import Medium
from docentbot.engine.reviews.tokens import (
    Ngram,
    PhraseMatcher,
    expand_terms,
    is_negated,
    read_lexicon,
    tokenize_text,
)

ELEMENT_NAMES = tuple(ELEMENTS)
# "Never slow" implies fast, but "not funny" does not imply serious.
_IMPLIED_BY_NEGATION = {FACETS.index("slow"): FACETS.index("fast")}


class FacetSense(NamedTuple):
    """The element and optional facet that a term denotes, as indices."""

    element: int
    facet: int | None


class AppealMentions(NamedTuple):
    """The appeal terms of one text, as indices into `ELEMENTS` and `FACETS`."""

    elements: list[int]
    """One element for each mention, negated or not."""
    affirmed_facets: list[int]
    """The facets that the text affirms more often than it negates."""
    negated_facets: list[int]


class AppealLexicon:
    """The appeal terms common to all media, plus those of one medium."""

    def __init__(self, medium: Medium) -> None:
        senses: dict[Ngram, FacetSense | None] = {}
        self._facets_by_tag: dict[Ngram, list[int]] = {}
        self._facets_by_genre: dict[str, list[str]] = {}
        for name in ("appeal",) if medium == "title" else ("appeal", f"appeal_{medium}"):
            sections = read_lexicon(name)
            for element, term_list in sections["elements"].items():
                senses |= dict.fromkeys(
                    expand_terms(term_list), FacetSense(ELEMENT_NAMES.index(element), None)
                )
            for facet, term_list in sections["facets"].items():
                sense = FacetSense(
                    ELEMENT_NAMES.index(ELEMENT_BY_FACET[facet]), FACETS.index(facet)
                )
                senses |= dict.fromkeys(expand_terms(term_list), sense)
                self._facets_by_tag |= {
                    term: [FACETS.index(facet)] for term in expand_terms(term_list)
                }
            for facet, term_list in sections["tags"].items():
                self._facets_by_tag |= {
                    term: [FACETS.index(facet)] for term in expand_terms(term_list)
                }
            senses |= dict.fromkeys(expand_terms(sections["ignored"]))
            self._facets_by_tag |= {term: [] for term in expand_terms(sections["ignored_tags"])}
            self._facets_by_genre |= sections.get("genres", {})
        self._matcher = PhraseMatcher(senses)

    def extract_mentions(self, tokens: Sequence[str]) -> AppealMentions:
        """Return the elements that `tokens` mention, and the facets that they affirm or negate."""
        elements = []
        net_counts: dict[int, int] = {}
        for index, sense in self._matcher.find_matches(tokens):
            if sense is None:
                continue
            element, facet = sense
            elements.append(element)
            if facet is None:
                continue
            has_negation = is_negated(tokens, index)
            net_counts[facet] = net_counts.get(facet, 0) + (-1 if has_negation else 1)
            if has_negation and facet in _IMPLIED_BY_NEGATION:
                implied_facet = _IMPLIED_BY_NEGATION[facet]
                net_counts[implied_facet] = net_counts.get(implied_facet, 0) + 1
        affirmed_facets = [facet for facet, net_count in net_counts.items() if net_count > 0]
        return AppealMentions(
            elements,
            affirmed_facets,
            [facet for facet, net_count in net_counts.items() if net_count < 0],
        )

    def get_tag_facets(self, tag: str) -> tuple[list[int], bool]:
        """Return the facets of `tag`, and whether the whole tag matched.

        A partial match is weak evidence: "Karl Urban" does not imply an urban setting.
        """
        tokens = tuple(tokenize_text(tag))
        if tokens in self._facets_by_tag:
            return self._facets_by_tag[tokens], True
        return self.extract_mentions(tokens).affirmed_facets, False

    def get_genre_facets(self, genre: str) -> list[int]:
        """Return the indices of the facets that `genre` suggests."""
        return [FACETS.index(facet) for facet in self._facets_by_genre.get(genre, ())]


@cache
def load_appeal_lexicon(medium: Medium) -> AppealLexicon:
    """Return the cached appeal lexicon for `medium`."""
    return AppealLexicon(medium)


def extract_appeal_profile(reviews: str | Iterable[str], medium: Medium) -> tuple[Floats, Floats]:
    """Return the element weights and facet shares of one or more `reviews`.

    An element's weight is QBook's mentions / reviews. A facet's share is the fraction of the
    reviews that affirm it.
    """
    texts = [reviews] if isinstance(reviews, str) else list(reviews)
    elements, facets = np.zeros(len(ELEMENTS)), np.zeros(len(FACETS))
    for text in texts:
        mentions = load_appeal_lexicon(medium).extract_mentions(tokenize_text(text))
        np.add.at(elements, mentions.elements, 1)
        facets[mentions.affirmed_facets] += 1
    return elements / max(len(texts), 1), facets / max(len(texts), 1)
