"""Derive word_scores.csv.gz from SentiWordNet 3.0.

python data/lexicons/derive_word_scores.py SentiWordNet_3.0.0.txt.gz
"""

import gzip
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

_MIN_ABSOLUTE_SCORE = 0.01


def compute_word_scores(lines: Iterable[str]) -> dict[str, float]:
    """Return each word's positive minus negative score from the SentiWordNet `lines`.

    The score is the mean over the word's senses, weighted by 1 / rank.
    """
    weighted_sums: dict[str, float] = defaultdict(float)
    weight_sums: dict[str, float] = defaultdict(float)
    for line in lines:
        if line.startswith("#") or not line.split("\t")[0].strip():
            continue
        _, _, positive, negative, senses, _ = line.split("\t")
        for sense in senses.split():
            word, rank = sense.rsplit("#", 1)
            weighted_sums[word] += (float(positive) - float(negative)) / int(rank)
            weight_sums[word] += 1 / int(rank)
    scores = {
        word: weighted_sums[word] / weight_sums[word]
        for word in sorted(weighted_sums)
        if word.isalpha()
    }
    return {word: score for word, score in scores.items() if abs(score) >= _MIN_ABSOLUTE_SCORE}


def main(source_path: str) -> None:
    """Read the gzipped SentiWordNet file at `source_path` and write word_scores.csv.gz."""
    with gzip.open(source_path, "rt", encoding="utf-8") as lines:
        rows = "".join(
            f"{word},{score:.3f}\n" for word, score in compute_word_scores(lines).items()
        )
    compressed_csv = gzip.compress(f"word,score\n{rows}".encode(), mtime=0)
    Path(__file__).with_name("word_scores.csv.gz").write_bytes(compressed_csv)


if __name__ == "__main__":
    main(*sys.argv[1:])
