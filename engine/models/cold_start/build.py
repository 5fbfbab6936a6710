"""The build stage that predicts the cold items' parameters. It retrains nothing, so it is fast."""

import numpy as np

from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.arrays import Floats, Ints, load_arrays, save_arrays, select_top_k
from docentbot.engine.models.answers import Answers
from docentbot.engine.models.cold_start.model import ARRAY_DIRECTORY, MIN_ROOT_SCORE, to_root_scores
from docentbot.engine.models.cold_start.regression import FactRegression
from docentbot.engine.models.preference import PreferenceModel
from docentbot.engine.models.rating import model as rating
from docentbot.engine.models.rating.features import encode_first_creators

SIMULATED_USER_COUNT = 300
FACTOR_COUNT = 64
PROJECTION_ITEM_COUNT = 3_000
# Predictions are rescaled so that this many top scores are as high as those of rated items.
CALIBRATION_RANK = 20
# The ratings cover the release years up to this quantile.
COVERAGE_QUANTILE = 0.995
# Release years are reweighted only if cold items have this share of all votes.
MIN_COLD_VOTE_SHARE = 0.05
ERA_SMOOTHING, MAX_ERA_WEIGHT = 0.003, 10.0
_RATING_ARRAYS = ("item_means", "item_factors", "implicit_embeddings", "kernel_embeddings")


def build_cold_start_model(shelf: Shelf) -> None:
    """Write the preference and rating parameters of the cold items of `shelf`, if it has any."""
    catalog, trained_count = shelf.catalog, shelf.catalog.trained_count
    if trained_count == len(catalog):
        return
    preference_model, last_year = PreferenceModel(shelf.trained), _find_last_year(shelf)
    root_scores = _simulate_root_scores(shelf.trained, preference_model)
    means = root_scores.mean(axis=0)
    projection_items = select_top_k(means, PROJECTION_ITEM_COUNT)
    user_factors, projection = _fit_projection((root_scores - means)[:, projection_items])
    parameters = np.column_stack(
        [means, (root_scores - means).T @ user_factors / len(user_factors)]
    )

    rating_arrays = load_arrays(shelf.directory / rating.ARRAY_DIRECTORY)
    blocks = [parameters, preference_model.like_embeddings]
    blocks += [rating_arrays[name].reshape(trained_count, -1) for name in _RATING_ARRAYS]
    regression = FactRegression(shelf, last_year)
    predictions, neighbors = regression.predict_cold(np.hstack(blocks, dtype=np.float32))
    cold_parameters, like_embeddings, *cold_rating_arrays = np.hsplit(
        predictions, np.cumsum([block.shape[1] for block in blocks[:-1]])
    )

    # Regression shrinks toward the mean, which alone would keep cold items off every list.
    users = np.column_stack([np.ones(len(user_factors)), user_factors])
    center = means[regression.examples].mean()
    scale = (_average_top(root_scores[:, regression.examples]) - center) / (
        _average_top(users @ regression.predict_left_out(parameters).T) - center
    )
    cold_parameters *= scale
    cold_parameters[:, 0] += (1 - scale) * center
    mean_scores = np.hstack([root_scores, users @ cold_parameters.T]).clip(MIN_ROOT_SCORE) ** 3
    parameters = np.vstack([parameters, cold_parameters], dtype=np.float32)
    save_arrays(
        shelf.directory / ARRAY_DIRECTORY,
        means=np.ascontiguousarray(parameters[:, 0]),
        loadings=np.ascontiguousarray(parameters[:, 1:]),
        projection_items=projection_items,
        projection=projection,
        like_embeddings=np.vstack([preference_model.like_embeddings, like_embeddings]),
        era_weights=_compute_era_weights(shelf, mean_scores.mean(axis=0)),
        is_recent=(catalog.years > last_year) & (np.arange(len(catalog)) >= trained_count),
    )
    _save_rating_arrays(
        shelf, dict(zip(_RATING_ARRAYS, cold_rating_arrays, strict=True)), neighbors
    )


def _find_last_year(shelf: Shelf) -> int:
    """Return the last release year that the ratings of `shelf` cover well."""
    weights = shelf.rating_matrix.rating_counts
    return int(
        np.quantile(shelf.catalog.years, COVERAGE_QUANTILE, weights=weights, method="inverted_cdf")
    )


def _simulate_root_scores(shelf: Shelf, model: PreferenceModel) -> Floats:
    """Return [users, items] root scores that `model` gives to sampled histories of `shelf`."""
    rng, rating_counts = np.random.default_rng(0), np.diff(shelf.rating_matrix.rater_offsets)
    weights = np.minimum(rating_counts, 20)
    scores = []
    for rater in rng.choice(len(weights), SIMULATED_USER_COUNT, p=weights / weights.sum()):
        items, stars = shelf.rating_matrix.get_rater_ratings(int(rater))
        rows = rng.permutation(len(items))[: round(len(items) ** rng.uniform(0.4, 1))]
        scores.append(model.fit(Answers(items[rows], stars[rows])).scores)
    return to_root_scores(np.array(scores))


def _fit_projection(centered_scores: Floats) -> tuple[Floats, Floats]:
    """Return the whitened principal components of `centered_scores`, and their projection."""
    eigenvalues, eigenvectors = np.linalg.eigh(centered_scores @ centered_scores.T)
    eigenvalues = eigenvalues[-FACTOR_COUNT:].clip(1e-4 * eigenvalues[-1] + 1e-9)
    user_factors = eigenvectors[:, -FACTOR_COUNT:] * len(centered_scores) ** 0.5
    return user_factors, centered_scores.T @ user_factors / eigenvalues


def _average_top(scores: Floats) -> float:
    """Return the mean of the `CALIBRATION_RANK` highest values in each row of `scores`."""
    return float(np.partition(scores, -CALIBRATION_RANK)[:, -CALIBRATION_RANK:].mean())


def _compute_era_weights(shelf: Shelf, mean_scores: Floats) -> Floats:
    """Return item weights that give each release year of `shelf` its share of the votes.

    A data set's raters mostly rated the releases of their own time, which inflates `mean_scores`.
    """
    catalog = shelf.catalog
    if catalog.votes[catalog.trained_count :].sum() <= MIN_COLD_VOTE_SHARE * catalog.votes.sum():
        return np.ones(len(catalog), np.float32)
    _, year_codes = np.unique(catalog.years, return_inverse=True)
    vote_shares, score_shares = (
        np.bincount(year_codes, values) / values.sum() + ERA_SMOOTHING
        for values in (catalog.votes, mean_scores)
    )
    weights = (vote_shares / score_shares).clip(1 / MAX_ERA_WEIGHT, MAX_ERA_WEIGHT)
    return weights[year_codes].astype(np.float32)


def _save_rating_arrays(shelf: Shelf, cold_arrays: dict[str, Floats], neighbors: Ints) -> None:
    """Write the rating predictor's item arrays for all of `shelf`, by appending `cold_arrays`.

    A cold item follows its entry in `neighbors` in the kernel's block order.
    """
    arrays = load_arrays(shelf.directory / rating.ARRAY_DIRECTORY)
    embeddings = cold_arrays["kernel_embeddings"]
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True).clip(1)
    tree_ranks = np.concatenate([arrays["tree_ranks"], arrays["tree_ranks"][neighbors]])
    appended_arrays = cold_arrays | {
        "item_means": cold_arrays["item_means"].ravel(),
        "noise_variances": np.full(len(neighbors), arrays["noise_variances"].max()),
    }
    save_arrays(
        shelf.directory / rating.EXTENDED_ARRAY_DIRECTORY,
        tree_ranks=tree_ranks.argsort(kind="stable").argsort().astype(np.int32),
        creators=encode_first_creators(shelf),
        **{
            name: np.concatenate([arrays[name], values]) for name, values in appended_arrays.items()
        },
    )
