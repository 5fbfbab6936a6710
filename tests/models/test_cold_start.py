"""Titles without ratings are ranked, count as evidence, and are added without retraining."""

import numpy as np
import pytest

from docentbot.engine import Curator, Rating
from docentbot.engine.ingest.shelf_manager import ShelfManager
from docentbot.engine.models.answers import Answers
from docentbot.engine.models.preference import PreferenceModel

PARASITE, DUNE, BARBIE = "tt6751668", "tt1160419", "tt1517268"
OLDBOY, TRAIN_TO_BUSAN = "tt0364569", "tt5700672"
CLASSICS = ["tt0034583", "tt0047396", "tt0045152"]


def get_picked_items(curator, item_ids):
    """Return the default picks for a user who gave five stars to each of `item_ids`."""
    return [pick.item for pick in curator.picks([Rating(item_id, 5) for item_id in item_ids])]


def test_picks_follow_the_period_of_the_favorites(film_curator):
    assert (
        sum(item.year >= 2017 for item in get_picked_items(film_curator, [PARASITE, DUNE, BARBIE]))
        >= 4
    )
    assert all(item.year < 2000 for item in get_picked_items(film_curator, CLASSICS))


@pytest.mark.parametrize(
    ("item_ids", "expected_counts"),
    [([PARASITE, OLDBOY, TRAIN_TO_BUSAN], range(4, 8)), ([PARASITE, DUNE, BARBIE], range(2))],
)
def test_language_counts_only_when_it_recurs(film_curator, item_ids, expected_counts):
    items = get_picked_items(film_curator, item_ids)
    assert sum(item.languages[:1] == ("Korean",) for item in items) in expected_counts


def test_cold_rating_moves_similar_titles_in_its_direction(film_curator):
    model, catalog = PreferenceModel(film_curator.shelf), film_curator.catalog
    coco, inside_out = catalog.get_indices(["tt2380307", "tt2096673"])
    assert inside_out < catalog.trained_count <= coco
    loved, hated = (model.fit(Answers(np.array([coco]), np.array([stars]))) for stars in (5.0, 1.0))
    assert loved.scores[inside_out] > 2 * hated.scores[inside_out]
    assert loved.scores.sum() == pytest.approx(1, abs=1e-4)
    targets = np.array([inside_out])
    assert (
        loved.compute_contributions(targets)[0, 0] > 0 > hated.compute_contributions(targets)[0, 0]
    )


def test_interview_asks_about_recent_titles(film_curator):
    answers, years = [], []
    for _ in range(12):
        item = film_curator.next_question(answers)
        answers.append(Rating(item.id, None))
        years.append(item.year)
    assert sum(year >= 2016 for year in years) == 3


def test_adding_unrated_titles_retrains_nothing(home, film_curator, tmp_path, capsys):
    path = tmp_path / "items.csv"
    path.write_text(
        "id,title,year,genres,creators,languages,votes,average_rating\n"
        "N1,The Night Ferry,2026,Thriller|Drama,Bong Joon Ho,Korean,400000,4.1\n"
    )
    curator = Curator(ShelfManager(home).add_source("csv", path, "films"))
    assert "Learning" not in capsys.readouterr().err
    assert "N1" in [
        item.id for item in get_picked_items(curator, [PARASITE, OLDBOY, TRAIN_TO_BUSAN])
    ]
    answers = [Rating(item_id, 5) for item_id in CLASSICS[:2]]
    assert curator.predict(answers, CLASSICS[2:]) == film_curator.predict(answers, CLASSICS[2:])
