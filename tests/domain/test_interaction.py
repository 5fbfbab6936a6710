import pytest
from hypothesis import given
from hypothesis import strategies as st

from docentbot.engine.domain.interaction import Interaction

EMPTY = Interaction("films", "tt0113277", "Heat")
TIMES = st.none() | st.sampled_from([1.0, 2.0])
INTERACTIONS = st.one_of(
    st.builds(EMPTY.with_rating, st.sampled_from([1.0, 4.5]), TIMES),
    st.sampled_from([EMPTY, EMPTY.as_seen(), EMPTY.as_dismissed(), EMPTY.as_in_progress()]),
    st.builds(EMPTY._replace, saved_at=TIMES, marked=st.booleans()),
    st.builds(EMPTY._replace, review=st.sampled_from(["Tense.", "Long."])),
)


@pytest.mark.parametrize("step", [1, -1])
def test_rating_clears_saved_and_dismissed_flags_in_either_order(step):
    first, second = [EMPTY.with_rating(4, 9.0), EMPTY._replace(saved_at=1.0, dismissed=True)][
        ::step
    ]
    assert first.merge_with(second) == EMPTY.with_rating(4, 9.0)


@given(INTERACTIONS, INTERACTIONS)
def test_merge_is_idempotent_and_keeps_a_rating(existing, other):
    merged = existing.merge_with(other)
    assert merged.merge_with(other) == merged
    assert (merged.stars is None) == (existing.stars is None and other.stars is None)


def test_id_change_alone_preserves_all_feedback():
    saved_for_rewatch = EMPTY.with_rating(5, 1.0)._replace(saved_at=2.0, review="Tense.")
    renamed = saved_for_rewatch.with_identity(Interaction("films", "other", "Heat"))
    assert renamed == saved_for_rewatch._replace(item="other")
