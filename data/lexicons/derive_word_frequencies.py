"""Derive `word_frequencies.txt.gz` from the `wordfreq` package, which must be installed."""

import gzip
from collections import defaultdict
from pathlib import Path

from wordfreq import top_n_list, zipf_frequency  # type: ignore[import-not-found]

WORD_COUNT = 40_000
HEADER = """\
# Adapted from wordfreq 3 by Robyn Speer (https://github.com/rspeer/wordfreq), which credits
# Google Books Ngrams, Wikipedia, OpenSubtitles, ParaCrawl, the Leeds Internet Corpus and the
# freely available SUBTLEX lists of Marc Brysbaert et al. Licence: CC BY-SA 4.0.
# Each line is a Zipf frequency, then the English words that have it.
"""


def main() -> None:
    """Write the `WORD_COUNT` most frequent English words, grouped by Zipf frequency."""
    frequencies: dict[str, float] = {}
    for word in top_n_list("en", WORD_COUNT):
        if (key := word.replace("'", "")).isascii() and key.isalpha():
            frequencies.setdefault(key, round(zipf_frequency(word, "en"), 1))
    words_by_frequency = defaultdict(list)
    for word, frequency in frequencies.items():
        words_by_frequency[frequency].append(word)
    lines = (f"{value} {' '.join(sorted(words))}\n" for value, words in words_by_frequency.items())
    content = gzip.compress((HEADER + "".join(lines)).encode(), mtime=0)
    Path(__file__).with_name("word_frequencies.txt.gz").write_bytes(content)


if __name__ == "__main__":
    main()
