"""Retrieval of the items that a name may refer to, with features of how well each one matches."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.items import Item, ItemQuery
from docentbot.engine.search.name_index import NameIndex, NameRole
from docentbot.engine.text.editions import make_edition_key
from docentbot.engine.text.spelling import (
    MAX_TITLE_LENGTH,
    CreatorAgreement,
    compare_creators,
    extract_numbers,
    is_typo,
    make_fuzzy_key,
    normalize_numbers,
    normalize_text,
    split_subtitles,
)
from docentbot.engine.text.titles import make_title_key, parse_movielens_title

MAX_CANDIDATES = 6

_SPIN_OFF_MARKER = re.compile(
    r"\b(?:graphic|manga|comics?|companion|workbook|journal|screenplay|study guide|summary"
    r"|colou?ring|cookbook|making of|behind the scenes|sequel|prequel|remake|short|tv|season"
    r"|miniseries|trilogy|box(?:ed)? set|sampler|young readers?)\b"
)
"""Words that indicate a spin-off rather than a longer name for the same work."""
_INSTALLMENT_WORD = re.compile(r"\b(?:part|pt|vol|volume|episode|chapter|disc)\b", re.IGNORECASE)
SERIES_NUMBER = re.compile(r"\([^()]*(?:#|\bBook )(\d+(?:\.\d+)?)\)")


class MatchResult(NamedTuple):
    """The catalog indices that a lookup found.

    If `certain_index` is None, the user should be asked to choose among `candidates`.
    """

    certain_index: int | None = None
    candidates: tuple[int, ...] = ()


class MatchKind(IntEnum):
    """How a queried name matches an item, ordered from strongest to weakest."""

    EXACT = 0
    VARIANT = 1
    """An alternative title, or one that differs only in an article, numerals or parentheses."""
    SHORTENED = 2
    """The name is the item's main title or its subtitle."""
    EXTENDED = 3
    """The item's title is the name's main title or its subtitle."""
    SAME_MAIN_TITLE = 4
    TYPO = 5
    CONTAINED = 6
    """The item's title or series contains every word of the name."""
    SIMILAR = 7
    SAME_CREATOR = 8


@dataclass(frozen=True, slots=True)
class TitleCandidate:
    """An item that may match a query, with the features that decide whether it does."""

    item_index: int
    item: Item
    name: str
    """The spelling of the query that matched the item."""
    match_kind: MatchKind
    year_difference: int | None
    creator_agreement: CreatorAgreement
    popularity: float
    is_popular: bool


NameHit = tuple[int, str, MatchKind]
"""An item index, the name that matched the item, and the kind of match."""


class CandidateFinder:
    """Retrieves candidates for an `ItemQuery` from a shelf's name index."""

    def __init__(self, shelf: Shelf) -> None:
        self.catalog = shelf.catalog
        self.medium = shelf.medium
        self.name_index = NameIndex(shelf)

    def find_by_name(
        self, item_query: ItemQuery, extra_hits: Iterable[NameHit] = ()
    ) -> list[TitleCandidate]:
        """Return the items that share a full name, main title or subtitle with `item_query`.

        `extra_hits` are included among the candidates.
        """
        hits = (
            hit
            for spelling in self._list_spellings(item_query).items()
            for hit in self._iter_hits(*spelling)
        )
        return self._build_candidates(item_query, [*hits, *extra_hits])

    def find_by_typo(self, item_query: ItemQuery) -> list[TitleCandidate]:
        """Return the items whose title is a typo away from `item_query`, in logarithmic time."""
        hits = (
            (self.name_index.get_item_index(row), name, MatchKind.TYPO)
            for name in self._list_spellings(item_query)
            for neighbor_key in self.name_index.iter_neighbor_keys(make_fuzzy_key(name))
            if is_typo(make_fuzzy_key(name), neighbor_key)
            for row in self.name_index.find_rows(neighbor_key)
            if self.name_index.roles[row] <= NameRole.ALTERNATIVE_TITLE
        )
        return self._build_candidates(item_query, hits)

    def find_by_director(self, item_query: ItemQuery) -> list[TitleCandidate]:
        """Return the films with the director and year of `item_query`.

        This finds a title written in a language that the catalog lacks.
        """
        if self.medium != "film" or not (item_query.creator and item_query.year):
            return []
        director_indices = self.catalog.find_by_credit(
            item_query.creator.partition(",")[0]
        ).tolist()
        same_year_indices = [
            result for result in director_indices if self.catalog.years[result] == item_query.year
        ]
        candidates = self._build_candidates(
            item_query,
            [(result, item_query.title, MatchKind.SAME_CREATOR) for result in same_year_indices],
        )
        return [result for result in candidates if result.creator_agreement == "same"]

    def _build_candidates(
        self, item_query: ItemQuery, hits: Iterable[NameHit]
    ) -> list[TitleCandidate]:
        """Return one candidate per work in `hits`, ordered by match kind, then by popularity."""
        name_index, candidates_by_work = self.name_index, dict[int, TitleCandidate]()
        for item_index, name, match_kind in sorted(
            hits, key=lambda hit: (hit[2], -name_index.popularity[hit[0]], hit[0])
        ):
            work = int(self.catalog.work_indices[item_index])
            if work in candidates_by_work:
                continue
            item = self.catalog.get_item(item_index)
            if self.catalog.bundles[item_index] and not is_primary_title(name, item):
                continue
            if match_kind == MatchKind.VARIANT and is_spin_off(name, item.title):
                match_kind = MatchKind.SHORTENED
            candidates_by_work[work] = TitleCandidate(
                item_index,
                item,
                name,
                match_kind,
                abs(item_query.year - item.year) if item_query.year and item.year else None,
                compare_creators(item_query.creator, item.creators),
                float(name_index.popularity[item_index]),
                bool(name_index.is_popular[item_index]),
            )
        return sorted(candidates_by_work.values(), key=lambda candidate: candidate.match_kind)

    def _list_spellings(self, item_query: ItemQuery) -> dict[str, MatchKind]:
        """Map each spelling of the titles in `item_query` to the best match kind that
        it can give.
        """
        spellings = {
            title[:MAX_TITLE_LENGTH]: MatchKind.EXACT
            for title in (item_query.title, *item_query.other_titles)
        }
        for title in list(spellings):
            parsed = parse_movielens_title("", title)
            parenthetical = " ".join(parsed.other_titles)
            if not parenthetical:
                spellings.setdefault(parsed.title, MatchKind.EXACT)
            elif self._is_other_work(parenthetical):
                spellings.setdefault(parsed.title, MatchKind.EXTENDED)
            else:
                spellings.setdefault(parsed.title, MatchKind.VARIANT)
                # Parentheses contain an alternative title for a film, but the series for a book.
                for other_title in (
                    parsed.other_titles if self.medium == "film" and item_query.year else ()
                ):
                    spellings.setdefault(other_title, MatchKind.VARIANT)
            main_title = next(iter(split_subtitles(parsed.title)), parsed.title)
            if main_title != parsed.title and make_edition_key(parsed.title) == make_title_key(
                main_title
            ):
                spellings.setdefault(main_title, MatchKind.VARIANT)
        return spellings

    def _is_other_work(self, parenthetical: str) -> bool:
        """Return whether `parenthetical` indicates a different work.

        True for `(Part Two)` or `(Graphic Novel)`, but not for `(The Farseer Trilogy, #1)`.
        """
        if self.medium == "film" and (
            normalize_numbers(parenthetical).isdigit()
            or (extract_numbers(parenthetical) and _INSTALLMENT_WORD.search(parenthetical))
        ):
            return True
        return any(
            marker != "trilogy"
            for marker in _SPIN_OFF_MARKER.findall(normalize_text(parenthetical))
        )

    def _iter_hits(self, name: str, best_kind: MatchKind) -> Iterator[NameHit]:
        """Yield the index hits for `name` and its parts, none stronger than `best_kind`."""
        name_index = self.name_index
        for row in name_index.find_rows(make_fuzzy_key(name)):
            if name_index.roles[row] == NameRole.SERIES:
                continue
            if name_index.roles[row] >= NameRole.MAIN_TITLE:
                match_kind = MatchKind.SHORTENED
            elif name_index.roles[row] == NameRole.TITLE and name_index.normalized_names[
                row
            ] == normalize_text(name):
                match_kind = MatchKind.EXACT
            else:
                match_kind = MatchKind.VARIANT
            yield name_index.get_item_index(row), name, max(match_kind, best_kind)
        parts = split_subtitles(name)
        for part in (parts[0], parts[-1]) if len(parts) > 1 else ():
            for row in name_index.find_rows(make_fuzzy_key(part)):
                if name_index.roles[row] <= NameRole.ALTERNATIVE_TITLE:
                    yield name_index.get_item_index(row), name, MatchKind.EXTENDED
                elif name_index.roles[row] == NameRole.MAIN_TITLE and part is parts[0]:
                    yield name_index.get_item_index(row), name, MatchKind.SAME_MAIN_TITLE


def make_certain_match(item_index: int) -> MatchResult:
    """Return a result that identifies the item at `item_index`."""
    return MatchResult(item_index, (item_index,))


def make_ambiguous_match(candidates: Iterable[TitleCandidate]) -> MatchResult:
    """Return an uncertain result with the first `MAX_CANDIDATES` distinct `candidates`."""
    item_indices = dict.fromkeys(candidate.item_index for candidate in candidates)
    return MatchResult(None, tuple(item_indices)[:MAX_CANDIDATES])


def has_more_popular_rival(candidate: TitleCandidate, candidates: Iterable[TitleCandidate]) -> bool:
    """Return whether a close match in `candidates` is over twice as popular as `candidate`.

    For example, "The Lord of the Rings" alone is unlikely to mean the 1978 film.
    """
    # An exact match with an article rules out titles without one: "The Heat" is not "Heat".
    has_article = candidate.match_kind == MatchKind.EXACT and normalize_text(
        candidate.name
    ).startswith("the ")
    return any(
        rival.is_popular and rival.popularity > 2 * candidate.popularity
        for rival in candidates
        if rival.match_kind <= MatchKind.SHORTENED
        and (not has_article or normalize_text(rival.item.title).startswith("the "))
    )


def has_extra_article(candidate: TitleCandidate) -> bool:
    """Return whether the name of `candidate` is its item's title with an article prepended.

    Users often omit an article but rarely add one: "The Batman" is not "Batman".
    """
    article, _, rest = normalize_text(candidate.name).partition(" ")
    return article in ("the", "a", "an") and rest == normalize_text(candidate.item.title)


def is_distinctive(candidate: TitleCandidate) -> bool:
    """Return whether the name of `candidate` is its item's main title or has at least 3 words.

    A partial name of that length is unlikely to be the full title of another item.
    """
    main_title = next(iter(split_subtitles(candidate.item.title)), "")
    return (
        make_fuzzy_key(main_title) == make_fuzzy_key(candidate.name)
        or len(normalize_text(candidate.name).split()) >= 3
    )


def is_primary_title(name: str, item: Item) -> bool:
    """Return whether `name` is the catalog title of `item`, not an alternative or partial one."""
    return make_fuzzy_key(name) == make_fuzzy_key(item.title)


def is_spin_off(name: str, title: str) -> bool:
    """Return whether `name` and `title` differ in spin-off markers, such as "graphic novel"."""
    return _SPIN_OFF_MARKER.findall(normalize_text(name)) != _SPIN_OFF_MARKER.findall(
        normalize_text(title)
    )
