"""Finds the items with a kind of content, by their content notes, labels and descriptions."""

from functools import cache

import numpy as np

from docentbot.engine.domain.arrays import Mask
from docentbot.engine.reviews.tokens import read_lexicon
from docentbot.engine.search.terms import extract_terms
from docentbot.engine.search.text_index import TextIndex


def mask_content(index: TextIndex, name: str) -> Mask:
    """Return the mask of the items in `index` that have or may have the content `name`.

    It serves exclusions, so it prefers a false match to a miss.
    """
    entry = _load_entries().get(extract_terms(name), {"notes": name.lower(), "phrases": name})
    mask = _mask_phrases(index, entry["phrases"])
    mask |= _mask_phrases(index, entry.get("suspects", "")) & ~index.has_content_notes
    for note in entry.get("notes", "").split(","):
        mask |= index.mask_content_note(note.strip())
    return mask


def is_listed_content(name: str) -> bool:
    """Return whether the content lexicon has an entry for `name`."""
    return extract_terms(name) in _load_entries()


def _mask_phrases(index: TextIndex, phrases: str) -> Mask:
    """Return the mask of the items in `index` that match one of the comma-separated `phrases`."""
    masks = [index.mask_subject(extract_terms(phrase)) for phrase in phrases.split(",")]
    return np.asarray(np.any(masks, axis=0))


@cache
def _load_entries() -> dict[tuple[str, ...], dict[str, str]]:
    """Return the entries of the content lexicon, by the terms of each of their names."""
    return {
        terms: entry
        for key, entry in read_lexicon("content").items()
        for name in (key, *entry.get("names", "").split(","))
        if (terms := extract_terms(name))
    }
