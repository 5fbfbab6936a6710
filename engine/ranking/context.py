"""The inputs of one ranking request."""

from dataclasses import dataclass
from functools import cached_property

from docentbot.engine.domain.item_filter import ItemFilter
from docentbot.engine.ranking.element_preferences import ElementPreferences
from docentbot.engine.ranking.follow_pool import FollowPool
from docentbot.engine.ranking.user_context import UserContext
from docentbot.engine.ranking.user_model import UserModel


@dataclass(frozen=True, eq=False)
class RankingContext:
    """One request for picks, with the cached intermediate results that its stages share."""

    user: UserContext
    item_filter: ItemFilter
    user_model: UserModel | None
    variety: float

    @cached_property
    def element_preferences(self) -> ElementPreferences:
        return ElementPreferences(self.user)

    @cached_property
    def follow_pool(self) -> FollowPool:
        return FollowPool(self.user)
