"""The content model: item similarity, affinity and rating prediction."""

import numpy as np
import pytest

from docentbot.engine.models.answers import Answers
from docentbot.engine.models.content import ContentModel


@pytest.fixture
def content_model(synthetic_curator):
    """Return the content model of the synthetic shelf."""
    return ContentModel(synthetic_curator.shelf)


@pytest.fixture
def lookup_indices(synthetic_curator):
    """Return a function that maps item ids to catalog indices."""
    return lambda *ids: synthetic_curator.catalog.get_indices(ids)


def test_similarity_increases_with_shared_features(content_model, lookup_indices):
    same_item, same_author, same_genre, unrelated = content_model.compute_similarity(
        lookup_indices("horror0"), lookup_indices("horror0", "horror10", "horror13", "comedy33")
    )[0]
    assert same_item == 1 > same_author > same_genre > unrelated >= 0


def test_similarity_is_symmetric_and_independent_of_batch(synthetic_curator, content_model):
    all_indices = np.arange(len(synthetic_curator.catalog))
    similarity_matrix = content_model.compute_similarity(all_indices, all_indices)
    assert similarity_matrix == pytest.approx(similarity_matrix.T, abs=1e-6)
    for row, column in np.random.default_rng(0).choice(all_indices, (20, 2, 1)):
        assert content_model.compute_similarity(row, column)[0] == pytest.approx(
            similarity_matrix[row, column], abs=1e-6
        )


def test_dislike_lowers_affinity_of_similar_items(content_model, lookup_indices):
    affinity = content_model.score_by_items(
        lookup_indices("horror0", "comedy0"), np.array([1.0, -1.0])
    )
    horror, crime, comedy = affinity[lookup_indices("horror5", "crime5", "comedy5")]
    assert horror > crime > comedy


def test_term_affinity_matches_tagged_items_and_ignores_unknown_terms(
    content_model, lookup_indices
):
    matched_indices = np.flatnonzero(content_model.score_by_terms({"pirates": 1.0}))
    assert set(matched_indices) == set(lookup_indices("new0", "new1", "new2"))
    assert not content_model.score_by_terms({"opera": 1.0}).any()


def test_predicted_rating_uses_similar_items_and_excludes_the_target(content_model, lookup_indices):
    rated_indices = lookup_indices("horror0", "horror1", "comedy0")
    high_answers, low_answers = (
        Answers(rated_indices, np.array([stars, 5.0, 1.0])) for stars in (5.0, 1.0)
    )
    horror, comedy = content_model.predict_ratings(
        high_answers, lookup_indices("horror5", "comedy5")
    )
    assert horror > 4 > 3 > comedy
    assert content_model.predict_ratings(high_answers, rated_indices[:1]) == pytest.approx(
        content_model.predict_ratings(low_answers, rated_indices[:1])
    )


def test_shared_terms_are_sorted_rarest_first(content_model, lookup_indices):
    assert content_model.find_shared_terms(*lookup_indices("horror0", "horror7"))[0] == "motif0"
    assert content_model.find_shared_terms(*lookup_indices("horror0", "comedy1")) == ()
