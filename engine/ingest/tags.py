"""Filters user-assigned tags to those that describe the item, and ranks them by TF-IDF."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np
lazy import pandas as pd

from docentbot.engine.tables import Table
from docentbot.engine.text.titles import collapse_whitespace
lazy from docentbot.engine.tables.chunks import read_chunks

MAX_TAGS = 20
_MAX_TAG_LENGTH = 40

_PERSONAL_TERMS = r"""
    \w*dvd\w* | vhs | blu.?ray | tivo | netflix | hulu | imdb | afi | clv | bd.\w+ | divx | mpaa
    | seen | (?:re|un)?watch(?:ed|list|able)? | to.?(?:see|read|buy|watch) | must.see | tbr | dnf
    | (?:re|un)?.?reads? | reading | own(?:ed)? | bought | borrowed | wish.?list | queue
    | fav(?:ou?rite|e)?s? | kindle | nook | calibre | e.?books? | audio(?:.?books?)? | audible
    | paperbacks? | hard(?:cover|back)s? | (?:book)?shel(?:f|ves|fari) | book.?(?:club|group)s?
    | (?:un|not.)finish(?:ed)? | did.?n.?t | default | my | i | mine | \d.stars?
    | top(?:list)?.?\d+ | 1001 | tcm | hdtv
"""
_OPINION_TERMS = r"""
    (?:over|under).?rated | boring | awful | terrible | stupid | crap(?:py)? | sucks? | worst
    | awesome | amazing | excellent | meh | lame | dumb | horrible | pointless | waste
    | predictable | (?:bad|poor|weak).(?:acting|plot|script|story|dialogue) | too.(?:long|slow)
"""
_SPOILER_TERMS = r"""
    spoilers? | endings? | dies | (?:is|was).(?:dead|killed|the) | death.of | all.a.dream
"""
_OFFENSIVE_TERMS = r"""
    nudity | nude | topless | boobs | tits | breasts? | nipples? | pubic | penis | porn\w* | smut\w*
    | \w*fuck\w* | \w*shit\w* | bitch\w* | cunts? | sluts? | whores? | nigg\w+ | fag(?:got)?s?
    | dykes? | trann(?:y|ies) | retard\w* | chinks? | kikes? | spics? | gooks? | japs? | midgets?
"""
_BLOCKED_TERM = re.compile(
    rf"\b(?:{_PERSONAL_TERMS}|{_OPINION_TERMS}|{_SPOILER_TERMS}|{_OFFENSIVE_TERMS})\b", re.VERBOSE
)
_UNINFORMATIVE_TAG = re.compile(
    r"good|bad|great|best|ok|okay|nice|cool|interesting|(?:movie|film|book|novel)s?|fiction|story"
    r"|plot|acting|other|misc|general|none|r|pg|pg-13|2d|criterion|sequel|series|long|slow"
)
_WELL_FORMED_TAG = re.compile(r"(?=.*[^\W\d_])\w[\w '’&./+-]*")


@lru_cache(maxsize=262_144)
def normalize_tag(text: str) -> str | None:
    """Return `text` as a lowercase tag, or None if it is malformed, uninformative or blocked."""
    tag = collapse_whitespace(text).lower()
    is_well_formed = len(tag) <= _MAX_TAG_LENGTH and _WELL_FORMED_TAG.fullmatch(tag)
    return (
        tag
        if is_well_formed
        and not _UNINFORMATIVE_TAG.fullmatch(tag)
        and not _BLOCKED_TERM.search(tag)
        else None
    )


def normalize_tags(tags: Iterable[str]) -> list[str]:
    """Return the first `MAX_TAGS` distinct valid `tags`, normalized."""
    return list(dict.fromkeys(filter(None, map(normalize_tag, tags))))[:MAX_TAGS]


def read_tag_assignments(
    table: Table, columns: Mapping[str, str], count_column: str = ""
) -> pd.DataFrame:
    """Return the text `columns` (new name to heading) of `table`, plus a `count` column.

    The count comes from `count_column`, or is 1 if that is not given.
    """
    frames = [pd.DataFrame({name: [] for name in (*columns, "count")})]
    for chunk in read_chunks(table, columns.values()):
        factorized_columns = {
            name: chunk.factorize_column(column) for name, column in columns.items()
        }
        cells = {
            name: np.array(values, object)[codes]
            for name, (codes, values) in factorized_columns.items()
        }
        frames.append(
            pd.DataFrame(
                {**cells, "count": chunk.parse_numbers(count_column) if count_column else 1.0}
            )
        )
    return pd.concat(frames, ignore_index=True)


def select_top_tags(counts: pd.DataFrame) -> dict[str, list[str]]:
    """Return each item's top tags by TF-IDF. `counts` has the columns `item`, `tag` and `count`."""
    normalized_tags = {tag: normalize_tag(tag) for tag in counts["tag"].dropna().unique()}
    counts = counts.assign(tag=counts["tag"].map(normalized_tags)).dropna()
    counts = counts[counts["count"] > 0].groupby(["item", "tag"], as_index=False).sum()
    document_frequency = counts.groupby("tag")["item"].transform("size")
    weight = np.sqrt(counts["count"]) * np.log1p(counts["item"].nunique() / document_frequency)
    sorted_counts = counts.assign(weight=weight).sort_values(
        "weight", ascending=False, kind="stable"
    )
    top_rows = sorted_counts.groupby("item").head(MAX_TAGS)
    tags_by_item: dict[str, list[str]] = {}
    for item, tag in zip(top_rows["item"].tolist(), top_rows["tag"].tolist(), strict=True):
        tags_by_item.setdefault(item, []).append(tag)
    return tags_by_item
