"""Rating prediction."""

import numpy as np
import pytest

from docentbot.engine import Rating
from docentbot.engine.models.rating import model
from tests.models.clustered_shelf import DISLIKED_ID, LIKED_ID, make_ratings


def test_unanimously_rated_items_get_extreme_predictions(clustered_curator):
    disliked_stars, liked_stars = clustered_curator.predict(
        make_ratings(4, "Horror", range(5, 15)), [DISLIKED_ID, LIKED_ID]
    )
    assert disliked_stars < 1.8
    assert liked_stars > 4.5


def test_prediction_without_answers_approximates_the_item_mean(film_curator):
    rating_matrix = film_curator.shelf.rating_matrix
    popular_indices = np.argsort(rating_matrix.rating_counts)[-50:]
    predictions = film_curator.predict(
        [], [film_curator.catalog.ids[item_index] for item_index in popular_indices]
    )
    assert np.abs(predictions - rating_matrix.mean_stars[popular_indices]).mean() < 0.15


def test_prediction_is_higher_for_the_users_cluster(clustered_curator):
    answers = make_ratings(4.5, "Comedy", range(8)) + make_ratings(2, "Western", [6, 7])
    comedy, western = clustered_curator.predict(answers, ["Comedy10", "Western10"])
    assert comedy > western + 1


def test_negative_user_bias_lowers_predictions(clustered_curator):
    low_prediction, high_prediction = (
        clustered_curator.predict(make_ratings(stars, "Comedy", range(10)), ["Comedy20"])[0]
        for stars in (2, 5)
    )
    assert low_prediction < high_prediction - 1.5


@pytest.mark.parametrize("count", [1, 40, 301, 1_003, 7_001])
def test_predictions_are_invariant_to_answer_order_and_solver_tolerance(
    film_curator, monkeypatch, count
):
    rng, ids = np.random.default_rng(count), film_curator.catalog.ids
    answers = [Rating(item_id, rng.integers(1, 11) / 2) for item_id in rng.permutation(ids)[:count]]
    approximate_predictions = film_curator.predict(answers, ids[::50])
    monkeypatch.setattr(model, "TOLERANCE", 1e-6)
    assert approximate_predictions == pytest.approx(
        film_curator.predict(answers[::-1], ids[::50]), abs=0.05
    )


def test_neighborhood_approximation_is_close_to_the_exact_solution(film_curator, monkeypatch):
    rating_matrix, ids = film_curator.shelf.rating_matrix, film_curator.catalog.ids
    item_indices, stars = rating_matrix.get_rater_ratings(
        np.argsort(np.diff(rating_matrix.rater_offsets))[-20]
    )
    answers = [
        Rating(ids[item_index], float(item_stars))
        for item_index, item_stars in zip(item_indices, stars, strict=True)
    ]
    assert len(answers) > model.MAX_EXACT_RATINGS
    approximate_predictions = film_curator.predict(answers, ids[::20])
    monkeypatch.setattr(model, "MAX_EXACT_RATINGS", 10_000)
    assert (
        np.abs(
            np.subtract(approximate_predictions, film_curator.predict(answers, ids[::20]))
        ).mean()
        < 0.15
    )
