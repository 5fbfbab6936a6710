"""Splitting and truncation of HTML messages."""

from html import escape

from hypothesis import given, settings
from hypothesis import strategies as st

from docentbot.bot.telegram.outbound.markup import split_html, strip_html, truncate_text
from tests.telegram.botapi.validation import count_utf16_units, parse_message_text

escaped_texts = st.text("ab é🎬<&>\"'\n", max_size=30).map(escape)
html_fragments = st.recursive(
    escaped_texts,
    lambda inner: st.one_of(
        inner.map("<b>{}</b>".format),
        inner.map('<a href="https://a.example/?x=1&amp;y">{}</a>'.format),
        st.lists(inner, max_size=5).map("".join),
    ),
    max_leaves=12,
)


@settings(max_examples=80)
@given(html_fragments, st.integers(2, 60))
def test_split_parts_are_valid_within_limit_and_lossless(markup, limit):
    parts = [parse_message_text(part, "HTML") for part in split_html(markup, limit)]
    assert all(count_utf16_units(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(strip_html(markup).split())


def test_long_urls_count_toward_the_source_size_limit():
    link = f'<a href="https://a.example/{"x" * 900}">film</a>\n'
    assert (
        sum(parse_message_text(part, "HTML").count("film") for part in split_html(link * 90)) == 90
    )


def test_split_prefers_paragraph_boundaries_to_word_boundaries():
    assert split_html("one two three\n\nfour five six", 22) == ["one two three", "four five six"]


@settings(max_examples=50)
@given(st.text("a🎬 "), st.integers(1, 20))
def test_truncated_text_is_a_prefix_within_the_limit(text, limit):
    assert count_utf16_units(truncate_text(text, limit)) <= limit
    assert text.startswith(truncate_text(text, limit).removesuffix("…"))
