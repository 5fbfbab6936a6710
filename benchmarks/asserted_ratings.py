"""Audit the ratings that the parser would store: `python -m benchmarks.asserted_ratings HOME DIR`.

`DIR` holds `redial.jsonl` and `film-requests.jsonl`. Each user turn is parsed alone, with its
titles rewritten as in `benchmarks.title_linking`. A rating agrees with ReDial if its film is
labeled with the same sentiment and not as unseen. The others, and all those from the requests, are
printed for review.
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.title_linking import LOWERCASE_SHARE, load_dialogues, rewrite_title
from docentbot.bot.dialogue.handlers.requests import STARS_BY_OPINION
from docentbot.bot.dialogue.views.opinions import MIN_STORED_CONFIDENCE
from docentbot.engine import Curator
from docentbot.engine.domain.items import LIKED_STARS, Item


def iter_stored_ratings(curator: Curator, text: str) -> Iterator[tuple[Item, float]]:
    """Yield the item and stars of each named title in `text` that is stored unconfirmed."""
    for mention in curator.message_parser.parse_message(text, 2020).mentions:
        stars = STARS_BY_OPINION.get(mention.opinion or "")
        is_named = mention.candidates and mention.confidence >= MIN_STORED_CONFIDENCE
        if stars and is_named and mention.is_asserted:
            index = curator.title_search.search(mention.text).certain_index
            if index is not None:
                yield curator.catalog.get_item(index), stars


def main() -> None:
    """Print the counts of stored and agreeing ratings, and the ratings to review."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--held-out", action="store_true")
    arguments = parser.parse_args()
    curator, generator = Curator.open(arguments.home, "films"), random.Random(0)
    parity = int(arguments.held_out)
    stored_count = agreeing_count = 0
    for dialogue in load_dialogues(arguments.directory, parity):
        labels = {mention["imdb"]: mention for mention in dialogue["mentioned"]}
        for text in (turn["text"] for turn in dialogue["turns"] if turn["role"] == "user"):
            for label in labels.values():
                text = text.replace(label["title"], rewrite_title(label["title"], generator))
            text = text.lower() if generator.random() < LOWERCASE_SHARE else text
            for item, stars in iter_stored_ratings(curator, text):
                label = labels.get(item.id, {})
                sentiment = "liked" if stars >= LIKED_STARS else "disliked"
                stored_count += 1
                if label.get("sentiment") == sentiment and label.get("seen") is not False:
                    agreeing_count += 1
                else:
                    print(f"{item.title} ({item.year}) {stars} [{label.get('title')}]: {text!r}")
    print(f"ReDial: {agreeing_count} of {stored_count} stored ratings agree with the labels")
    path = arguments.directory / "film-requests.jsonl"
    for line in path.read_text(encoding="utf-8").splitlines()[parity::2]:
        text = json.loads(line)["text"]
        if ratings := [(item.title, stars) for item, stars in iter_stored_ratings(curator, text)]:
            print(f"{ratings}: {text!r}")


if __name__ == "__main__":
    main()
