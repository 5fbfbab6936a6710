"""Resolution of imported titles that match the catalog ambiguously.

The unmatched interactions themselves form the queue of questions, so a question never expires.
"""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from docentbot.engine.curator import Curator
from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.domain.items import Item, ItemQuery
from docentbot.engine.search.matching import exclude_items


class AmbiguousMatch(NamedTuple):
    """An unmatched interaction and the catalog items that it may refer to."""

    interaction: Interaction
    choices: list[Item]


def iter_ambiguous_matches(
    curator: Curator, interactions: Iterable[Interaction], after: str = ""
) -> Iterator[AmbiguousMatch]:
    """Yield the ambiguous matches among `interactions`, rated ones first.

    `after` is the queue key of the last interaction that the user was asked about.
    """
    remaining = sorted(
        (candidate for candidate in interactions if make_queue_key(candidate) > after),
        key=make_queue_key,
    )
    item_indices = curator.catalog.get_indices([candidate.item for candidate in remaining])
    for interaction, item_index in zip(remaining, item_indices, strict=True):
        if item_index < 0 and (choices := find_choices(curator, interaction)):
            yield AmbiguousMatch(interaction, choices)


def make_queue_key(interaction: Interaction) -> str:
    """Return the sort key of `interaction` in the queue of questions."""
    return f"{int(interaction.stars is None)}{interaction.item}"


def find_choices(curator: Curator, interaction: Interaction) -> list[Item]:
    """Return the catalog items that `interaction` may refer to."""
    return [
        curator.catalog.get_item(item_index)
        for item_index in curator.title_search.match(interaction.item_query).candidates
    ]


def confirm_match(unmatched: Interaction, target: Interaction) -> Interaction:
    """Return `target` merged with `unmatched`, recording the match for later imports."""
    ids = (*target.item_query.ids, unmatched.item)
    return target.merge_with(unmatched)._replace(
        hints=_serialize_hints(ItemQuery(target.title, ids=ids))
    )


def reject_choices(unmatched: Interaction, choices: Iterable[Item]) -> Interaction:
    """Return `unmatched` marked never to match any of `choices`."""
    return unmatched._replace(
        hints=_serialize_hints(exclude_items(unmatched.item_query, [item.id for item in choices]))
    )


def collect_confirmed_matches(interactions: Iterable[Interaction]) -> dict[str, str]:
    """Map each placeholder id that `confirm_match` recorded in `interactions` to its item id."""
    return {
        placeholder_id: interaction.item
        for interaction in interactions
        if interaction.hints
        for placeholder_id in interaction.item_query.ids
        if placeholder_id[:1] == "?"
    }


def _serialize_hints(item_query: ItemQuery) -> str:
    """Return the ids and alternative titles of `item_query` as JSON."""
    return json.dumps([item_query.ids, item_query.other_titles])
