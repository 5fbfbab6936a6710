"""Select the raters that users can follow, and embed them for nearest-neighbor search."""

import numpy as np
from scipy import sparse

from docentbot.engine.catalog.rating_matrix import RatingMatrix
from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.arrays import Floats, Ints, save_arrays, select_top_k
from docentbot.engine.domain.items import LIKED_STARS
from docentbot.engine.models.array_ops import locate_row_entries, normalize_rows
from docentbot.engine.models.content import ContentModel
from docentbot.engine.models.rating import RatingPredictor
from docentbot.engine.models.similar_users.similarity import normalize_ratings

MIN_LIKE_COUNT = 20
# If fewer raters than this reach MIN_LIKE_COUNT, that threshold is lowered until they do.
MIN_CANDIDATES = 100
MAX_CANDIDATES = 10_000
RATER_BATCH_SIZE = 5_000
CONTENT_WEIGHT = 0.5
CONTENT_DIMENSIONS = 16


def build_rater_index(shelf: Shelf) -> None:
    """Write the candidate raters of `shelf`, with their embeddings and ratings."""
    rating_matrix = shelf.rating_matrix
    candidates, min_likes = _select_candidates(rating_matrix)
    item_embeddings = _build_item_embeddings(shelf)
    means = np.empty(len(candidates), np.float32)
    rater_embeddings = np.empty((len(candidates), item_embeddings.shape[1]), np.float32)
    for start in range(0, len(candidates), RATER_BATCH_SIZE):
        batch = slice(start, start + RATER_BATCH_SIZE)
        rows, offsets = locate_row_entries(rating_matrix.rater_offsets, candidates[batch])
        stars, counts = rating_matrix.half_stars[offsets] / 2, np.bincount(rows)
        means[batch] = np.bincount(rows, stars) / counts
        weights = normalize_ratings(stars, means[batch][rows], counts[rows])
        matrix = sparse.coo_array(
            (weights, (rows, rating_matrix.items[offsets])),
            shape=(len(counts), len(item_embeddings)),
        )
        rater_embeddings[batch] = normalize_rows(matrix @ item_embeddings)
    # The candidates' ratings are copied contiguously, so that a search never pages in the rest.
    rows, offsets = locate_row_entries(rating_matrix.rater_offsets, candidates)
    save_arrays(
        shelf.directory / "raters",
        candidates=candidates,
        starts=np.searchsorted(rows, np.arange(len(candidates) + 1)),
        items=rating_matrix.items[offsets],
        half_stars=rating_matrix.half_stars[offsets],
        means=means,
        rater_embeddings=rater_embeddings,
        item_embeddings=item_embeddings.astype(np.float16),
        genre_shares=np.average(shelf.catalog.genres, axis=0, weights=_get_item_weights(shelf)),
        min_likes=np.array([min_likes]),
    )


def _select_candidates(rating_matrix: RatingMatrix) -> tuple[Ints, int]:
    """Return the followable raters of `rating_matrix`, and the like count required of them."""
    like_offsets = np.flatnonzero(rating_matrix.half_stars >= 2 * LIKED_STARS)
    like_counts = np.diff(np.searchsorted(like_offsets, rating_matrix.rater_offsets))
    if "tweeter" in rating_matrix.kind_names:
        tweeter_like_counts = like_counts * (
            rating_matrix.rater_kinds == rating_matrix.kind_names.index("tweeter")
        )
        like_counts = tweeter_like_counts if tweeter_like_counts.any() else like_counts
    top_like_counts = like_counts[select_top_k(like_counts.astype(float), MIN_CANDIDATES)]
    min_likes = int(np.clip(top_like_counts[-1], 2, MIN_LIKE_COUNT)) if len(top_like_counts) else 2
    candidates = np.flatnonzero(like_counts >= min_likes)
    if len(candidates) > MAX_CANDIDATES:
        candidates = np.sort(
            np.random.default_rng(0).choice(candidates, MAX_CANDIDATES, replace=False)
        )
    return candidates, min_likes


def _build_item_embeddings(shelf: Shelf) -> Floats:
    """Return collaborative and content embeddings of the items of `shelf`, concatenated.

    They are centered, so that a rater who likes every item has an embedding near zero.
    """
    collaborative_embeddings = normalize_rows(RatingPredictor(shelf).implicit_embeddings)
    topics = normalize_rows(ContentModel(shelf).topics[:, :CONTENT_DIMENSIONS])
    item_embeddings = np.column_stack([collaborative_embeddings, CONTENT_WEIGHT * topics])
    item_embeddings -= np.average(item_embeddings, axis=0, weights=_get_item_weights(shelf))
    return item_embeddings.astype(np.float32)


def _get_item_weights(shelf: Shelf) -> Floats:
    """Return the like count of each item of `shelf`, smoothed to be positive."""
    return shelf.rating_matrix.like_counts + 0.01
