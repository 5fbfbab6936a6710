"""QBook's four sentiment signals for critic reviews.

Sentences are scored by the polarity lexicon, or by a classifier trained on the source's own
rated reviews if that is more accurate.
"""

import json
import random
from collections.abc import Iterator, Sequence
from itertools import chain
from math import isnan, nan, sqrt, tanh
from statistics import fmean
from typing import IO, NamedTuple
from zlib import crc32

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from docentbot.engine.domain.dataset import Review
from docentbot.engine.reviews.polarity import SentiWordNetLexicon, score_polarity
from docentbot.engine.reviews.tokens import tokenize_text

MIN_EXAMPLES = 1_000
_MIN_EXAMPLES_PER_CLASS = 20
_HASH_BUCKET_COUNT = 5
_POLARITY_FEATURE = " polarity"  # The space prevents a collision with a token.

_MIDPOINT_STARS = 3.0
_MAX_EXAMPLES = 50_000
_MAX_EXAMPLE_CHARACTERS = 600


class SentimentExample(NamedTuple):
    """The tokens of a review, labeled by its rating."""

    item_id: str
    tokens: Sequence[str]
    is_positive: bool


class SentimentClassifier:
    """Logistic regression on a sentence's bag of words and lexicon polarity."""

    def __init__(self, examples: Sequence[SentimentExample]) -> None:
        vectorizer = DictVectorizer()
        feature_matrix = vectorizer.fit_transform(
            _extract_features(example.tokens) for example in examples
        )
        model = LogisticRegression(alpha=0.25, class_weight="balanced", max_iter=500)
        model.fit(feature_matrix, [example.is_positive for example in examples])
        self._weights = dict(zip(vectorizer.feature_names_, model.coef_[0].tolist(), strict=True))
        self._bias = float(model.intercept_[0])

    def __call__(self, tokens: Sequence[str]) -> float:
        """Return the polarity of `tokens`, from -1 to 1; NaN if most are out of vocabulary."""
        features, weights = _extract_features(tokens), self._weights
        contributions = [
            value * weights[name] for name, value in features.items() if name in weights
        ]
        return (
            tanh((self._bias + sum(contributions)) / 2)
            if 2 * len(contributions) > len(features)
            else nan
        )


def train_classifier(examples: Sequence[SentimentExample]) -> SentimentClassifier | None:
    """Return a classifier trained on `examples`, or None.

    None means too few examples, or a ROC AUC on held-out items no higher than the lexicon's.
    """
    training_set: list[SentimentExample] = []
    validation_set: list[SentimentExample] = []
    for example in examples:
        (
            training_set if crc32(example.item_id.encode()) % _HASH_BUCKET_COUNT else validation_set
        ).append(example)
    if len(examples) < MIN_EXAMPLES or not (
        _has_both_labels(training_set) and _has_both_labels(validation_set)
    ):
        return None
    labels = [example.is_positive for example in validation_set]
    lexicon_auc, classifier_auc = (
        roc_auc_score(labels, np.nan_to_num([scorer(example.tokens) for example in validation_set]))
        for scorer in (score_polarity, SentimentClassifier(training_set))
    )
    return SentimentClassifier(examples) if classifier_auc > lexicon_auc else None


def _has_both_labels(examples: Sequence[SentimentExample]) -> bool:
    """Return whether `examples` has at least `_MIN_EXAMPLES_PER_CLASS` of each class."""
    positive_count = sum(example.is_positive for example in examples)
    return min(positive_count, len(examples) - positive_count) >= _MIN_EXAMPLES_PER_CLASS


def _extract_features(tokens: Sequence[str]) -> dict[str, float]:
    """Return the L2-normalized binary bag of words of `tokens`, plus their lexicon polarity."""
    unique_words = dict.fromkeys(filter(str.isalpha, tokens))
    features = dict.fromkeys(unique_words, 1 / sqrt(len(unique_words) or 1))
    if not isnan(polarity := score_polarity(tokens)):
        features[_POLARITY_FEATURE] = polarity
    return features


class CriticSentiment:
    """Spools critic reviews to a file, since none can be scored until the classifier is trained."""

    def __init__(self, spool: IO[str]) -> None:
        self._spool = spool
        self._examples: list[tuple[str, str, bool]] = []
        self._labeled_count = 0
        self._rng = random.Random(0)

    def add_review(self, review: Review, sentences: Sequence[str]) -> None:
        """Spool the `sentences` of `review`, and sample it for training if its rating is polar."""
        self._spool.write(json.dumps([review.item, sentences]) + "\n")
        if review.rating is not None and review.rating != _MIDPOINT_STARS:
            # A long review most often states its overall sentiment at the end.
            text = " ".join(sentences)[-_MAX_EXAMPLE_CHARACTERS:]
            self._sample_example((review.item, text, review.rating > _MIDPOINT_STARS))

    def iter_signals(self) -> Iterator[tuple[str, list[float]]]:
        """Yield each review's item id with its sWNr, sWNs, cNLPr and cNLPs; NaN where undefined."""
        examples = [
            SentimentExample(item_id, tokenize_text(text), label)
            for item_id, text, label in self._examples
        ]
        scorer, word_lexicon = train_classifier(examples) or score_polarity, SentiWordNetLexicon()
        self._spool.seek(0)
        for item_id, texts in map(json.loads, self._spool):
            sentences = [tokenize_text(text) for text in texts]
            polarities = [scorer(tokens) for tokens in sentences]
            defined_polarities = [score for score in polarities if not isnan(score)]
            word_signals = [
                word_lexicon.compute_mean_score(chain(*sentences)),
                word_lexicon.compute_mean_score(sentences[-1]),
            ]
            yield (
                item_id,
                [
                    *word_signals,
                    fmean(defined_polarities) if defined_polarities else nan,
                    polarities[-1],
                ],
            )

    def _sample_example(self, example: tuple[str, str, bool]) -> None:
        """Add `example` to a uniform sample of the stream, by reservoir sampling."""
        self._labeled_count += 1
        if len(self._examples) < _MAX_EXAMPLES:
            self._examples.append(example)
        elif (index := self._rng.randrange(self._labeled_count)) < _MAX_EXAMPLES:
            self._examples[index] = example
