"""Fit and score the title span model: `python -m benchmarks.title_linking HOME DIRECTORY`.

`DIRECTORY` holds `redial.jsonl` and `film-descriptions.jsonl`. Even dialogue ids and even lines
are for development. `--fit` fits the coefficients on them; `--held-out` scores the odd ones.
ReDial writes each linked title in full with its year, so the titles are rewritten at random
as people type them. Plot descriptions supply running text in which no title is labeled.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sklearn.linear_model import LogisticRegression

from docentbot.engine import Curator
from docentbot.engine.nlu.linker import MIN_TITLE_PROBABILITY
from docentbot.engine.nlu.title_spans import (
    COEFFICIENTS_PATH,
    TitleSpan,
    load_coefficients,
    select_spans,
)
from docentbot.engine.nlu.tokens import tokenize
from docentbot.engine.text.titles import split_year

KEPT_YEAR_SHARE, LOWERCASE_SHARE, QUOTED_SHARE = 0.1, 0.4, 0.05
SHORTENED_SHARE, OMITTED_ARTICLE_SHARE, LOWERCASE_TITLE_SHARE = 0.5, 0.15, 0.1
DESCRIPTION_COUNT = 250
BRACKETED_YEAR = re.compile(r"\(\d{4}\)")

Example = tuple[str, set[tuple[int, int]]]
"""A text, and the character range of each title in it."""


def load_dialogues(directory: Path, parity: int) -> list[dict[str, Any]]:
    """Return the longest row of each ReDial dialogue in `directory` whose id has `parity`."""
    rows = map(json.loads, (directory / "redial.jsonl").read_text(encoding="utf-8").splitlines())
    selected = [row for row in rows if int(row["dialogue"]) % 2 == parity]
    selected.sort(key=lambda row: len(row["turns"]))
    return list({row["dialogue"]: row for row in selected}.values())


def rewrite_title(title: str, generator: random.Random) -> str:
    """Return `title`, perhaps without its year, subtitle, article or capitals, per `generator`."""
    if generator.random() < KEPT_YEAR_SHARE:
        return title
    name = split_year(title)[0]
    if generator.random() < SHORTENED_SHARE:
        name = name.partition(": ")[0]
    if generator.random() < OMITTED_ARTICLE_SHARE:
        name = name.removeprefix("The ")
    return name.lower() if generator.random() < LOWERCASE_TITLE_SHARE else name


def iter_examples(directory: Path, parity: int) -> Iterator[Example]:
    """Yield each turn of the dialogues with `parity`, with its titles rewritten as typed."""
    generator = random.Random(0)
    for dialogue in load_dialogues(directory, parity):
        titles = {mention["title"] for mention in dialogue["mentioned"]}
        for turn in dialogue["turns"]:
            source, text, ranges, offset = turn["text"], "", set(), 0
            for start, title in sorted((source.find(title), title) for title in titles):
                if start < offset:
                    continue
                name = rewrite_title(title, generator)
                quote = '"' * (generator.random() < QUOTED_SHARE)
                text += source[offset:start] + quote
                if tokens := [token for token in tokenize(name) if token.is_word]:
                    ranges.add((len(text) + tokens[0].start, len(text) + tokens[-1].end))
                text, offset = text + name + quote, start + len(title)
            text += source[offset:]
            # A turn is skipped if it names a title that the dialogue's labels omit.
            if len(BRACKETED_YEAR.findall(source)) > len(ranges):
                continue
            yield text.lower() if generator.random() < LOWERCASE_SHARE else text, ranges


def label_spans(curator: Curator, example: Example) -> list[tuple[TitleSpan, bool]]:
    """Return each candidate span of `example`, and whether it is one of the labeled titles."""
    text, ranges = example
    tokens = tokenize(text)
    finder = curator.message_parser.linker.span_finder
    return [
        (span, (tokens[span.start].start, tokens[span.stop - 1].end) in ranges)
        for span in finder.find_spans(text, tokens, [token.text for token in tokens])
    ]


def fit_coefficients(curator: Curator, examples: list[Example]) -> None:
    """Fit the model on `examples` and save it. A second pass fits the list context feature."""
    for _ in range(2):
        rows = []
        for example in examples:
            spans = label_spans(curator, example)
            titles = [span for span, is_title in spans if is_title]
            # A span inside a title is never chosen over it, so it is no negative example.
            rows += [
                (span.features, is_title)
                for span, is_title in spans
                if is_title
                or not any(title.start <= span.start < span.stop <= title.stop for title in titles)
            ]
        model = LogisticRegression(max_iter=500, solver="newton-cholesky").fit(
            [list(features.values()) for features, _ in rows], [label for _, label in rows]
        )
        names, values = ["intercept", *rows[0][0]], [*model.intercept_, *model.coef_[0]]
        coefficients = {name: round(value, 3) for name, value in zip(names, values, strict=True)}
        COEFFICIENTS_PATH.write_text(json.dumps(coefficients, indent=2) + "\n", encoding="utf-8")
        load_coefficients.cache_clear()


def report_accuracy(curator: Curator, examples: list[Example]) -> None:
    """Print the precision and recall of the selected spans of `examples`."""
    selected_count = correct_count = cataloged_count = 0
    for example in examples:
        spans = label_spans(curator, example)
        selected = select_spans([span for span, _ in spans], MIN_TITLE_PROBABILITY)
        selected_count += len(selected)
        correct_count += sum(is_title and span in selected for span, is_title in spans)
        cataloged_count += sum(is_title for _, is_title in spans)
    title_count = sum(len(ranges) for _, ranges in examples)
    print(f"Precision: {correct_count} of {selected_count} selected spans")
    print(f"Recall: {correct_count} of {title_count} titles, {cataloged_count} on the shelf")


def main() -> None:
    """Fit or score the model, as the command line specifies."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("directory", type=Path)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--fit", action="store_true")
    mode.add_argument("--held-out", action="store_true")
    arguments = parser.parse_args()
    curator = Curator.open(arguments.home, "films")
    examples = list(iter_examples(arguments.directory, int(arguments.held_out)))
    if arguments.fit:
        path = arguments.directory / "film-descriptions.jsonl"
        lines = path.read_text(encoding="utf-8").splitlines()[: 2 * DESCRIPTION_COUNT : 2]
        fit_coefficients(curator, examples + [(json.loads(line)["text"], set()) for line in lines])
    report_accuracy(curator, examples)


if __name__ == "__main__":
    main()
