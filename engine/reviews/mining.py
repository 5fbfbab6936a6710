"""Stream one source's reviews into a digest."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from math import isnan, sqrt
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO

import numpy as np

from docentbot.engine.domain.dataset import Review
from docentbot.engine.domain.items import Medium
from docentbot.engine.reviews.critic_sentiment import CriticSentiment
from docentbot.engine.reviews.digest import (
    REVIEW_WORDS_FILE,
    QuotationCandidate,
    ReviewStatistics,
    save_candidates,
    save_statistics,
)
from docentbot.engine.reviews.lexicon import load_appeal_lexicon
from docentbot.engine.reviews.preprocessing import SentenceSplitter, split_paragraphs, strip_markup
from docentbot.engine.reviews.quotations.extraction import QuotationExtractor
from docentbot.engine.reviews.tokens import tokenize_text

MAX_REVIEW_CHARACTERS = 30_000
"""Longer texts are not reviews, and are skipped."""

_TARGET_CANDIDATE_COUNT = 8
_SAMPLE_FACTOR = 3
# Full-text search covers this many reviews per item and kind, and this many words of each.
_MAX_INDEXED_REVIEWS, _MAX_INDEXED_WORDS = 20, 300


def mine_reviews(reviews: Iterable[Review], medium: Medium, directory: Path) -> None:
    """Write a digest of `reviews` to `directory` in one pass.

    Memory use grows with the number of items, not of reviews.
    """
    directory.mkdir(parents=True, exist_ok=True)
    with (
        TemporaryFile("w+", dir=directory, encoding="utf-8") as spool,
        (directory / REVIEW_WORDS_FILE).open("w", encoding="utf-8") as words_file,
    ):
        miner = _ReviewMiner(medium, CriticSentiment(spool), words_file)
        save_candidates(directory, chain.from_iterable(map(miner.process_review, reviews)))
        save_statistics(directory, *miner.finalize_statistics())


@dataclass(slots=True)
class _ReviewSampler:
    """Selects which of one item's reviews of one kind are searched for quotations."""

    review_count: int = 0
    searched_count: int = 0
    candidate_count: int = 0

    def sample_next_review(self) -> bool:
        """Count one review, and return whether to search it.

        Searching costs more than counting, so after `_TARGET_CANDIDATE_COUNT` candidates the number
        searched grows only with the square root of the review count.
        """
        self.review_count += 1
        is_within_budget = self.searched_count < _SAMPLE_FACTOR * sqrt(self.review_count)
        should_search = is_within_budget or self.candidate_count < _TARGET_CANDIDATE_COUNT
        self.searched_count += should_search
        return should_search


class _ReviewMiner:
    """Accumulates review statistics and extracts quotation candidates."""

    def __init__(
        self, medium: Medium, critic_sentiment: CriticSentiment, words_file: TextIO
    ) -> None:
        self._words_file = words_file
        self._lexicon = load_appeal_lexicon(medium)
        self._extractor = QuotationExtractor(medium)
        self._splitter = SentenceSplitter()
        self._critic_sentiment = critic_sentiment
        self._row_by_id: dict[str, int] = {}
        self._statistics = ReviewStatistics.create_zeros(1_024)
        self._samplers: dict[tuple[str, str], _ReviewSampler] = defaultdict(_ReviewSampler)

    def process_review(self, review: Review) -> Iterator[QuotationCandidate]:
        """Add `review` to the statistics, and yield its quotation candidates."""
        if len(review.text) > MAX_REVIEW_CHARACTERS or not (
            text := strip_markup(review.text).strip()
        ):
            return
        tokens = tokenize_text(text)
        self._count_mentions(review.item, tokens)
        sampler = self._samplers[review.item, review.kind]
        should_search, is_critic = sampler.sample_next_review(), review.kind == "critic"
        if sampler.review_count <= _MAX_INDEXED_REVIEWS:
            words = " ".join(list(dict.fromkeys(tokens))[:_MAX_INDEXED_WORDS])
            print(json.dumps([review.item, words]), file=self._words_file)
        sentences = (
            [self._splitter.split(paragraph) for paragraph in split_paragraphs(text)]
            if should_search or is_critic
            else []
        )
        if is_critic:
            self._critic_sentiment.add_review(review, list(chain(*sentences)))
        if should_search:
            candidates = list(self._extractor.extract_candidates(review, sentences))
            sampler.candidate_count += len(candidates)
            yield from candidates

    def finalize_statistics(self) -> tuple[list[str], ReviewStatistics]:
        """Add the critic sentiment, and return the item ids and their statistics."""
        statistics = self._statistics
        for item_id, signals in self._critic_sentiment.iter_signals():
            row = self._row_by_id[item_id]
            statistics.critics[row] += 1
            for column, signal in enumerate(signals):
                if not isnan(signal):
                    statistics.sentiment[row, column] += signal
                    statistics.scored[row, column] += 1
        return list(self._row_by_id), ReviewStatistics(
            *(sums[: len(self._row_by_id)] for sums in statistics)
        )

    def _count_mentions(self, item_id: str, tokens: list[str]) -> None:
        """Add the word, element and facet counts of one review's `tokens` to the row of
        `item_id`.
        """
        row = self._row_by_id.setdefault(item_id, len(self._row_by_id))
        if row == len(self._statistics.reviews):
            resized_arrays = (
                np.concatenate([sums, np.zeros_like(sums)]) for sums in self._statistics
            )
            self._statistics = ReviewStatistics(*resized_arrays)
        statistics, mentions = self._statistics, self._lexicon.extract_mentions(tokens)
        statistics.reviews[row] += 1
        statistics.words[row] += len(tokens)
        for element in mentions.elements:
            statistics.mentions[row, element] += 1
        for facet in mentions.affirmed_facets:
            statistics.affirmed[row, facet] += 1
        for facet in mentions.negated_facets:
            statistics.denied[row, facet] += 1
