"""Accuracy of each sentiment signal at separating positive from negative critic reviews.

python -m benchmarks.sentiment FOLDER    # contains a reviews.csv with rated critic reviews

Half of the titles are held out, and all metrics are computed on those. VADER, TextBlob and AFINN
are included if installed: pip install vaderSentiment textblob afinn
"""

import csv
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
import typer
from sklearn.metrics import roc_auc_score
lazy from afinn import Afinn
lazy from textblob.en import polarity
lazy from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from docentbot.engine.domain.arrays import Floats
from docentbot.engine.domain.dataset import Review
from docentbot.engine.reviews.digest import SENTIMENT_SIGNALS, load_statistics
from docentbot.engine.reviews.mining import mine_reviews

MIN_REVIEWS_PER_ITEM = 5


def _load_vader() -> Callable[[str], float]:
    """Return a function that computes VADER's compound score of a text."""
    analyzer = SentimentIntensityAnalyzer()
    return lambda text: analyzer.polarity_scores(text)["compound"]


PEER_LOADERS: dict[str, Callable[[], Callable[[str], float]]] = {
    "vaderSentiment": _load_vader,
    "textblob": lambda: polarity,
    "afinn": lambda: Afinn().score,
}


def main(directory: Path) -> None:
    """Evaluate sentiment signals on the rated critic reviews in FOLDER/reviews.csv."""
    with (directory / "reviews.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] == "critic" and row["rating"]]
    reviews = [
        Review(row["item"], row["text"], "critic", rating=float(row["rating"])) for row in rows
    ]
    training_reviews = [review for review in reviews if crc32(review.item.encode()) % 2 == 0]
    held_out = [review for review in reviews if crc32(review.item.encode()) % 2]

    untrained_scores = _compute_signals([], held_out)
    trained_scores = _compute_signals(training_reviews, held_out)
    scores = {
        **{f"{name}, SentiWordNet": untrained_scores[name] for name in SENTIMENT_SIGNALS[:2]},
        **{f"{name}, verdict lexicon": untrained_scores[name] for name in SENTIMENT_SIGNALS[2:]},
        **{f"{name}, self-trained": trained_scores[name] for name in SENTIMENT_SIGNALS[2:]},
    }
    for name in filter(find_spec, PEER_LOADERS):
        score_text = PEER_LOADERS[name]()
        scores[name] = np.array([score_text(review.text) for review in held_out])

    print(
        f"Trained on {len(training_reviews):,} reviews, "
        f"measured on {len(held_out):,} of other titles."
    )
    table = {name: _compute_metrics(held_out, values) for name, values in scores.items()}
    print(pd.DataFrame(table).T.round(3).to_string())


def _compute_signals(
    training_reviews: Sequence[Review], held_out: Sequence[Review]
) -> dict[str, Floats]:
    """Return each signal's scores for `held_out` after training on `training_reviews`.

    Each held-out review is mined as a separate item, without its rating.
    """
    item_ids = [f"held out {index}" for index in range(len(held_out))]
    unrated_reviews = [
        replace(review, item=item_id, rating=None)
        for item_id, review in zip(item_ids, held_out, strict=True)
    ]
    with tempfile.TemporaryDirectory() as temp_directory:
        mine_reviews([*training_reviews, *unrated_reviews], "film", Path(temp_directory))
        items, statistics = load_statistics(Path(temp_directory))
        signals = np.where(statistics.scored > 0, statistics.sentiment, np.nan)
    table = pd.DataFrame(signals, index=items, columns=SENTIMENT_SIGNALS).reindex(item_ids)
    return {name: table[name].to_numpy() for name in SENTIMENT_SIGNALS}


def _compute_metrics(reviews: Sequence[Review], scores: Floats) -> dict[str, float]:
    """Return the AUC, per-item Spearman correlation and missing rate of `scores` on `reviews`."""
    is_positive = [(review.rating or 0) > 3 for review in reviews]
    table = pd.DataFrame(
        {"item": [review.item for review in reviews], "good": is_positive, "score": scores}
    )
    item_groups = table.groupby("item")
    item_means = item_groups.mean()[item_groups.size() >= MIN_REVIEWS_PER_ITEM]
    return {
        # A missing score counts as 0 (a tie), so abstaining does not improve the AUC.
        "AUC by review": float(roc_auc_score(is_positive, np.nan_to_num(scores))),
        "Spearman by title": item_means["good"].corr(item_means["score"], method="spearman"),
        "missing": float(np.isnan(scores).mean()),
    }


if __name__ == "__main__":
    typer.run(main)
