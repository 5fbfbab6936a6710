"""Selection of the shelf for an imported history, and matching of its rows to that shelf."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal

from docentbot.engine.catalog.manifest import BUILT_IN_SHELVES
from docentbot.engine.curator import Curator
from docentbot.engine.domain.cancellation import raise_if_cancelled
from docentbot.engine.domain.history import History, HistoryRow
from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.domain.items import Item, ItemQuery, Medium
from docentbot.engine.importers.disambiguation import collect_confirmed_matches
from docentbot.engine.search.matching import exclude_items

MatchStatus = Literal["matched", "ambiguous", "unmatched", "skipped"]

_SAMPLE_SIZE = 200


def list_candidate_shelves(
    history: History, current_shelf: str, current_medium: Medium
) -> list[str]:
    """Return the shelves that `history` may belong to, in order of preference.

    `current_shelf` is the user's active shelf, and `current_medium` is its medium.
    """
    if history.source == "Docent":
        row_counts = Counter(row.interaction.shelf for row in history.rows if row.interaction)
        return list(dict.fromkeys([*(name for name, _ in row_counts.most_common()), current_shelf]))
    if history.medium == current_medium:
        return [current_shelf]
    if history.medium is None:
        return list(dict.fromkeys([current_shelf, *BUILT_IN_SHELVES]))
    may_fit_current = history.is_generic and current_medium == "title"
    return [current_shelf] * may_fit_current + [
        shelf_name for shelf_name, medium in BUILT_IN_SHELVES.items() if medium == history.medium
    ]


def select_best_shelf(history: History, curators: Sequence[Curator]) -> str:
    """Return the name of the first shelf among `curators` that matches most rows of `history`."""
    if history.source == "Docent":
        return curators[0].shelf.name
    sample = history.rows[:: len(history.rows) // _SAMPLE_SIZE + 1] if len(curators) > 1 else []

    def count_matches(curator: Curator) -> int:
        """Return the number of sampled rows that have a candidate on the shelf of `curator`."""
        return sum(bool(curator.title_search.match(row.item_query).candidates) for row in sample)

    return max(curators, key=count_matches).shelf.name


class RowMatcher:
    """Matches rows to one shelf, giving each a status and a blank interaction for its item."""

    def __init__(
        self, curator: Curator, existing: Mapping[str, Interaction], rows: Sequence[HistoryRow]
    ) -> None:
        self._curator, self._shelf, self._existing = curator, curator.shelf.name, existing
        self._confirmed_matches = collect_confirmed_matches(existing.values())
        self._match_cached = cache(self._match_query)
        # A file that lists "Whiplash" under both 2013 and 2014 refers to two films.
        film_rows = rows if curator.shelf.medium == "film" else ()
        self._exact_year_matches: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for row in film_rows:
            if not row.problem and (year := row.item_query.year):
                status, interaction = self._match_cached(row.item_query, row.requires_id_match)
                if status == "matched" and interaction.year == year:
                    self._exact_year_matches[row.item_query.title][interaction.item] = year

    def match_row(self, row: HistoryRow) -> tuple[MatchStatus, Interaction]:
        """Return the match status of `row` and a blank interaction for its item."""
        raise_if_cancelled()
        item_query = row.item_query
        status, interaction = self._match_cached(item_query, row.requires_id_match)
        is_inexact = status == "ambiguous" or (
            status == "matched" and item_query.year != interaction.year
        )
        if not (is_inexact and item_query.year) or item_query.ids:
            return status, interaction
        namesake_ids = [
            item_id
            for item_id, year in self._exact_year_matches[item_query.title].items()
            if year != item_query.year
        ]
        return self._match_cached(exclude_items(item_query, namesake_ids), False)

    def _match_query(
        self, item_query: ItemQuery, requires_id_match: bool
    ) -> tuple[MatchStatus, Interaction]:
        """Match `item_query` by id, then by a confirmed earlier match, then by title."""
        if item := self._find_by_id(*item_query.ids):
            return "matched", Interaction.from_item(self._shelf, item)
        unmatched = Interaction.from_item_query(self._shelf, item_query)
        if unmatched.item in self._confirmed_matches and (
            item := self._find_by_id(self._confirmed_matches[unmatched.item])
        ):
            return "matched", Interaction.from_item(self._shelf, item)
        if requires_id_match and not item_query.ids:
            return "skipped", unmatched
        # A stored unmatched interaction records the items that the user has rejected.
        existing = self._existing.get(unmatched.item)
        result = self._curator.title_search.match(_add_exclusions(item_query, existing))
        if result.certain_index is not None and not requires_id_match:
            return "matched", Interaction.from_item(
                self._shelf, self._curator.catalog.get_item(result.certain_index)
            )
        return ("ambiguous" if result.candidates else "unmatched"), unmatched

    def _find_by_id(self, *ids: str) -> Item | None:
        """Return the catalog item for the first known id in `ids`, or None."""
        return next(filter(None, map(self._curator.catalog.find_item, ids)), None)


def _add_exclusions(item_query: ItemQuery, existing: Interaction | None) -> ItemQuery:
    """Return `item_query` extended with the ids, including exclusions, stored in `existing`."""
    return (
        replace(item_query, ids=(*item_query.ids, *existing.item_query.ids))
        if existing
        else item_query
    )
