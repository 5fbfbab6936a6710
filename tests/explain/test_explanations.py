"""Explanations, user corrections and taste summaries."""

import pytest

from docentbot.engine.domain.profile import Profile
from tests.synthetic_shelf import (
    CHARACTERS_REVIEW,
    CRITIC_REVIEW,
    PACE_REVIEW,
    get_item_ids,
    get_reason_kinds,
    make_fan_ratings,
    make_ratings,
)

MIXED_RATINGS = (
    make_fan_ratings("horror")
    + make_fan_ratings("crime", 2)
    + make_ratings(1, "comedy0", "horror10")
)


def get_contributions(explanation):
    """Return the contributions in `explanation`, keyed by signal."""
    return {contribution.signal: contribution for contribution in explanation.contributions}


def test_explanation_matches_the_pick_score_and_reasons(synthetic_curator):
    for pick in synthetic_curator.picks(MIXED_RATINGS):
        explanation = synthetic_curator.explain(MIXED_RATINGS, pick.item.id)
        assert explanation.pick.score == pytest.approx(pick.score, abs=1e-4)
        assert set(explanation.pick.reasons) <= set(pick.reasons)
        assert sum(
            abs(contribution.effect or 0) for contribution in explanation.contributions
        ) == pytest.approx(1)


def test_reason_anchors_are_related_liked_items(synthetic_curator):
    for pick in synthetic_curator.picks(MIXED_RATINGS, 20):
        for reason in pick.reasons:
            for anchor in reason.anchors:
                assert anchor.stars == 5
                assert anchor.item.genres[0] in pick.item.genres
                if reason.kind == "creator":
                    assert reason.terms == anchor.item.creators == pick.item.creators
    assert all(len(pick.reasons) >= 3 for pick in synthetic_curator.picks(MIXED_RATINGS, 3))


def test_anchor_item_is_not_reused_across_reasons(synthetic_curator):
    assert get_reason_kinds(synthetic_curator.explain(make_ratings(5, "saga1"), "saga2").pick)[
        :2
    ] == ["next_in_series", "content"]
    assert get_reason_kinds(synthetic_curator.explain(make_ratings(5, "crime0"), "crime10").pick)[
        :2
    ] == ["creator", "content"]


def test_rated_item_is_not_its_own_anchor(synthetic_curator):
    reasons = synthetic_curator.explain(MIXED_RATINGS, "horror0").pick.reasons
    assert "horror0" not in {anchor.item.id for reason in reasons for anchor in reason.anchors}


def test_poor_match_has_a_negative_explanation(synthetic_curator):
    explanation = synthetic_curator.explain(MIXED_RATINGS, "comedy30")
    assert get_contributions(explanation)["content"].effect < 0
    assert get_reason_kinds(explanation.pick) == ["held_back", "catalogue"]


def test_critic_signal_has_no_effect_value_without_reviews(synthetic_curator):
    assert (
        get_contributions(synthetic_curator.explain(MIXED_RATINGS, "horror7"))["critics"].effect
        is None
    )
    assert (
        get_contributions(synthetic_curator.explain(MIXED_RATINGS, "horror5"))["critics"].effect > 0
    )


@pytest.mark.parametrize(
    ("profile", "element", "sentence"),
    [
        (Profile(elements=("characters",)), "characters", CHARACTERS_REVIEW),
        (Profile(elements=("pace",)), "pace", PACE_REVIEW),
        (Profile(reviews={"horror0": "Such complex characters!"}), "characters", CHARACTERS_REVIEW),
        (Profile(reviews={"horror0": "Slow, with leisurely pacing."}), "pace", PACE_REVIEW),
    ],
)
def test_quotation_matches_the_preferred_element_regardless_of_polarity(
    synthetic_curator, profile, element, sentence
):
    explanation = synthetic_curator.explain(MIXED_RATINGS, "horror5", profile=profile)
    assert (explanation.element, explanation.audience.text) == (element, sentence)
    assert explanation.critic.text == CRITIC_REVIEW


def test_lone_quotation_does_not_contradict_the_critics(synthetic_curator):
    profile = Profile(elements=("characters",), ignored_signals=frozenset({"critics"}))
    explanation = synthetic_curator.explain(MIXED_RATINGS, "horror5", profile=profile)
    assert (explanation.critic, explanation.audience.text) == (None, PACE_REVIEW)


def test_item_without_reviews_has_no_quotations(synthetic_curator):
    explanation = synthetic_curator.explain(MIXED_RATINGS, "horror7")
    assert (explanation.element, explanation.audience, explanation.critic) == (None, None, None)


def test_muted_item_is_excluded_from_evidence_and_picks(synthetic_curator):
    crime_ratings = make_fan_ratings("crime", 2)
    muted_ids = frozenset(rating.item_id for rating in crime_ratings)
    picks = synthetic_curator.picks(
        make_fan_ratings("horror") + crime_ratings, 30, profile=Profile(muted=muted_ids)
    )
    assert set(get_item_ids(picks[:7])) == set(
        get_item_ids(synthetic_curator.picks(make_fan_ratings("horror"), 30, muted_ids)[:7])
    )
    anchor_ids = {
        anchor.item.id for pick in picks for reason in pick.reasons for anchor in reason.anchors
    }
    assert not muted_ids & (anchor_ids | set(get_item_ids(picks)))


def test_downweighted_genre_appears_at_most_half_as_often(synthetic_curator):
    def count_horror_picks(profile):
        picks = synthetic_curator.picks(make_fan_ratings("horror"), profile=profile)
        return sum("Horror" in pick.item.genres for pick in picks)

    assert (
        count_horror_picks(Profile(fewer_genres=frozenset({"Horror"})))
        <= count_horror_picks(Profile()) / 2
    )


def test_ignored_signal_contributes_no_score_reason_or_quotation(synthetic_curator):
    profile = Profile(ignored_signals=frozenset({"critics", "content"}))
    explanation = synthetic_curator.explain(MIXED_RATINGS, "horror5", profile=profile)
    assert {
        signal
        for signal, contribution in get_contributions(explanation).items()
        if not contribution.is_used
    } == {"critics", "content"}
    assert not {"critics", "content", "creator"} & set(get_reason_kinds(explanation.pick))
    assert explanation.critic is None
    assert explanation.pick.score < synthetic_curator.explain(MIXED_RATINGS, "horror5").pick.score


def test_taste_summary_lists_preferred_and_avoided_genres(synthetic_curator):
    summary = synthetic_curator.summarize_taste(MIXED_RATINGS + make_ratings(1, "comedy1"))
    assert summary.genres[:2] == ("Horror", "Crime")
    assert summary.avoided_genres == ("Comedy",)
    assert "ghosts" in summary.tags
    assert "frightening" in summary.facets
    assert sum(summary.elements.values()) == pytest.approx(1)


def test_element_weights_use_the_highest_priority_available_source(synthetic_curator):
    reviews = {"horror0": "Such complex characters!"}
    profiles = [Profile(reviews=reviews, elements=("frame",)), Profile(reviews=reviews), Profile()]
    sources = [
        synthetic_curator.summarize_taste(MIXED_RATINGS, profile=profile).elements_source
        for profile in profiles
    ]
    assert sources == ["settings", "reviews", "liked"]
    assert synthetic_curator.summarize_taste([]).elements_source == "population"
