"""Sentiment signals from critic reviews."""

import random

import numpy as np
import pytest

from docentbot.data.lexicons.derive_word_scores import compute_word_scores
from docentbot.engine.domain.dataset import Review
from tests.reviews.helpers import index_reviews


def compute_signals(tmp_path, text, other_reviews=()):
    """Return sWNr, sWNs, cNLPr and cNLPs for an item whose only critic review is `text`."""
    return index_reviews(tmp_path, [*other_reviews, Review("a", text, "critic")]).sentiment_signals[
        0
    ]


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("A superb account of murder, war and grief.", 1),
        ("A tedious tale of love and happiness.", -1),
        ("It is not very good.", -1),
        ("It is never dull.", 1),
        ("Handsome and polished, but flat.", -1),
        ("Although slow and uneven, it is moving.", 1),
    ],
)
def test_polarity_depends_on_opinion_words_not_topic(tmp_path, text, sign):
    assert np.sign(compute_signals(tmp_path, text)[2]) == sign


def test_last_sentence_is_scored_separately(tmp_path):
    text = "Excellent, wonderful acting. Superb, beautiful music.<br>Awful script."
    assert np.sign(compute_signals(tmp_path, text)).tolist() == [1, -1, 1, -1]


def test_missing_sentiment_is_not_treated_as_neutral(tmp_path):
    reviews = [Review("a", "Superb.", "critic"), Review("b", "Superb.")]
    base_index = index_reviews(tmp_path, reviews)
    extended_index = index_reviews(tmp_path, [*reviews, Review("a", "Zxq vrr.", "critic")])
    assert extended_index.sentiment_signals[0].tolist() == base_index.sentiment_signals[0].tolist()
    assert np.isnan(extended_index.sentiment_signals[1]).all()
    assert extended_index.critic_counts.tolist() == [2, 0]


def test_rated_reviews_train_words_missing_from_the_lexicon(tmp_path):
    examples = [("Ein herrlicher Film.", 5), ("Ein öder Film.", 1)] * 500
    other_reviews = [
        Review(f"t{n // 4}", text, "critic", rating=stars)
        for n, (text, stars) in enumerate(examples)
    ]
    assert np.isnan(compute_signals(tmp_path, "Ein öder Film.")[2])
    assert compute_signals(tmp_path, "Ein öder Film.", other_reviews)[2] < -0.5


def test_model_that_fails_validation_is_not_used(tmp_path):
    rng, other_reviews = random.Random(0), []
    for number in range(1_000):
        text, stars = rng.choice([("Superb.", 5), ("Awful.", 1)])
        other_reviews.append(Review(f"t{number}", text, "critic", rating=stars))
    assert (
        compute_signals(tmp_path, "Awful.", other_reviews)[2]
        == compute_signals(tmp_path, "Awful.")[2]
    )


def test_word_scores_weight_senses_by_rank():
    lines = ["# Note", "a\t1\t0.75\t0\tkeen#1 hot_stuff#1\t…", "a\t2\t0\t0.75\tkeen#2\t…"]
    assert compute_word_scores(lines) == {"keen": pytest.approx((0.75 - 0.75 / 2) / 1.5)}
