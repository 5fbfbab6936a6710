"""Premises, articles, subject headings and page plans of the live sources."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docentbot.engine.ingest.live import openlibrary, wikidata
from docentbot.engine.ingest.live.subjects import classify_subjects
from docentbot.engine.ingest.live.wikipedia import parse_article
from docentbot.engine.ingest.premises import extract_blurb_premise, extract_premise
from docentbot.engine.ingest.sources import get_source


@pytest.mark.parametrize(
    ("summary", "expected_premise"),
    [
        (
            "Starring Al Bo, it follows Dr. J. Park (Bo), who pilots a night ferry. It won.",
            "It follows Dr. J. Park, who pilots a night ferry.",
        ),
        (
            "Tide is a film. In the film, a night ferry's pilot hides a young stowaway.",
            "A night ferry's pilot hides a young stowaway.",
        ),
        ("Tide is a 2019 film by Mina Seo. It was a commercial success in Korea.", None),
        ("It follows the events of the 2015 film, and was shot in Busan.", None),
        ("The film follows a ferry pilot who turns out to be the stowaway's father.", None),
        ("The film follows a ferry pilot who hides a young stowaway, and", None),
        (None, None),
    ],
)
def test_premise_is_an_explicit_statement_without_spoilers(summary, expected_premise):
    assert extract_premise(summary) == expected_premise


def test_marketing_is_not_a_premise():
    assert not extract_blurb_premise("When it was first published, this novel amazed everyone.")


@given(st.lists(st.sampled_from(["== Plot ==", "\n", "It follows ", "A b. ", "=", "(", "x" * 45])))
def test_article_parts_are_bounded(fragments):
    article = parse_article("".join(fragments))
    assert len(article.summary or "") <= 1_501
    assert article.premise is None or "\n" not in article.premise


@pytest.mark.parametrize(
    ("subjects", "expected_genres", "expected_audience"),
    [
        (["Fiction, historical, general", "France, history"], ["Historical Fiction"], None),
        (["History", "France, history"], ["History", "Nonfiction"], None),
        (["Fiction, romance, fantasy", "Dragons"], ["Romance", "Fantasy"], None),
        (["Juvenile fiction", "Foxes"], ["Children"], "Children"),
        (["Young adult fiction", "Juvenile fiction"], ["Young Adult"], "Young adult"),
        (["Horror fiction", "Juvenile fiction", *"abcdefghijkl"], ["Horror"], None),
    ],
)
def test_subjects_give_genres_and_audience(subjects, expected_genres, expected_audience):
    genres, _, audience = classify_subjects(subjects)
    assert (genres, audience) == (expected_genres, expected_audience)


@given(st.integers(0, 100_000))
def test_vote_estimates_are_monotone(count):
    for estimate_votes in (wikidata.estimate_votes, openlibrary.estimate_votes):
        assert estimate_votes(count) < estimate_votes(count + 1)


@pytest.mark.parametrize(
    ("name", "expected_count"), [("wikidata", 20_000), ("openlibrary", 10_000)]
)
def test_pages_cover_the_stated_count_newest_first(name, expected_count):
    crawler = get_source(name).read
    pages = crawler.list_pages(2030)
    assert len(set(pages)) * crawler.page_size == expected_count
    assert pages[:2] == [(2030, 2030, 0), (2029, 2029, 0)]
