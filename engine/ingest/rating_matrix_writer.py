"""Combines the sources' ratings and writes them as the files that `RatingMatrix` reads."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from docentbot.engine.catalog.rating_matrix import RatingMatrix
from docentbot.engine.domain.arrays import Ints, Mask, save_arrays
from docentbot.engine.domain.dataset import RATER_KINDS, RatingColumns
from docentbot.engine.domain.items import LIKED_STARS


def write_rating_matrix(
    directory: Path, rating_sets: Sequence[tuple[RatingColumns, Ints]], item_count: int
) -> None:
    """Write `rating_sets` to `directory` as one matrix with `item_count` columns.

    Each set is paired with the indices of its item ids, -1 for those not on the shelf. If several
    sets rate the same (rater, item) pair, the last takes precedence.
    """
    remaining_codes, keys = pd.factorize(
        _concatenate([ratings.rater_keys for ratings, _ in rating_sets], np.uint64)
    )
    kinds = np.zeros(len(keys), dtype=np.uint8)
    cell_ids = []
    for ratings, item_indices in rating_sets:
        rater_codes, remaining_codes = np.split(remaining_codes, [len(ratings.rater_keys)])
        kinds[rater_codes] = RATER_KINDS.index(ratings.kind)
        cell_ids.append(
            _compute_cell_ids(
                rater_codes[ratings.raters],
                item_indices.astype(np.int32)[ratings.items],
                item_count,
            )
        )
    rows, raters, items = _deduplicate_cells(_concatenate(cell_ids, np.int64), item_count)
    _write_arrays(
        directory,
        item_count,
        keys=keys,
        kinds=kinds,
        raters=raters,
        items=items,
        half_stars=_concatenate([ratings.half_stars for ratings, _ in rating_sets], np.uint8)[rows],
        times=_concatenate([ratings.times for ratings, _ in rating_sets], np.uint32)[rows],
        sequence=rows,
    )


def write_rating_subset(directory: Path, rating_matrix: RatingMatrix, mask: Mask) -> None:
    """Write to `directory` the ratings that `mask`, over `rating_matrix.items`, selects."""
    raters = np.repeat(
        np.arange(len(rating_matrix), dtype=np.int32), np.diff(rating_matrix.rater_offsets)
    )
    _write_arrays(
        directory,
        len(rating_matrix.rating_counts),
        keys=rating_matrix.rater_keys,
        kinds=rating_matrix.rater_kinds,
        raters=raters[mask],
        items=rating_matrix.items[mask],
        half_stars=rating_matrix.half_stars[mask],
        times=rating_matrix.times[mask],
        sequence=rating_matrix.sequence[mask],
    )


def _concatenate(arrays: Sequence[Ints], dtype: type[np.integer]) -> Ints:
    """Concatenate `arrays` as `dtype`, avoiding a copy if there is only one."""
    if len(arrays) == 1:
        return arrays[0].astype(dtype, copy=False)
    return np.concatenate([np.empty(0, dtype), *arrays], dtype=dtype, casting="unsafe")


def _compute_cell_ids(raters: Ints, item_indices: Ints, item_count: int) -> Ints:
    """Return `raters * item_count + item_indices`, or -1 for unknown items. Overwrites `raters`."""
    raters *= item_count
    raters += item_indices
    raters[item_indices < 0] = -1
    return raters


def _deduplicate_cells(cell_ids: Ints, item_count: int) -> tuple[Ints, Ints, Ints]:
    """Return the last row, the rater and the item of each valid cell, in order of cell id.

    Sorts `cell_ids` in place.
    """
    rows = np.argsort(cell_ids, kind="stable").astype(np.int32)
    cell_ids[:] = cell_ids[rows]
    is_last = cell_ids >= 0
    is_last[:-1] &= cell_ids[:-1] != cell_ids[1:]
    return (
        rows[is_last],
        (cell_ids // item_count).astype(np.int32)[is_last],
        (cell_ids % item_count).astype(np.int32)[is_last],
    )


def _write_arrays(
    directory: Path, item_count: int, *, keys: Ints, kinds: Ints, raters: Ints, **columns: Ints
) -> None:
    """Save `columns`, sorted by `raters`, in CSR and CSC form, with per-item statistics.

    Raters without ratings are dropped.
    """
    rater_counts = np.bincount(raters, minlength=len(keys))
    has_ratings = rater_counts > 0
    offsets = np.concatenate([[0], np.cumsum(rater_counts[has_ratings])])
    save_arrays(
        directory, keys=keys[has_ratings], kinds=kinds[has_ratings], starts=offsets, **columns
    )

    csr_data = (columns["half_stars"], columns["items"], offsets.astype(np.int32))
    by_item = sparse.csr_array(csr_data, shape=(len(offsets) - 1, item_count)).tocsc()
    counts = np.diff(by_item.indptr).astype(np.int32)
    with np.errstate(invalid="ignore"):
        mean_stars = _sum_segments(by_item.data, by_item.indptr) / (2 * counts)
    save_arrays(
        directory,
        title_starts=by_item.indptr.astype(np.int64),
        title_raters=by_item.indices,
        title_half_stars=by_item.data,
        counts=counts,
        like_counts=_sum_segments(by_item.data >= 2 * LIKED_STARS, by_item.indptr),
        mean_stars=mean_stars.astype(np.float32),
    )


def _sum_segments(values: Ints | Mask, offsets: Ints) -> Ints:
    """Return the sum of `values` between each pair of consecutive `offsets`."""
    cumulative_sums = np.zeros(len(values) + 1, dtype=np.uint32)
    np.cumsum(values, dtype=np.uint32, out=cumulative_sums[1:])
    return np.diff(cumulative_sums[offsets]).astype(np.int32)
