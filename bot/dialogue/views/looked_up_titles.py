"""Titles from live look-ups: those just fetched, and those in the shelf's overlay."""

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.views.write_ins import parse_title
from docentbot.engine.catalog.overlay import convert_to_item
from docentbot.engine.domain.dataset import ItemRecord
from docentbot.engine.domain.items import Item, ItemQuery
from docentbot.engine.search.fuzzy_search import is_obscure_namesake
from docentbot.engine.search.typed_titles import is_named_by, iter_interpretations
from docentbot.engine.text.spelling import compare_creators


def find_overlay_records(turn: TurnContext, text: str) -> list[ItemRecord]:
    """Return the overlay's records that `text` names and that the catalog still lacks."""
    overlay = turn.curators.shelves.get_overlay(turn.shelf)
    records = {
        record.id: record
        for item_query in iter_interpretations(text)
        for record in overlay.find_by_title(item_query.title)
        if turn.curator.catalog.get_index(record.id) is None
        and is_named_by(text, _create_item_query(record))
    }
    return list(records.values())


def may_be_namesake(turn: TurnContext, text: str, record: ItemRecord) -> bool:
    """Return whether `text` may mean a better-known title than the overlay's `record`."""
    item_query, max_votes = parse_title(turn, text), float(turn.curator.catalog.votes.max())
    is_corroborated = item_query and (item_query.creator or item_query.year == record.year)
    popularity = record.votes / max_votes if max_votes else 0
    return not is_corroborated and is_obscure_namesake(record.title, popularity)


async def look_up_items(turn: TurnContext, text: str) -> list[Item]:
    """Return the live services' results for `text`, as catalog items where they match one."""
    item_query = parse_title(turn, text)
    if item_query is None:
        return []
    user_id = turn.sender.id if turn.sender else turn.chat.id
    return [
        await turn.compute.run(_resolve_record, turn, record)
        for record in await turn.lookups.look_up(turn.curator.shelf, item_query, user_id)
        if compare_creators(item_query.creator, tuple(record.creators)) != "different"
    ]


def _resolve_record(turn: TurnContext, record: ItemRecord) -> Item:
    """Return the catalog item that matches `record`, or else `record` as an item."""
    index, _ = turn.curator.title_search.match(_create_item_query(record))
    return convert_to_item(record) if index is None else turn.curator.catalog.get_item(index)


def _create_item_query(record: ItemRecord) -> ItemQuery:
    """Return the query that has the titles, year, first creator and ids of `record`."""
    creator, ids = next(iter(record.creators), None), (record.id, *record.aliases)
    return ItemQuery(record.title, record.year, creator, ids, tuple(record.other_titles))
