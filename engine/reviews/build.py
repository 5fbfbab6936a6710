"""Build the `ReviewIndex` from review digests, tags, summaries and labels."""

import numpy as np

from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.arrays import save_arrays
from docentbot.engine.domain.facets import ELEMENT_BY_FACET, ELEMENTS, FACETS
from docentbot.engine.reviews.digest import ReviewStatistics, load_statistics
from docentbot.engine.reviews.facet_scoring import compute_facet_scores
from docentbot.engine.reviews.index import ARRAY_DIRECTORY, QUOTATIONS_FILE
from docentbot.engine.reviews.quotations.selection import select_quotations

_FACET_ELEMENT_MATRIX = np.array(
    [[ELEMENT_BY_FACET[facet] == name for name in ELEMENTS] for facet in FACETS]
)


def build_review_index(shelf: Shelf) -> None:
    """Write the facet, element and sentiment arrays and the quotations of `shelf`."""
    statistics = merge_review_statistics(shelf)
    facets = compute_facet_scores(shelf, statistics)
    # The facet scores count as one pseudo-review, so that an item without reviews has a profile.
    mentions = statistics.mentions + facets @ _FACET_ELEMENT_MATRIX
    review_counts = statistics.reviews + 1
    mean_elements = (
        mentions.sum(axis=0) / review_counts.sum() if mentions.any() else np.ones(len(ELEMENTS))
    )
    sentiment = statistics.sentiment / np.where(statistics.scored > 0, statistics.scored, np.nan)
    save_arrays(
        shelf.directory / ARRAY_DIRECTORY,
        facets=facets.astype(np.float32),
        elements=(mentions / review_counts[:, None]).astype(np.float32),
        mean_elements=mean_elements.astype(np.float32),
        sentiment=sentiment.astype(np.float32),
        critic_counts=statistics.critics.astype(np.int32),
    )
    select_quotations(shelf, shelf.directory / ARRAY_DIRECTORY / QUOTATIONS_FILE)


def merge_review_statistics(shelf: Shelf) -> ReviewStatistics:
    """Return the statistics of all review digests of `shelf`, summed by catalog index."""
    totals = ReviewStatistics.create_zeros(len(shelf.catalog))
    for directory, index_by_id in shelf.read_review_digests():
        item_ids, statistics = load_statistics(directory)
        rows = [row for row, item_id in enumerate(item_ids) if item_id in index_by_id]
        indices = np.array([index_by_id[item_ids[row]] for row in rows], dtype=np.intp)
        for total, sums in zip(totals, statistics, strict=True):
            np.add.at(total, indices, sums[rows])
    return totals
