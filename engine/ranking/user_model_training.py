"""Fits a `UserModel`. This module imports scikit-learn, so the server runs it in a worker."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from docentbot.engine.domain.arrays import Floats, Ints, select_top_k
from docentbot.engine.models.forecast import GenreForecast, forecast_genres, normalize_counts
from docentbot.engine.ranking.picks import Signal
from docentbot.engine.ranking.user_context import UserContext
from docentbot.engine.ranking.user_model import (
    FEATURE_SIGNALS,
    MIN_ACTIVE_USER_RATINGS,
    MIN_USER_MODEL_RATINGS,
    TREE_DEPTH,
    RandomForest,
    UserModel,
    compute_features,
    fill_missing_features,
)

FlatTree = tuple[list[int], list[float], list[float]]
"""The split features, thresholds and leaf values of a complete binary tree."""

FOLD_COUNT = 5
TREES_PER_FOLD = 10
MIN_LEAF_SAMPLES = 5
# The forest's weight is reduced by this many standard errors, so that noise earns none.
STANDARD_ERROR_MARGIN = 2.0
# The weight is also damped: it is halved at this rating count.
FOREST_DAMPING_COUNT = 100

RECENT_RATING_COUNT = 20
# The weight of each recent rating, relative to the next more recent one.
RECENCY_DECAY = 0.8
# The forecast's share from items that raters rate just before or after the recent ones.
NEIGHBOR_FORECAST_SHARE = 0.45


def fit_user_model(user: UserContext) -> UserModel:
    """Fit the genre forecast, then the forest and best signal if `user` has enough ratings."""
    answers, catalog = user.answers, user.models.catalog
    if not len(answers.rated):
        return UserModel()
    user_model = UserModel(forecast=forecast_user_genres(user), genres=catalog.genre_names)
    if len(answers.rated) < MIN_USER_MODEL_RATINGS:
        return user_model
    folds = np.random.default_rng(0).permutation(len(answers.rated)) % FOLD_COUNT
    feature_matrix = compute_held_out_features(user, folds)
    user_model = replace(
        user_model,
        forest=fit_forest(
            fill_missing_features(feature_matrix), answers.stars - feature_matrix[:, 0], folds
        ),
    )
    if len(answers.rated) < MIN_ACTIVE_USER_RATINGS:
        return user_model
    signal, correlation = find_best_signal(feature_matrix, answers.stars)
    return replace(user_model, best_signal=signal, correlation=correlation)


def compute_held_out_features(user: UserContext, folds: Ints) -> Floats:
    """Return each rated item's features, from models fitted without its fold in `folds`.

    Leave-one-out would leak the target: the lower the mean of the rest, the higher the rating.
    """
    profile = replace(user.profile, ignored_signals=frozenset())
    feature_matrix = np.empty((len(folds), len(FEATURE_SIGNALS)), dtype=np.float32)
    for fold in range(FOLD_COUNT):
        training_ratings = [user.ratings[row] for row in np.flatnonzero(folds != fold)]
        held_out_indices = user.answers.rated[folds == fold]
        feature_matrix[folds == fold] = compute_features(
            UserContext(user.models, training_ratings, profile), held_out_indices
        )
    return feature_matrix


def fit_forest(feature_matrix: Floats, residuals: Floats, folds: Ints) -> RandomForest | None:
    """Fit trees to the `residuals` of the predicted stars, cross-validated on `folds`.

    Return None if the out-of-fold predictions are not a significant improvement.
    """
    residuals = residuals - residuals.mean()
    trees, predictions, random_state = [], np.empty(len(residuals)), np.random.RandomState(0)
    for fold in range(FOLD_COUNT):
        is_training = folds != fold
        fold_trees = [
            fit_tree(feature_matrix[is_training], residuals[is_training], random_state)
            for _ in range(TREES_PER_FOLD)
        ]
        predictions[~is_training] = _create_forest(fold_trees, 1).predict(
            feature_matrix[~is_training]
        )
        trees += fold_trees
    prediction_norm = np.linalg.norm(predictions) + 1e-9
    weight = (
        predictions @ residuals / prediction_norm - STANDARD_ERROR_MARGIN * residuals.std()
    ) / prediction_norm
    if weight <= 0:
        return None
    return _create_forest(
        trees,
        min(float(weight), 1.0)
        * len(feature_matrix)
        / (len(feature_matrix) + FOREST_DAMPING_COUNT),
    )


def fit_tree(
    feature_matrix: Floats, residuals: Floats, random_state: np.random.RandomState
) -> FlatTree:
    """Fit one tree to a bootstrap sample of `feature_matrix` and `residuals`.

    `RandomForestRegressor` would spend most of its time on input validation.
    """
    sample_counts = np.bincount(
        random_state.randint(len(feature_matrix), size=len(feature_matrix)),
        minlength=len(feature_matrix),
    )
    model = DecisionTreeRegressor(
        max_depth=TREE_DEPTH,
        min_samples_leaf=MIN_LEAF_SAMPLES,
        max_features=0.5,
        random_state=random_state,
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return flatten_tree(
            model.fit(
                feature_matrix, residuals, sample_counts.astype(float), check_input=False
            ).tree_
        )


def _create_forest(trees: list[FlatTree], weight: float) -> RandomForest:
    """Return a forest of `trees` with the given `weight`."""
    split_features, thresholds, leaves = (list(column) for column in zip(*trees, strict=True))
    return RandomForest(split_features, thresholds, leaves, weight)


def flatten_tree(tree: Any) -> FlatTree:
    """Convert a scikit-learn `tree` to a complete one, repeating shallow leaves to full depth."""
    level_nodes, split_features, thresholds = [0], [], []
    for _ in range(TREE_DEPTH):
        split_features += [max(int(tree.feature[node]), 0) for node in level_nodes]
        thresholds += [float(tree.threshold[node]) for node in level_nodes]
        level_nodes = [
            node if child < 0 else child
            for node in level_nodes
            for child in (tree.children_left[node], tree.children_right[node])
        ]
    return split_features, thresholds, [float(tree.value[node, 0, 0]) for node in level_nodes]


def find_best_signal(feature_matrix: Floats, stars: Floats) -> tuple[Signal | None, float]:
    """Return the signal that correlates best with `stars`, and its Pearson correlation.

    Signals are compared by the correlation minus its standard error, which must be positive.
    """
    best_result: tuple[Signal | None, float] = (None, 0.0)
    max_lower_bound = 0.0
    for signal, column in zip(FEATURE_SIGNALS, feature_matrix.T, strict=True):
        has_value = ~np.isnan(column)
        if has_value.sum() < MIN_USER_MODEL_RATINGS or not (
            np.ptp(column[has_value]) and np.ptp(stars[has_value])
        ):
            continue
        correlation = float(np.corrcoef(column[has_value], stars[has_value])[0, 1])
        if (lower_bound := correlation - 1 / np.sqrt(has_value.sum())) > max_lower_bound:
            best_result, max_lower_bound = (signal, correlation), lower_bound
    return best_result


def forecast_user_genres(user: UserContext) -> GenreForecast:
    """Forecast the genre shares of `user` from their trend and their recent items' neighbors."""
    models, answers, genres = user.models, user.answers, user.models.catalog.genres
    times = np.array([rating.time for rating in user.ratings], dtype=float)
    trend = forecast_genres(genres[answers.rated], times, models.item_statistics.genre_shares)
    if not trend.forecasted or not len(models.rating_matrix):
        return trend
    recent_rows = select_top_k(times, RECENT_RATING_COUNT)
    weights = RECENCY_DECAY ** np.arange(len(recent_rows), dtype=np.float32)
    trained_count = models.catalog.trained_count
    recent_items = answers.rated[recent_rows]
    is_trained = recent_items < trained_count
    neighbor_scores = models.preference_model.base_scorers.cooccurrence.score_items(
        recent_items[is_trained], weights[is_trained]
    )
    neighbor_shares = normalize_counts(
        neighbor_scores * user.is_unseen[:trained_count] @ genres[:trained_count]
    )
    return replace(
        trend,
        forecast=normalize_counts(
            (1 - NEIGHBOR_FORECAST_SHARE) * trend.forecast
            + NEIGHBOR_FORECAST_SHARE * neighbor_shares
        ),
    )
