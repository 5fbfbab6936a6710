"""Time and memory to mine synthetic reviews and build a shelf's review index.

python -m benchmarks.mining                      # 10% of full size
python -m benchmarks.mining --reviews 1000000    # full size
"""

import random
import resource
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path

import typer
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

from docentbot.engine.domain.dataset import Dataset, ItemRecord, Review
from docentbot.engine.ingest.build import merge_catalog, write_shelf_data
from docentbot.engine.ingest.source_store import mine_dataset_reviews
from docentbot.engine.reviews.build import build_review_index
from docentbot.engine.reviews.index import ReviewIndex
from docentbot.engine.reviews.tokens import expand_terms, read_lexicon

REVIEWS_PER_TITLE = 50  # As in the Tag Genome.
SENTENCES_PER_REVIEW = 13
CRITIC_FRACTION = 0.1

_COMMON_WORDS = (
    "the a and of to is in that it with as for but on his not are by an who from at they so all"
    " one has be have film movie about out when more some what there good up her time which"
)
_OPINION_PREFIXES = (
    "The film is",
    "This movie has",
    "The plot is",
    "I think",
    "But then",
    "When he",
)
_NEUTRAL_PREFIXES = (
    "There is",
    "In the",
    "After that",
    "Most of",
    "She has",
    "We see",
    "Mr. Lee is",
)


class ReviewGenerator:
    """Generates reviews with realistic sentence lengths, commas, names and appeal term rates."""

    def __init__(self) -> None:
        self._rng = rng = random.Random(0)
        syllables = [consonant + vowel for consonant in "bdfglmnprstv" for vowel in "aeiou"]
        rare_words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(30_000)]
        facets = read_lexicon("appeal")["facets"].values()
        appeal_terms = [" ".join(term) for term_list in facets for term in expand_terms(term_list)]
        words = [
            *_COMMON_WORDS.split() * 1_000,
            *rare_words,
            *appeal_terms * 3,
            *["story", "characters", "acting", "great", "dull", "brilliant"] * 400,
            *[word.capitalize() for word in rare_words[:5_000]],
            *[f"{word}," for word in rare_words[:4_000]],
        ]
        self._sentences = [
            f"{rng.choice(_OPINION_PREFIXES + _NEUTRAL_PREFIXES)}"
            f" {' '.join(rng.choices(words, k=rng.randint(4, 30)))} {rng.choice(rare_words)}."
            for _ in range(50_000)
        ]

    def generate_reviews(self, review_count: int, item_count: int) -> Iterator[Review]:
        """Yield `review_count` reviews with a long-tailed distribution over `item_count` items."""
        rng = self._rng
        cumulative_weights = list(
            accumulate(1 / (rank + item_count / 100) for rank in range(item_count))
        )
        for _ in range(review_count):
            item_id = f"t{rng.choices(range(item_count), cum_weights=cumulative_weights)[0]}"
            if rng.random() < CRITIC_FRACTION:
                text = " ".join(rng.choices(self._sentences, k=rng.randint(1, 2)))
                yield Review(item_id, text, "critic", rating=2.0 if "dull" in text else 4.0)
            else:
                sentence_count = rng.randint(1, 2 * SENTENCES_PER_REVIEW - 1)
                sentences = rng.choices(self._sentences, k=sentence_count)
                paragraphs = (
                    " ".join(sentences[start : start + 4]) for start in range(0, sentence_count, 4)
                )
                yield Review(item_id, "<br><br>".join(paragraphs))


def main(reviews: int = 100_000) -> None:
    """Measure the time and memory to mine synthetic reviews."""
    item_count = max(reviews // REVIEWS_PER_TITLE, 1)
    generator = ReviewGenerator()
    records = [ItemRecord(f"t{index}", f"Title {index}") for index in range(item_count)]
    with tempfile.TemporaryDirectory() as temp_directory:
        directory = Path(temp_directory)
        wall_seconds, cpu_seconds = time.perf_counter(), time.process_time()
        dataset = Dataset(records, reviews=generator.generate_reviews(reviews, item_count))
        datasets = [mine_dataset_reviews(dataset, "film", directory / "digest")]
        shelf = write_shelf_data(
            directory, "generated", "film", datasets, merge_catalog(datasets, "film")
        )
        build_review_index(shelf)
        wall_seconds = time.perf_counter() - wall_seconds
        cpu_seconds = time.process_time() - cpu_seconds
        review_index = ReviewIndex(shelf)
        quotation_count = sum(
            len(review_index.get_quotations(index)) for index in range(item_count)
        )
        digest_bytes = sum(path.stat().st_size for path in (directory / "digest").iterdir())

    sample_texts = [
        review.text for review in islice(generator.generate_reviews(reviews, item_count), 1_000)
    ]
    peak_rss_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1_024
    mean_length = sum(map(len, sample_texts)) / len(sample_texts)
    print(f"{reviews:,} reviews of {item_count:,} titles, {mean_length:,.0f} characters on average")
    print(
        f"{cpu_seconds:.0f} s of CPU, {wall_seconds:.0f} s of wall clock, "
        f"{peak_rss_mb:.0f} MB at the peak"
    )
    print(f"{cpu_seconds / reviews * 1e6 / 60:.1f} CPU-minutes for each million")
    print(f"{quotation_count:,} quotations; the digest takes {digest_bytes / 1e6:.1f} MB")
    print(
        f"{_time_nltk_tokenizer(sample_texts) / (cpu_seconds / reviews):.1f} "
        "times as fast as nltk tokenises alone"
    )


def _time_nltk_tokenizer(texts: list[str]) -> float:
    """Return the CPU seconds per text to tokenize `texts` as `nltk.word_tokenize` does.

    Tokenization is the usual first step of review mining, so it serves as the baseline.
    """
    sentence_tokenizer, word_tokenizer = PunktSentenceTokenizer(), NLTKWordTokenizer()
    start_time = time.process_time()
    for text in texts:
        for sentence in sentence_tokenizer.tokenize(text):
            word_tokenizer.tokenize(sentence)
    return (time.process_time() - start_time) / len(texts)


if __name__ == "__main__":
    typer.run(main)
