"""The search for similar raters, and match scores."""

import pytest

from docentbot.engine.models.similar_users import make_pseudonym
from tests.synthetic_shelf import CLUSTERS, make_fan_ratings, make_ratings


@pytest.mark.parametrize("cluster", CLUSTERS)
def test_best_matches_belong_to_the_users_cluster(synthetic_curator, cluster):
    answers = make_fan_ratings(cluster)
    rated_indices = set(
        synthetic_curator.catalog.get_indices([answer.item_id for answer in answers])
    )
    matches = synthetic_curator.find_similar_raters(answers, 5)
    assert [match.genres[0] for match in matches] == [CLUSTERS[cluster][0]] * 5
    assert sorted(matches, key=lambda match: -match.similarity) == matches
    for match in matches:
        assert set(match.shared_likes) <= rated_indices
        assert len(match.unseen_likes) and rated_indices.isdisjoint(match.unseen_likes)
        assert synthetic_curator.match_rater(answers, match.id).similarity == pytest.approx(
            match.similarity, abs=1e-3
        )


def test_threshold_removes_lower_scoring_matches(synthetic_curator):
    scores = [
        match.similarity
        for match in synthetic_curator.find_similar_raters(make_fan_ratings("crime"), 10)
    ]
    filtered_matches = synthetic_curator.find_similar_raters(
        make_fan_ratings("crime"), 10, threshold=(scores[2] + scores[3]) / 2
    )
    assert [match.similarity for match in filtered_matches] == scores[:3]


def test_user_without_ratings_has_no_matches(synthetic_curator):
    assert synthetic_curator.find_similar_raters([], 3) == []


def test_match_score_increases_with_overlap(synthetic_curator):
    one_rating, eight_ratings = make_fan_ratings("crime", 1), make_fan_ratings("crime", 8)
    opposite_ratings = make_ratings(1, *(answer.item_id for answer in eight_ratings))
    assert (
        synthetic_curator.compute_user_similarity(eight_ratings, eight_ratings)
        > synthetic_curator.compute_user_similarity(one_rating, one_rating)
        > 0.5
    )
    assert synthetic_curator.compute_user_similarity(eight_ratings, opposite_ratings) < 0.2
    assert synthetic_curator.compute_user_similarity(one_rating, eight_ratings) == pytest.approx(
        synthetic_curator.compute_user_similarity(eight_ratings, one_rating)
    )


def test_pseudonyms_rarely_collide():
    assert len({make_pseudonym(f"{number:016x}") for number in range(200)}) >= 195
