"""The fairness rules of a group."""

from types import SimpleNamespace

from docentbot.engine.pipeline.fairness import (
    COMPENSATION_WEIGHT,
    apply_compensation,
    compute_loss_streaks,
    compute_member_weight,
    select_tie_winner,
)
from docentbot.engine.pipeline.group import GroupMember, GroupPick


def make_pick(item_id, satisfied_ids=(), **stars):
    return GroupPick(SimpleNamespace(id=item_id), satisfied_ids, stars)


def test_weight_grows_with_the_loss_streak_up_to_a_limit():
    assert [compute_member_weight(loss_streak) for loss_streak in range(5)] == [1, 2, 3, 4, 4]


def test_compensation_weights_only_disadvantaged_members():
    members = [GroupMember("ana", weight=3), GroupMember("bo", weight=2)]
    weights = [member.weight for member in apply_compensation(members, ["ana"])]
    assert weights == [COMPENSATION_WEIGHT, 1]


def test_tie_is_broken_by_loss_streaks_then_least_misery_then_order():
    picks = [make_pick("heat", ana=5, bo=2), make_pick("fargo", ana=3, bo=3)]
    tied_ids, votes = ["heat", "fargo"], {"ana": "heat", "bo": "fargo"}
    assert select_tie_winner(tied_ids, picks, votes, {"ana": 1}) == "heat"
    assert select_tie_winner(tied_ids, picks, votes, {}) == "fargo"
    assert select_tie_winner(tied_ids, [], votes, {}) == "heat"


def test_loss_streaks_follow_votes_before_predictions():
    pick = make_pick("heat", ("ana", "bo"), ana=5, bo=5, cy=1, di=1)
    loss_streaks = dict.fromkeys(["ana", "bo", "cy", "di", "new"], 2)
    votes = {"ana": "fargo", "cy": "heat"}
    expected = {"ana": 3, "bo": 0, "cy": 0, "di": 3}
    assert compute_loss_streaks("heat", pick, votes, loss_streaks) == expected
    assert compute_loss_streaks("heat", None, votes, loss_streaks) == {"ana": 3, "cy": 0}
