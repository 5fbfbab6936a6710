"""The contract of both recommendation methods, for any number of raters."""

import math

import pytest

from docentbot.engine import Curator, Rating
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.profile import Profile
from docentbot.engine.ingest.build import build_shelf
from tests.models.clustered_shelf import make_ratings, rank_item_ids, simulate_interview

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

HISTORIES = {
    "nothing": [],
    "only unseen": make_ratings(None, "Horror", range(70)),
    "only dislikes": make_ratings(0.5, "Comedy", range(3)),
    "long": make_ratings(4, "Comedy", range(70)) + make_ratings(2, "Horror", range(70)),
}


@pytest.fixture(params=[0, 1, 6, 240], ids="{} raters".format)
def curator(request, build_clustered_curator):
    """Return a curator for the clustered shelf, parametrized by rater count."""
    return build_clustered_curator(request.param)


@pytest.fixture(params=["docent", "movietweeters"])
def profile(request):
    """Return a profile, parametrized by recommendation method."""
    return Profile(method=request.param)


@pytest.mark.parametrize("answers", HISTORIES.values(), ids=HISTORIES)
def test_any_history_yields_a_question_picks_and_predictions(curator, profile, answers):
    assert curator.next_question(answers, profile=profile).id not in {
        answer.item_id for answer in answers
    }
    picks = curator.picks(answers, variety=0, profile=profile)
    assert (
        len(
            {pick.item.id for pick in picks}
            - {answer.item_id for answer in answers if answer.stars}
        )
        == 7
    )
    assert all(math.isfinite(pick.score) for pick in picks)
    predictions = curator.predict(answers, curator.catalog.ids, profile=profile)
    assert all(0.5 <= stars <= 5 for stars in predictions)


def test_answers_for_unknown_items_are_ignored(curator, profile):
    known_answers = make_ratings(5, "Horror", [0, 1])
    mixed_answers = [Rating("gone", 5), *known_answers, Rating("lost", None)]
    for method in curator.next_question, curator.picks:
        assert method(mixed_answers, profile=profile) == method(known_answers, profile=profile)
    assert curator.predict(mixed_answers, ["Comedy0"]) == curator.predict(
        known_answers, ["Comedy0"]
    )


def test_predict_accepts_empty_ids_and_rejects_unknown_ids(curator):
    assert curator.predict([], []) == []
    with pytest.raises(DocentError, match="no title with the id 'gone'"):
        curator.predict([], ["gone"])


def test_single_item_shelf_yields_one_question_and_one_pick(tmp_path):
    curator = Curator(
        build_shelf(tmp_path / "1", "one", "title", [Dataset([ItemRecord("a", "Alone")])])
    )
    assert simulate_interview(curator, lambda item: None, 5) == [Rating("a", None)]
    assert rank_item_ids(curator, []) == ["a"]
    assert rank_item_ids(curator, [Rating("a", 5)]) == []
