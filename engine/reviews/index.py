"""The read side of review mining: each item's facets, elements, sentiment and quotations."""

import sqlite3
import weakref
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Literal

import numpy as np

from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.arrays import Floats, Ints, load_arrays

ARRAY_DIRECTORY = "reviews"
QUOTATIONS_FILE = "quotations.sqlite3"
# For sWNr, sWNs, cNLPr and cNLPs. Sentence-level sentiment is more accurate than word-level.
SIGNAL_WEIGHTS = np.array([0.1, 0.1, 0.5, 0.3])
# The critic review count at which an item's sentiment is shrunk by half.
SENTIMENT_SHRINKAGE = 2


@dataclass(frozen=True, slots=True)
class Quotation:
    """A sentence from a real review, with its attribution."""

    text: str
    """One whole sentence, verbatim."""
    kind: Literal["audience", "critic"]
    element: str | None = None
    """The appeal element that the sentence is about, if any."""
    author: str | None = None
    outlet: str | None = None
    url: str | None = None


class ReviewIndex:
    """The mined review data of a built shelf."""

    def __init__(self, shelf: Shelf) -> None:
        directory = shelf.directory / ARRAY_DIRECTORY
        arrays = load_arrays(directory)
        self.facets: Floats = arrays["facets"]
        """[items, FACETS] scores from 0 to 1. From 0.5, an item is considered to have the facet."""
        self.elements: Floats = arrays["elements"]
        """[items, ELEMENTS]: mentions per review, with the facets as one pseudo-review."""
        self.mean_elements: Floats = arrays["mean_elements"]
        """[ELEMENTS]: mentions per review over the whole shelf."""
        self.sentiment_signals: Floats = arrays["sentiment"]
        """[items, 4]: the critics' sWNr, sWNs, cNLPr and cNLPs, from -1 to 1; NaN if missing."""
        self.critic_counts: Ints = arrays["critic_counts"]
        # Opened eagerly, so that it stays readable after a rebuild removes the directory.
        uri = f"{(directory / QUOTATIONS_FILE).resolve().as_uri()}?immutable=1"
        self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._lock = Lock()

    @cached_property
    def critic_scores(self) -> Floats:
        """Each item's combined critic sentiment, from -1 to 1; NaN if it has none."""
        confidence = self.critic_counts / (self.critic_counts + SENTIMENT_SHRINKAGE)
        scores = np.nan_to_num(self.sentiment_signals) @ SIGNAL_WEIGHTS * confidence
        masked: Floats = np.where(np.isnan(self.sentiment_signals).all(axis=1), np.nan, scores)
        return masked

    def get_quotations(self, index: int) -> list[Quotation]:
        """Return the quotations about the item at `index`, highest quality first."""
        with self._lock:
            rows = self._database.execute(
                "SELECT text, kind, element, author, outlet, url FROM quotations"
                " WHERE position = ? ORDER BY rank",
                (int(index),),
            ).fetchall()
        return [Quotation(*row) for row in rows]
