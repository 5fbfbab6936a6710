"""The public interface for finding a shelf's items by title."""

from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.cancellation import raise_if_cancelled
from docentbot.engine.domain.items import ItemQuery
from docentbot.engine.search import fuzzy_search, matching
from docentbot.engine.search.candidates import CandidateFinder, MatchResult
from docentbot.engine.search.name_index import build_name_index

__all__ = ["MatchResult", "TitleSearch", "build_name_index"]


class TitleSearch:
    """Three thread-safe title lookups, from strict to fuzzy."""

    def __init__(self, shelf: Shelf) -> None:
        self._finder = CandidateFinder(shelf)
        self.name_index = self._finder.name_index

    def match(self, item_query: ItemQuery) -> MatchResult:
        """Match an imported row's `item_query` by id, then by title with year ±1 or creator."""
        raise_if_cancelled()
        return matching.match_query(self._finder, item_query)

    def find_exact(self, text: str) -> MatchResult:
        """Match `text`, a span of a sentence, allowing a year or creator but no typos."""
        return fuzzy_search.find_exact(self._finder, text)

    def search(self, text: str) -> MatchResult:
        """Match user-typed `text`, also allowing ids, URLs, typos and partial titles."""
        return fuzzy_search.search_titles(self._finder, text)

    def is_popular(self, item_index: int) -> bool:
        """Return whether the item at `item_index` is among the shelf's most popular."""
        return bool(self._finder.name_index.is_popular[item_index])
