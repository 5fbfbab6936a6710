"""Read access to the raters and ratings of a built shelf."""

import re
from pathlib import Path

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints, load_arrays
from docentbot.engine.domain.dataset import RATER_KINDS

_RATER_ID = re.compile(r"[0-9a-f]{16}")


class RatingMatrix:
    """A sparse rater-by-item matrix, stored in both CSR and CSC form with sorted indices."""

    kind_names: tuple[str, ...] = RATER_KINDS

    def __init__(self, directory: Path, item_count: int | None = None) -> None:
        """Open the matrix in `directory`, with only the first `item_count` items if it is given."""
        arrays = load_arrays(directory)
        self.rater_keys: Ints = arrays["keys"]
        self.rater_kinds: Ints = arrays["kinds"]
        """Each rater's index into `kind_names`."""

        self.rater_offsets: Ints = arrays["starts"]
        self.items: Ints = arrays["items"]
        self.half_stars: Ints = arrays["half_stars"]
        self.times: Ints = arrays["times"]
        self.sequence: Ints = arrays["sequence"]
        """Each rating's row number in the sources: the only ordering of undated ratings."""

        self.item_offsets: Ints = arrays["title_starts"]
        self.item_raters: Ints = arrays["title_raters"]
        self.item_half_stars: Ints = arrays["title_half_stars"]

        self.rating_counts: Ints = arrays["counts"][:item_count]
        self.like_counts: Ints = arrays["like_counts"][:item_count]
        self.mean_stars: Floats = arrays["mean_stars"][:item_count]

    def __len__(self) -> int:
        return len(self.rater_keys)

    def get_rater_ratings(self, rater: int) -> tuple[Ints, Floats]:
        """Return the item indices and stars of the ratings by the rater at index `rater`."""
        row = slice(self.rater_offsets[rater], self.rater_offsets[rater + 1])
        return self.items[row], _to_stars(self.half_stars[row])

    def get_item_ratings(self, index: int) -> tuple[Ints, Floats]:
        """Return the rater indices and stars of the ratings of the item at `index`."""
        column = slice(self.item_offsets[index], self.item_offsets[index + 1])
        return self.item_raters[column], _to_stars(self.item_half_stars[column])

    def get_rater_id(self, rater: int) -> str:
        """Return an id for the index `rater` that is stable across builds and is not an
        account id.
        """
        return f"{int(self.rater_keys[rater]):016x}"

    def find_rater(self, id: str) -> int | None:
        """Return the index of the rater with `id`, or None if there is none."""
        if not _RATER_ID.fullmatch(id):
            return None
        matches = np.flatnonzero(self.rater_keys == np.uint64(int(id, 16)))
        return int(matches[0]) if len(matches) else None


def _to_stars(half_stars: Ints) -> Floats:
    """Convert the integers `half_stars` to stars."""
    return np.multiply(half_stars, 0.5, dtype=np.float32)
