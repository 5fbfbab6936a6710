"""Combine labels, reviews, tags, summaries and genres into facet scores by noisy-OR."""

from functools import cache

import numpy as np

from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.arrays import Floats, Ints, Mask
from docentbot.engine.domain.facets import FACETS, OPPOSITE_FACETS
from docentbot.engine.reviews.digest import ReviewStatistics
from docentbot.engine.reviews.lexicon import load_appeal_lexicon
from docentbot.engine.reviews.tokens import tokenize_text

FACET_THRESHOLD = 0.5
"""The score from which an item is considered to have a facet."""

_LABEL_SCORE = 0.9
_EXACT_TAG_SCORE = 0.6
# Weak evidence: "dark secret" in a summary does not imply a dark tone, nor "comedy" a funny one.
_PARTIAL_TAG_SCORE = 0.3
_SUMMARY_SCORE = 0.2
_GENRE_SCORE = 0.3
_MAX_WEAK_SCORE = 0.45

# A facet reaches FACET_THRESHOLD when its net count exceeds twice the expected count by this much.
_MIN_EXCESS_REVIEWS = 2
_MIN_REVIEW_SHARE, _MAX_REVIEW_SHARE = 0.1, 0.4

_OPPOSITE_COLUMNS = [
    (FACETS.index(column), FACETS.index(opposite_column))
    for column, opposite_column in OPPOSITE_FACETS
]


def compute_facet_scores(shelf: Shelf, statistics: ReviewStatistics) -> Floats:
    """Return the [items, FACETS] scores of `shelf`, from 0 to 1.

    Weak evidence alone never reaches `FACET_THRESHOLD`, and opposite facets never both do.
    """
    support, opposition = _score_reviews(statistics)
    support[_find_title_facets(shelf, np.flatnonzero(statistics.reviews))] = 0
    evidence = np.stack([support, *_score_metadata(shelf) * (1 - opposition), _score_labels(shelf)])
    noisy_or = 1 - np.prod(1 - evidence, axis=0)
    facets = np.where(
        evidence.max(axis=0) >= FACET_THRESHOLD, noisy_or, noisy_or.clip(max=_MAX_WEAK_SCORE)
    )
    for column, opposite_column in _OPPOSITE_COLUMNS:
        scores, opposite_scores = facets[:, column].copy(), facets[:, opposite_column].copy()
        facets[:, column] = _apply_opposite_discount(opposite_scores, scores)
        facets[:, opposite_column] = _apply_opposite_discount(scores, opposite_scores)
    return np.asarray(facets)


def _apply_opposite_discount(opposite_scores: Floats, scores: Floats) -> Floats:
    """Return `scores`, multiplied by `1 - opposite_scores` where those are at least as high."""
    return np.where(opposite_scores >= scores, scores * (1 - opposite_scores), scores)


def _score_reviews(statistics: ReviewStatistics) -> tuple[Floats, Floats]:
    """Return the support for and the opposition to each facet in `statistics`, from 0 to 1."""
    net_counts = statistics.affirmed - statistics.denied
    for column, opposite_column in _OPPOSITE_COLUMNS:
        net_counts[:, [column, opposite_column]] -= statistics.affirmed[
            :, [opposite_column, column]
        ]
    # Long reviews mention every facet more often, so the expected count is proportional to words.
    word_count = np.maximum(statistics.words.sum(), 1)
    expected_counts = np.outer(statistics.words, statistics.affirmed.sum(axis=0) / word_count)
    review_counts = statistics.reviews[:, None]
    required_counts = _MIN_EXCESS_REVIEWS + np.clip(
        2 * expected_counts, _MIN_REVIEW_SHARE * review_counts, _MAX_REVIEW_SHARE * review_counts
    )
    signed_scores = net_counts / (np.abs(net_counts) + required_counts)
    return signed_scores.clip(min=0), (-signed_scores).clip(min=0)


def _find_title_facets(shelf: Shelf, indices: Ints) -> Mask:
    """Return a mask of the facets that occur in the titles of the items at `indices`.

    Reviews are no evidence for these: every review of Scary Movie contains "scary".
    """
    lexicon = load_appeal_lexicon(shelf.medium)
    in_title = np.zeros((len(shelf.catalog), len(FACETS)), dtype=np.bool_)
    for index in indices:
        title = shelf.catalog.get_item(index).title
        in_title[index, lexicon.extract_mentions(tokenize_text(title)).affirmed_facets] = True
    return in_title


def _score_metadata(shelf: Shelf) -> Floats:
    """Return the [3, items, FACETS] evidence from the tags, summaries and genres of `shelf`."""
    lexicon = load_appeal_lexicon(shelf.medium)
    get_tag_facets = cache(lexicon.get_tag_facets)
    evidence = np.zeros((3, len(shelf.catalog), len(FACETS)), dtype=np.float32)
    tags, summaries, genres = evidence
    for index, item in enumerate(shelf.catalog):
        for tag in item.tags:
            facets, is_exact = get_tag_facets(tag)
            for facet in facets:
                score = _EXACT_TAG_SCORE if is_exact else _PARTIAL_TAG_SCORE
                tags[index, facet] = max(float(tags[index, facet]), score)
        if item.summary:
            summaries[
                index, lexicon.extract_mentions(tokenize_text(item.summary)).affirmed_facets
            ] = _SUMMARY_SCORE
    for column, genre in enumerate(shelf.catalog.genre_names):
        for facet in lexicon.get_genre_facets(genre):
            genres[shelf.catalog.genres[:, column], facet] = _GENRE_SCORE
    return evidence


def _score_labels(shelf: Shelf) -> Floats:
    """Return the [items, FACETS] evidence from the facet labels of `shelf`."""
    labels = np.zeros((len(shelf.catalog), len(FACETS)), dtype=np.float32)
    for index, facets in shelf.catalog.iter_labeled_facets():
        labels[index] = [_LABEL_SCORE * (facet in facets) for facet in FACETS]
    return labels
