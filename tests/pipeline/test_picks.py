"""Recommendations for one user, through the `Curator` API."""

import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docentbot.engine import Curator, Rating
from docentbot.engine.curator import BOLDER_VARIETY, SAFER_VARIETY
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.item_filter import ItemFilter
from docentbot.engine.domain.profile import Profile
from docentbot.engine.ingest.build import build_shelf
from tests.synthetic_shelf import (
    CLUSTERS,
    DISLIKED_ITEM_ID,
    generate_records,
    get_item_ids,
    get_reason_kinds,
    make_fan_ratings,
    make_ratings,
)

ALL_IDS = [record.id for record in generate_records()]
id_sets = st.frozensets(st.sampled_from([*ALL_IDS, "unknown"]), max_size=5)
answer_lists = st.lists(
    st.builds(Rating, st.sampled_from([*ALL_IDS, "unknown"]), st.sampled_from([None, 0.5, 3, 5])),
    max_size=45,
)


@pytest.mark.parametrize("fixture_name", ["synthetic_curator", "unrated_curator"])
@pytest.mark.parametrize("variety", [0, None])
@pytest.mark.parametrize("cluster", CLUSTERS)
def test_single_genre_user_gets_mostly_that_genre(request, fixture_name, variety, cluster):
    picks = request.getfixturevalue(fixture_name).picks(make_fan_ratings(cluster), variety=variety)
    assert len(picks) == 7
    assert sum(CLUSTERS[cluster][0] in pick.item.genres for pick in picks) >= 5


@settings(max_examples=40)
@given(answer_lists, id_sets, id_sets, id_sets, st.sampled_from([0, None, 1]), st.booleans())
def test_picks_are_complete_distinct_and_unseen(
    synthetic_curator, answers, exclude, seen, muted, variety, use_baseline
):
    method = "movietweeters" if use_baseline else "docent"
    profile = Profile(seen=seen, muted=muted, marked=exclude, method=method)
    picks = synthetic_curator.picks(answers, 10, exclude, variety, profile=profile)
    latest_stars = {answer.item_id: answer.stars for answer in answers}
    rated_ids = {item_id for item_id, stars in latest_stars.items() if stars}
    assert len(set(get_item_ids(picks))) == 10
    assert not set(get_item_ids(picks)) & (rated_ids | exclude | seen)
    assert all(pick.reasons for pick in picks)
    predictions = synthetic_curator.predict(answers, get_item_ids(picks), profile=profile)
    assert [pick.stars for pick in picks] == pytest.approx(predictions, abs=1e-4)


def test_concurrent_threads_return_identical_picks(synthetic_curator):
    curator = Curator(synthetic_curator.shelf)
    histories = [make_fan_ratings(cluster) for cluster in CLUSTERS] * 2
    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(curator.picks, histories)) == list(
            map(synthetic_curator.picks, histories)
        )


def test_exclude_preserves_the_order_of_remaining_picks(synthetic_curator):
    ranking = get_item_ids(synthetic_curator.picks(make_fan_ratings("crime"), 10, variety=0))
    assert (
        get_item_ids(synthetic_curator.picks(make_fan_ratings("crime"), 7, ranking[:3], variety=0))
        == ranking[3:]
    )


def test_item_marked_unseen_remains_eligible(synthetic_curator):
    other_ids = set(ALL_IDS) - {"crime9"}
    assert get_item_ids(synthetic_curator.picks([Rating("crime9", None)], exclude=other_ids)) == [
        "crime9"
    ]


def test_latest_answer_for_an_item_takes_precedence(synthetic_curator):
    answers = [*make_ratings(1, "crime0"), *make_ratings(5, "crime0", "unknown")]
    assert synthetic_curator.picks(answers) == synthetic_curator.picks(make_ratings(5, "crime0"))


def test_higher_variety_increases_diversity(synthetic_curator):
    answers = make_fan_ratings("horror") + make_fan_ratings("comedy", 1)
    low_variety_picks, high_variety_picks = (
        synthetic_curator.picks(answers, variety=variety)
        for variety in (SAFER_VARIETY, BOLDER_VARIETY)
    )
    assert synthetic_curator.compute_diversity(
        get_item_ids(high_variety_picks)
    ) > synthetic_curator.compute_diversity(get_item_ids(low_variety_picks))


def test_picks_per_author_are_capped_unless_requested(unrated_curator):
    def count_max_picks_per_author(**options):
        picks = unrated_curator.picks(make_ratings(5, "horror0"), variety=SAFER_VARIETY, **options)
        return max(Counter(pick.item.creators for pick in picks).values())

    assert count_max_picks_per_author() == 2
    assert count_max_picks_per_author(item_filter=ItemFilter(like=("horror0",))) == 3


def test_genre_quota_reason_requires_a_dominant_genre(synthetic_curator):
    mixed_ratings = [answer for cluster in CLUSTERS for answer in make_fan_ratings(cluster, 1)]
    assert "genre_quota" in get_reason_kinds(synthetic_curator.picks(make_fan_ratings("horror"))[0])
    assert not any(
        "genre_quota" in get_reason_kinds(pick) for pick in synthetic_curator.picks(mixed_ratings)
    )


def test_universally_disliked_item_ranks_last(synthetic_curator):
    candidate_ids = {DISLIKED_ITEM_ID, "horror30", "horror31", "horror32"}
    assert (
        get_item_ids(
            synthetic_curator.picks(
                make_fan_ratings("horror"), exclude=set(ALL_IDS) - candidate_ids
            )
        )[-1]
        == DISLIKED_ITEM_ID
    )


def test_unrated_item_is_retrieved_by_content(synthetic_curator):
    top_pick = synthetic_curator.picks(make_ratings(5, "new0"))[0]
    assert top_pick.item.id in {"new1", "new2"}
    assert "content" in get_reason_kinds(top_pick)


def test_stars_are_not_predicted_without_any_ratings(unrated_curator):
    picks = unrated_curator.picks([])
    assert {pick.stars for pick in picks} == {None}
    assert {get_reason_kinds(pick)[0] for pick in picks} == {"catalogue"}
    assert unrated_curator.compute_diversity(get_item_ids(picks)) > 0.7


def test_cross_domain_profile_personalizes_another_shelf(synthetic_curator, unrated_curator):
    profile = Profile(
        cross_domain=synthetic_curator.build_cross_domain_profile(make_fan_ratings("horror"))
    )
    picks = unrated_curator.picks([], profile=profile)
    assert all("Horror" in pick.item.genres for pick in picks[:3])
    assert get_reason_kinds(picks[0])[0] == "elsewhere"
    assert picks[0].reasons[0].favorite.title.startswith("The horror tale")


def test_obscurity_setting_lowers_pick_popularity(synthetic_curator):
    def count_pick_ratings(obscurity):
        picks = synthetic_curator.picks(
            make_fan_ratings("crime"), profile=Profile(obscurity=obscurity)
        )
        return synthetic_curator.shelf.rating_matrix.rating_counts[
            synthetic_curator.catalog.get_indices(get_item_ids(picks))
        ].sum()

    assert count_pick_ratings(1) < count_pick_ratings(0) <= count_pick_ratings(-1)


def test_questions_continue_until_candidates_are_exhausted(synthetic_curator):
    remaining_ids = {"crime3", "horror20", "space39"}
    answers = []
    profile = Profile(seen=frozenset({"crime3"}))
    while item := synthetic_curator.next_question(
        answers, profile=profile, exclude=set(ALL_IDS) - remaining_ids
    ):
        answers.append(Rating(item.id, None))
    assert sorted(answer.item_id for answer in answers) == ["horror20", "space39"]


def test_single_item_shelf_without_metadata_supports_every_method(tmp_path):
    curator = Curator(
        build_shelf(tmp_path / "1", "one", "title", [Dataset([ItemRecord("a", "A")])])
    )
    assert get_item_ids(curator.picks([])) == ["a"]
    answers = make_ratings(4, "a")
    assert curator.picks(answers) == curator.picks(answers, variety=0) == []
    assert curator.explain(answers, "a", user_model=curator.fit_user_model(answers)).pick.reasons
    assert curator.summarize_taste(answers).genres == ()
    assert curator.find_similar_raters(answers, 3) == []


def test_item_in_another_writing_system_requires_a_rating_in_it(tmp_path):
    titles = ["Salt", "Glass", "Ash", "Reed", "ملح", "زجاج"]
    records = [
        ItemRecord(title, title, genres=["Drama"], votes=1 + n) for n, title in enumerate(titles)
    ]
    curator = Curator(build_shelf(tmp_path / "1", "mixed", "book", [Dataset(records)]))
    assert set(get_item_ids(curator.picks(make_ratings(5, "Salt"), 3))) == {"Glass", "Ash", "Reed"}
    assert "ملح" in get_item_ids(curator.picks(make_ratings(5, "زجاج"), 3))


def test_invalid_argument_error_names_the_argument(synthetic_curator):
    with pytest.raises(DocentError, match="nowhere"):
        synthetic_curator.predict([], ["crime0", "nowhere"])
    with pytest.raises(DocentError, match="Variety"):
        synthetic_curator.picks([], variety=2)


def test_serving_imports_no_heavy_libraries(synthetic_curator):
    script = f"""
import sys
from pathlib import Path
from docentbot.engine import Curator, Rating
from docentbot.engine.domain.profile import Profile
from docentbot.engine.ranking.user_model import UserModel
from docentbot.engine.catalog.shelf import Shelf

curator = Curator(Shelf(Path({str(synthetic_curator.shelf.directory)!r})))
options = dict(profile=Profile(reviews=dict(crime0="Slow.")), user_model=UserModel())
curator.explain([], curator.picks([Rating("crime0", 5)], **options)[0].item.id, **options)
print(*{{"pandas", "scipy", "sklearn", "statsmodels", "nltk"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_bare_string_counts_as_one_id(synthetic_curator):
    item_id = synthetic_curator.picks([])[0].item.id
    assert item_id not in [pick.item.id for pick in synthetic_curator.picks([], exclude=item_id)]
    assert synthetic_curator.predict([], item_id) == synthetic_curator.predict([], [item_id])
    question_id = synthetic_curator.next_question([]).id
    assert synthetic_curator.next_question([], exclude=question_id).id != question_id
