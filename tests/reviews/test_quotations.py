"""Selection of quotations from reviews."""

import html
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docentbot.engine.domain.dataset import ItemRecord, Review
from docentbot.engine.reviews.index import Quotation
from docentbot.engine.reviews.preprocessing import SentenceSplitter, split_paragraphs, strip_markup
from tests.reviews.helpers import index_reviews

QUOTABLE_SENTENCE = "The pacing is slow, but the patience pays off beautifully."


def extract_quotations(tmp_path, text, kind="audience"):
    """Return the texts quoted from one review of `kind` that consists of `text`."""
    return [
        quotation.text
        for quotation in index_reviews(tmp_path, [Review("a", text, kind)]).get_quotations(0)
    ]


def test_quotation_retains_its_source_and_item(tmp_path):
    review = Review(
        "b", f"We went on Sunday. {QUOTABLE_SENTENCE}", "critic", "A. Critic", "Gazette", 4, "u"
    )
    review_index = index_reviews(tmp_path, [review], [review])
    assert review_index.get_quotations(0) == []
    assert review_index.get_quotations(1) == [
        Quotation(QUOTABLE_SENTENCE, "critic", "pace", "A. Critic", "Gazette", "u")
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "The plot is predictable and the dialogue is dreadful.",
        "This film is a tense and moving triumph for Mr. Okafor and Dr. J. Lindqvist.",
        "Salt Harbour is a bleak and gripping thriller.",
        '"Salt Harbour" is a bleak and gripping thriller.',
        "For all its length, Salt Harbour tells a gripping, superb and moving story.",
        "Overall, the effects are superb and the plot is gripping.",
        "The acting by Zoë Marchand is superb, and it’s funny.",
    ],
)
def test_self_contained_sentence_is_quoted_in_full(tmp_path, sentence):
    assert extract_quotations(tmp_path, f"We went on Sunday. {sentence} Then we left.") == [
        sentence
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"<p>Sunday</p><p>{QUOTABLE_SENTENCE}</p>",
        f"Sunday.<br />{QUOTABLE_SENTENCE}<br><br>More",
        QUOTABLE_SENTENCE.replace("slow", "<i>slow</i>").replace(" the ", "&nbsp;the  "),
        QUOTABLE_SENTENCE.replace(" the ", "\r\nthe "),
        f"No spoilers here. {QUOTABLE_SENTENCE}",
        f"{QUOTABLE_SENTENCE} Spoilers follow. "
        "The plot is predictable and the dialogue is dreadful.",
    ],
)
def test_quotation_contains_only_visible_text(tmp_path, text):
    assert extract_quotations(tmp_path, text) == [QUOTABLE_SENTENCE]


@pytest.mark.parametrize("kind", ["audience", "critic"])
@pytest.mark.parametrize(
    "text",
    [
        "But the pacing is slow and the plot is dreadful.",
        "And Mara Quill makes this film funny and superb.",
        "He makes this film funny, moving and superb.",
        "The plot is dreadful, and his dialogue is worse.",
        "The pacing is slow, but the patience pays off beau",
        "The pacing is slow, but the patience pays off...",
        "This film is a superb and moving tribute to T.H. White, who",
        "The pacing is SO SLOW that the plot is dreadful.",
        "The pacing is slow and the plot is dreadful!!!",
        "The pacing is slow and the plot is fucking dreadful.",
        "The pacing is slow and the plot is f***ing dreadful.",
        "The plot is superb, and the hero dies in a moving way.",
        "This film tells the story of a brilliant and funny doctor.",
        "The story has a sailor sail to an island with two goats.",
        "Glass Orchard is a bleak and gripping thriller.",
        '"Winter Lanterns" is a bleak and gripping thriller.',
        "The plot, for instance, is superb and gripping.",
        "The plot is as gripping and tense as Glass Orchard.",
        "The plot is more gripping and tense than Winter Lanterns.",
        "The plot is superb and funny, see films.example for more.",
        "The plot is superb \x1b[2J and the acting is funny.",
        "The plot is &amp;quot; superb and the acting is funny.",
        "The plot is <s>superb</s> dreadful and the acting is funny.",
        f"The plot is superb, {'tense, ' * 30}and funny.",
        f"Verdict\n{QUOTABLE_SENTENCE}",
        f"SPOILERS!<br><br>{QUOTABLE_SENTENCE}",
        f'<span class="spoiler">{QUOTABLE_SENTENCE}</span>',
        f"<blockquote>{QUOTABLE_SENTENCE}</blockquote>",
        f'The poster says: "Go. {QUOTABLE_SENTENCE} Go now."',
        f"Now for the sequel. {QUOTABLE_SENTENCE}",
    ],
)
def test_misleading_or_offensive_sentence_is_rejected(tmp_path, text, kind):
    assert extract_quotations(tmp_path, text, kind) == []


def test_credited_name_identifies_the_reviewed_item(tmp_path):
    text = "Driven by a superb performance from Mara Quill, the thriller is tense and gripping."
    records = [
        ItemRecord("a", "Salt Harbour", cast=["Mara Quill"]),
        ItemRecord("b", "Glass Orchard"),
    ]
    review_index = index_reviews(tmp_path, [Review("a", text), Review("b", text)], records=records)
    assert [len(review_index.get_quotations(index)) for index in (0, 1)] == [1, 0]


@pytest.mark.parametrize(
    "text",
    [
        "The cast is good in most of it, by and large.",
        "The plot is gripping but their performances are wooden and dull.",
        "The cast which includes a pair of superb and moving performances.",
        "This movie is a superb and gripping action movie.",
        "The plot is gripping and a incredibly moving one.",
        "Salt Harbour is a superb thriller, it has a gripping plot.",
    ],
)
def test_poorly_written_audience_sentence_is_rejected(tmp_path, text):
    assert extract_quotations(tmp_path, text) == []


def test_critic_excerpt_needs_no_grammatical_subject(tmp_path):
    text = "Sly, assured and wholly irresistible."
    assert (extract_quotations(tmp_path, text, "critic"), extract_quotations(tmp_path, text)) == (
        [text],
        [],
    )


def test_names_and_title_words_are_not_spoilers_or_sentiment(tmp_path):
    texts = ["The Final Chapter is a funny and superb comedy.", "The film stars Ann Best as a nun."]
    records = [ItemRecord("a", "The Final Chapter")]
    review_index = index_reviews(
        tmp_path, [Review("a", text, "critic") for text in texts], records=records
    )
    assert [quotation.text for quotation in review_index.get_quotations(0)] == texts[:1]


def test_quotations_are_capped_per_kind_and_element_and_sorted_by_specificity(tmp_path):
    most_specific = (
        "The plot is intricate and twisty, and it stays gripping through every one of its turns."
    )
    texts = [
        f"The plot is intricate and good enough to fill about {n} minutes." for n in range(10, 300)
    ]
    texts[3:3] = [
        most_specific,
        QUOTABLE_SENTENCE,
        "This film is an absolute marvel, superb from its first frame on and worth a journey.",
    ]
    reviews = [Review("a", text) for text in texts]
    reviews.append(Review("a", "The plot is thin, contrived and silly.", "critic"))
    quotations = index_reviews(tmp_path, reviews).get_quotations(0)
    assert quotations[0].text == most_specific
    assert Counter((quotation.kind, quotation.element) for quotation in quotations) == {
        ("audience", "storyline"): 2,
        ("audience", "pace"): 1,
        ("audience", None): 1,
        ("critic", "storyline"): 1,
    }


TEXT_FRAGMENTS = [
    QUOTABLE_SENTENCE,
    "Mr.",
    "It was",
    "1999.",
    "...",
    "!",
    '"',
    "<",
    "&",
    "\n",
    "\0",
    "\ud800",
    "é",
    ")",
]
review_texts = st.lists(st.sampled_from(TEXT_FRAGMENTS) | st.text(max_size=6), max_size=12).map(
    " ".join
)


@given(review_texts)
def test_sentence_splitting_preserves_text(text):
    sentences = [
        sentence for line in split_paragraphs(text) for sentence in SentenceSplitter().split(line)
    ]
    assert "".join("".join(sentences).split()) == "".join("".join(split_paragraphs(text)).split())


@given(review_texts)
def test_escaped_text_round_trips(text):
    assert strip_markup(html.escape(text)) == text


@settings(max_examples=20)
@given(texts=st.lists(review_texts, max_size=8))
def test_arbitrary_reviews_are_mined_and_quoted_verbatim(tmp_path, texts):
    reviews = [Review("a", html.escape(text), "critic") for text in [*texts, QUOTABLE_SENTENCE]]
    visible_texts = [" ".join(text.split()) for text in [*texts, QUOTABLE_SENTENCE]]
    quotations = index_reviews(tmp_path, reviews).get_quotations(0)
    assert quotations
    assert all(any(quotation.text in text for text in visible_texts) for quotation in quotations)
