"""Check the proper names in a sentence against the item that it should be about."""

import re
from collections.abc import Iterator
from functools import cached_property

from docentbot.engine.catalog.catalog import Catalog
from docentbot.engine.domain.items import Item
from docentbot.engine.text.titles import make_title_key

_WORD = r"[A-ZÀ-Þ][\w'’-]*"
_NAME = re.compile(rf"\b{_WORD}(?:(?: (?:of|the|in|on|to|for|a|at|with))* (?:{_WORD}|\d\b))*")
_POSSESSIVE = re.compile(r"['’]s?$")
_COMPARISON_CUE = re.compile(
    r"\b(?:like|than|since|as \w+ as|fans? of|liked|loved|enjoyed) (?:the )?$"
)
_VERB = re.compile(r" (?:is|was|has|had|remains)\b")
_NAME_STOP_WORDS = frozenset({"I", "I've", "I’ve", "It", "This", "There", "What"})

QUOTED_NAME = re.compile(r'"([A-Z\d][^"]{0,60})"(?= [a-z])')
"""The only quoted text that a quotation may contain, if it is the item's own title."""


class NameChecker:
    """Detects names in a sentence that refer to other items of the catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    @cached_property
    def _title_keys(self) -> frozenset[str]:
        return frozenset(make_title_key(item.title) for item in self._catalog)

    def count_unknown_names(self, text: str, item: Item) -> int | None:
        """Return the number of names in `text` that do not belong to `item`.

        Return None if one of them is, or may be, another title.
        """
        item_keys = [
            make_title_key(name)
            for name in (item.title, item.series or "", *item.creators, *item.cast)
        ]
        if any(make_title_key(name) != item_keys[0] for name in QUOTED_NAME.findall(text)):
            return None
        unknown_count = 0
        for match in _NAME.finditer(text):
            name = _POSSESSIVE.sub("", match[0])
            is_first_word = match.start() == 0 and " " not in name
            if name in _NAME_STOP_WORDS or (is_first_word and not _VERB.match(text, match.end())):
                continue
            if any(make_title_key(name) in item_key for item_key in item_keys):
                continue
            other_keys = (
                key
                for key in _iter_candidate_keys(name, match.start() == 0)
                if key not in item_keys
            )
            if not self._title_keys.isdisjoint(other_keys) or _COMPARISON_CUE.search(
                text, 0, match.start()
            ):
                return None
            unknown_count += 1
        return unknown_count


def has_title_subject(text: str, item: Item) -> bool:
    """Return whether the title of `item` is the grammatical subject that opens `text`."""
    verb = _VERB.search(text)
    return bool(verb and make_title_key(text[: verb.start()]) in _get_title_keys(item))


def has_item_name(text: str, item: Item) -> bool:
    """Return whether `text` contains the title of `item` or a full name from its credits.

    A name does not resolve an opening "It" or "This", so such a sentence returns False.
    """
    if text.startswith(("It ", "This ")):
        return False
    item_keys = _get_title_keys(item) | {
        make_title_key(name) for name in (*item.creators, *item.cast)
    }
    # A single sentence-initial word is capitalized whether or not it is a name.
    matches = (match for match in _NAME.finditer(text) if match.start() or " " in match[0])
    return any(make_title_key(_POSSESSIVE.sub("", match[0])) in item_keys for match in matches)


def _get_title_keys(item: Item) -> set[str]:
    """Return the keys of the title of `item`, with and without its subtitle."""
    return {make_title_key(item.title), make_title_key(item.title.partition(":")[0])}


def _iter_candidate_keys(name: str, is_sentence_start: bool) -> Iterator[str]:
    """Yield the title keys that a capitalized `name` may contain: "Like Scott's Blade Runner"."""
    yield make_title_key(name)
    yield make_title_key(re.split(r"['’]s? ", name)[-1])
    if is_sentence_start and name.count(" ") > 1:
        yield make_title_key(name.partition(" ")[2])
