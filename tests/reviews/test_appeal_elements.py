"""Extraction of appeal elements and facets from reviews, tags and labels."""

import subprocess
import sys

import numpy as np
import pytest

from docentbot.engine.domain.dataset import ItemRecord, Review
from docentbot.engine.domain.facets import ELEMENTS, FACETS
from docentbot.engine.reviews.facet_scoring import FACET_THRESHOLD
from docentbot.engine.reviews.lexicon import extract_appeal_profile
from tests.reviews.helpers import index_reviews


def get_confident_facets(review_index, index=0):
    """Return the facets of the item at `index` that reach the confidence threshold."""
    return {
        FACETS[facet] for facet in np.flatnonzero(review_index.facets[index] >= FACET_THRESHOLD)
    }


@pytest.mark.parametrize(
    ("text", "medium", "expected"),
    [
        ("Slow.", "film", {"slow"}),
        ("So FAST-PACED!", "film", {"fast"}),
        ("It is never slow.", "film", {"fast"}),
        ("It isn’t very funny.", "film", set()),
        ("Not scary, but funny.", "film", {"funny"}),
        ("Not only funny but moving.", "film", {"funny", "moving"}),
        ("Lots of slow motion, moving on.", "film", set()),
        ("A page-turner.", "book", {"fast"}),
        ("A page-turner.", "film", set()),
        ("Bleak.", "title", {"bleak"}),
    ],
)
def test_facet_extraction_handles_negation_and_medium(text, medium, expected):
    _, shares = extract_appeal_profile(text, medium)
    assert {FACETS[facet] for facet in np.flatnonzero(shares)} == expected


def test_element_weights_are_mentions_per_review():
    weights, _ = extract_appeal_profile(["The pace is slow. Fine prose.", "Not funny."], "book")
    assert dict(zip(ELEMENTS, weights, strict=True)) == {
        "characters": 0, "pace": 1, "storyline": 0, "tone": 0.5, "style": 0.5, "frame": 0,
    }  # fmt: skip


def test_facet_requires_several_reviews(tmp_path):
    review_index = index_reviews(
        tmp_path, [Review("a", "So slow.")] * 5 + [Review("b", "So slow.")]
    )
    assert (get_confident_facets(review_index, 0), get_confident_facets(review_index, 1)) == (
        {"slow"},
        set(),
    )


def test_conflicting_reviews_establish_no_facet(tmp_path):
    texts = ["So slow.", "Fast-paced.", "Funny.", "Not funny."] * 10
    assert (
        get_confident_facets(index_reviews(tmp_path, [Review("a", text) for text in texts]))
        == set()
    )


def test_sources_are_summed_and_unknown_items_are_ignored(tmp_path):
    source = [Review("a", "Bleak."), Review("a", "Bleak."), Review("elsewhere", "Funny.")]
    assert get_confident_facets(index_reviews(tmp_path, source)) == set()
    assert get_confident_facets(index_reviews(tmp_path, source, source)) == {"bleak"}


def test_words_of_the_title_are_not_facet_evidence(tmp_path):
    reviews = [Review("a", "I saw Scary Lodgers.")] * 9
    assert (
        get_confident_facets(
            index_reviews(tmp_path, reviews, records=[ItemRecord("a", "Scary Lodgers")])
        )
        == set()
    )


def test_weak_evidence_stays_below_the_confidence_threshold(tmp_path):
    record = ItemRecord(
        "a", "Salt", genres=["Horror"], tags=["dark water"], summary="A dark secret."
    )
    review_index = index_reviews(tmp_path, [Review("a", "Dark.")], records=[record])
    assert 0 < review_index.facets[0, FACETS.index("dark")] < FACET_THRESHOLD


def test_labels_and_exact_tags_establish_facets_and_labels_override_opposites(tmp_path):
    record = ItemRecord("a", "Salt", tags=["slow", "witty", "karl urban"], facets=["fast"])
    assert get_confident_facets(index_reviews(tmp_path, records=[record])) == {"fast", "witty"}


def test_reviews_override_a_tag(tmp_path):
    records = [ItemRecord("a", "Salt", tags=["funny"])]
    assert (
        get_confident_facets(
            index_reviews(tmp_path, [Review("a", "Not funny.")] * 4, records=records)
        )
        == set()
    )


def test_shelf_without_reviews_has_uniform_weights_and_no_facets(tmp_path):
    review_index = index_reviews(tmp_path, records=[ItemRecord("a", "Salt")], medium="title")
    assert not review_index.facets.any()
    assert review_index.mean_elements.tolist() == [1] * len(ELEMENTS)
    assert review_index.get_quotations(0) == []


def test_counts_stay_with_their_item_in_a_long_review_stream(tmp_path):
    records = [ItemRecord(f"t{number}", f"Salt {number}") for number in range(1_100)]
    reviews = [Review(record.id, "Fine.") for record in records] + [Review("t1099", "The pace.")]
    elements = index_reviews(tmp_path, reviews, records=records).elements
    assert np.argwhere(elements).tolist() == [[1_099, list(ELEMENTS).index("pace")]]


def test_only_review_mining_imports_heavy_libraries():
    script = (
        "import sys, docentbot.engine.reviews.build;"
        "from docentbot.engine.reviews.lexicon import extract_appeal_profile;"
        "extract_appeal_profile('slow', 'film');"
        "print({'nltk', 'sklearn', 'scipy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
