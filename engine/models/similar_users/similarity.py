"""The similarity of two users' ratings, from 0 to 1."""

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints

# The rating that is neither a like nor a dislike, for a user of unknown bias.
INDIFFERENT_STARS = 3.25
# A shared dislike is weak evidence: users agree on bad items far more than on good ones.
SHARED_DISLIKE_WEIGHT = 0.25
# The sum of squared normalized ratings at which the agreement is shrunk by half.
OVERLAP_SHRINKAGE = 3.0


def normalize_ratings(
    stars: Floats, user_means: Floats | np.floating | float, rating_counts: Ints | int
) -> Floats:
    """Return `stars` on a scale from -1 to 1, less each user's bias.

    The bias is estimated from `user_means` and shrunk toward zero for low `rating_counts`.
    """
    user_bias = (user_means - INDIFFERENT_STARS - 0.4) * rating_counts / (rating_counts + 15)
    return np.clip((stars - INDIFFERENT_STARS - user_bias) / 1.5, -1, 1)


def normalize_user_ratings(stars: Floats) -> Floats:
    """Return `normalize_ratings` of `stars`, which are all the ratings of one user."""
    return normalize_ratings(stars, stars.sum() / max(len(stars), 1), len(stars))


def compute_similarities(
    pair_indices: Ints, ratings_a: Floats, ratings_b: Floats, cosines: Floats
) -> Floats:
    """Return a similarity from 0 to 1 for each pair of users.

    `ratings_a` and `ratings_b` are the normalized ratings of co-rated items, and `pair_indices`
    gives the pair of each. `cosines` compares each pair's embeddings, and dominates the result
    when there are few co-rated items.
    """
    products = (
        ratings_a
        * ratings_b
        * np.where((ratings_a < 0) & (ratings_b < 0), SHARED_DISLIKE_WEIGHT, 1)
    )
    support = np.bincount(pair_indices, (ratings_a**2 + ratings_b**2) / 2, len(cosines))
    agreement = np.bincount(pair_indices, products, len(cosines)) / (support + OVERLAP_SHRINKAGE)
    similarities: Floats = 1 / (1 + np.exp(0.8 - 2.2 * agreement - 2.2 * cosines))
    return similarities
