"""The posting history and votes of a chat that receives campaigns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Theme(NamedTuple):
    """The topic of a campaign, such as `kind` "genre" with `subject` "Horror"."""

    kind: str
    subject: str = ""


class VoteCount(NamedTuple):
    """An audience's likes and dislikes of one item."""

    likes: int
    dislikes: int

    @property
    def stars(self) -> float:
        """The votes as a rating from 1 to 5. A single vote has 2/3 of the maximum effect."""
        return 3 + 2 * (self.likes - self.dislikes) / (self.likes + self.dislikes + 0.5)


@dataclass(frozen=True)
class Audience:
    """The items and themes that a chat has been shown, and its votes by item id."""

    shown_ids: frozenset[str] = frozenset()
    themes: tuple[Theme, ...] = ()
    """The theme of each previous post, oldest first."""
    votes: Mapping[str, VoteCount] = field(default_factory=dict)
