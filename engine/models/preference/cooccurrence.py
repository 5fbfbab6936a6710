"""Item co-occurrence within a sliding window over each rater's rating sequence."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from docentbot.engine.catalog.rating_matrix import RatingMatrix
from docentbot.engine.domain.arrays import Floats, Ints
from docentbot.engine.models.array_ops import locate_row_entries
from docentbot.engine.models.linear_algebra import CsrMatrix

NEIGHBOR_COUNT = 64
WINDOW_SIZE = 10
# Each item's ratings are subsampled to about this many, which bounds the cost of popular items.
SAMPLES_PER_ITEM = 600
RATING_BATCH_SIZE = 400_000


def compute_window_neighbors(sequence: Ints, item_count: int) -> tuple[Ints, Floats]:
    """Return each item's top neighbors in `sequence` and their co-occurrence weights.

    A row with fewer than `NEIGHBOR_COUNT` neighbors is padded with weight 0.
    """
    rating_counts = np.bincount(sequence, minlength=item_count + 1)
    rating_counts[item_count] = 0
    sampling_rates = np.minimum(
        SAMPLES_PER_ITEM / np.maximum(rating_counts, 1), rating_counts > 0
    ).astype(np.float32)
    random_values = np.random.default_rng(0).random(len(sequence), np.float32)
    sample_indices = np.flatnonzero(random_values < sampling_rates[sequence])
    sample_indices = sample_indices[np.argsort(sequence[sample_indices], kind="stable")]
    indptr = np.searchsorted(sequence[sample_indices], np.arange(item_count + 1))

    window_offsets = np.delete(np.arange(-WINDOW_SIZE, WINDOW_SIZE + 1), WINDOW_SIZE)
    distance_weights = 1 / np.abs(window_offsets)
    damping = np.append((rating_counts[:item_count] + 10.0) ** -0.5, 0)
    neighbors = np.zeros((item_count, NEIGHBOR_COUNT), np.int32)
    weights = np.zeros((item_count, NEIGHBOR_COUNT), np.float32)
    for items in np.array_split(
        np.arange(item_count), 1 + len(sample_indices) // RATING_BATCH_SIZE
    ):
        bounds = indptr[items[0] : items[-1] + 2]
        context_items = sequence[sample_indices[bounds[0] : bounds[-1], None] + window_offsets]
        csr_arrays = (damping[context_items] * distance_weights).ravel(), context_items.ravel()
        block = sparse.csr_array(
            (*csr_arrays, (bounds - bounds[0]) * len(window_offsets)), (len(items), item_count + 1)
        )
        block = block.tocsc().tocsr()
        block.sum_duplicates()
        block.eliminate_zeros()
        rows = np.repeat(np.arange(len(items)), np.diff(block.indptr))
        order = np.argsort(rows - block.data / (block.data.max(initial=0) + 1))
        ranks = np.arange(len(rows)) - block.indptr[rows]
        is_top = ranks < NEIGHBOR_COUNT
        neighbors[items[rows[is_top]], ranks[is_top]] = block.indices[order[is_top]]
        weights[items[rows[is_top]], ranks[is_top]] = block.data[order[is_top]]
    weights *= (damping / np.maximum(sampling_rates, 1e-9))[:item_count, None]
    return neighbors, weights


def build_window_matrix(sequence: Ints, item_count: int, sample: slice) -> CsrMatrix:
    """Return a binary [windows, items] matrix of the windows of `sequence` selected by `sample`.

    A window holds `WINDOW_SIZE` consecutive ratings, and overlaps the next by half.
    """
    windows = sliding_window_view(sequence, WINDOW_SIZE)[:: WINDOW_SIZE // 2][sample]
    is_item = windows != item_count
    indptr = np.append(0, is_item.sum(axis=1).cumsum())
    csr_arrays = np.ones(indptr[-1], np.float32), windows[is_item], indptr
    return sparse.csr_array(csr_arrays, (len(windows), item_count))


def build_rating_sequence(rating_matrix: RatingMatrix, raters: Ints) -> Ints:
    """Return the items of all `raters` in rating order, with padding around each rater's.

    The padding value is the item count.
    """
    padding_value = len(rating_matrix.rating_counts)
    chunks = [np.full(WINDOW_SIZE, padding_value, np.int32)]
    for batch in np.array_split(raters, 1 + len(rating_matrix.items) // RATING_BATCH_SIZE):
        rows, offsets = locate_row_entries(rating_matrix.rater_offsets, batch)
        order = np.lexsort((rating_matrix.sequence[offsets], rating_matrix.times[offsets], rows))
        chunk = np.full(len(rows) + WINDOW_SIZE * len(batch), padding_value, np.int32)
        chunk[np.arange(len(rows)) + WINDOW_SIZE * rows] = rating_matrix.items[offsets[order]]
        chunks.append(chunk)
    return np.concatenate(chunks)
