"""Splitting and truncation of HTML to Telegram's limits. Lengths are in UTF-16 code units."""

import html
import re
from collections.abc import Sequence

from telegram.constants import MessageLimit

MAX_TEXT_LENGTH = int(MessageLimit.MAX_TEXT_LENGTH)
MAX_ENTITIES = int(MessageLimit.MESSAGE_ENTITIES)
# Telegram accepts 32,768 bytes of markup. The margin is for the tags that a split reopens.
_MAX_SOURCE_BYTES = 24_000
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_TOKEN = re.compile(rf"{_TAG.pattern}|&#?\w{{1,10}};|\n\n|.", re.DOTALL)
_SEPARATORS = ("\n\n", "\n", " ")


def count_utf16_units(text: str) -> int:
    """Return the length of `text` in UTF-16 code units."""
    return len(text.encode("utf-16-le")) // 2


def strip_html(markup: str) -> str:
    """Return `markup` with its tags removed and its entities unescaped."""
    return html.unescape(_TAG.sub("", markup))


def truncate_text(text: str, limit: int) -> str:
    """Truncate the plain `text` to `limit` code units, ending with an ellipsis if shortened."""
    if count_utf16_units(text) <= limit:
        return text
    return text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore").rstrip() + "…"


def split_html(markup: str, limit: int = MAX_TEXT_LENGTH) -> list[str]:
    """Split `markup` into well-formed messages of at most `limit` code units.

    Splits fall at a paragraph, line or word boundary where possible.
    """
    if count_utf16_units(markup) <= limit and markup.count("</") <= MAX_ENTITIES:
        return [markup] if strip_html(markup).strip() else []
    tokens = _TOKEN.findall(markup)
    parts = []
    open_tags: list[str] = []
    start = 0
    while start < len(tokens):
        end = _find_part_end(tokens, start, limit, MAX_ENTITIES - len(open_tags))
        opening_tags = "".join(open_tags)
        for tag in filter(_TAG.match, tokens[start:end]):
            open_tags = open_tags[:-1] if tag.startswith("</") else [*open_tags, tag]
        closing_tags = "".join(f"</{tag[1:-1].split()[0]}>" for tag in reversed(open_tags))
        parts.append((opening_tags + "".join(tokens[start:end]) + closing_tags).strip())
        start = end
    return [part for part in parts if strip_html(part).strip()]


def _find_part_end(tokens: Sequence[str], start: int, limit: int, max_entities: int) -> int:
    """Return the end index of the part of `tokens` from `start` within `limit` and
    `max_entities`.
    """
    unit_count = entity_count = source_bytes = 0
    last_boundaries: dict[str, int] = {}
    for index in range(start, len(tokens)):
        token = tokens[index]
        source_bytes += len(token.encode())
        if not _TAG.match(token):
            unit_count += count_utf16_units(html.unescape(token))
        elif not token.startswith("</"):
            entity_count += 1
        if unit_count > limit or entity_count > max_entities or source_bytes > _MAX_SOURCE_BYTES:
            midpoint = (start + index) // 2
            boundaries = (
                last_boundaries[separator]
                for separator in _SEPARATORS
                if last_boundaries.get(separator, 0) > midpoint
            )
            return next(boundaries, max(index, start + 1))
        if token in _SEPARATORS:
            last_boundaries[token] = index + 1
    return len(tokens)
