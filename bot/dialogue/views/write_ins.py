"""Write-ins: titles that the catalog lacks, which only their user or group can see."""

from collections.abc import Sequence
from datetime import UTC, datetime

from docentbot.bot.dialogue.context import TurnContext, WriteInDrafts
from docentbot.bot.dialogue.verbs import Verb
from docentbot.bot.dialogue.views.navigation import create_back_button
from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.domain.items import Item, ItemQuery
from docentbot.engine.search.matching import exclude_items
from docentbot.engine.search.typed_titles import is_named_by, parse_typed_title
from docentbot.engine.text.spelling import make_fuzzy_key

MAX_DRAFTS = 30


def parse_title(turn: TurnContext, text: str) -> ItemQuery | None:
    """Return `text` as one title of the turn's shelf, or None if it cannot be a title."""
    current_year = datetime.fromtimestamp(turn.now, UTC).year
    return parse_typed_title(text, turn.curator.shelf.medium, current_year)


def create_write_in(turn: TurnContext, text: str, rejected_ids: list[str]) -> Interaction | None:
    """Return an empty interaction with the title `text`, which never matches `rejected_ids`.

    Return None if `text` cannot be a title, or is a write-in among `rejected_ids`.
    """
    if item_query := parse_title(turn, text):
        write_in = Interaction.from_item_query(turn.shelf, exclude_items(item_query, rejected_ids))
        if write_in.item not in rejected_ids:
            return write_in
    return None


def draft_write_in(
    turn: TurnContext, text: str, rejected_items: Sequence[Item] = ()
) -> Item | None:
    """Return the item for `create_write_in`, and store a draft so that a button can use its id."""
    write_in = create_write_in(turn, text, [item.id for item in rejected_items])
    if write_in is None:
        return None
    drafts = turn.get_state(WriteInDrafts)
    drafts.queries.pop(write_in.item, None)
    drafts.queries[write_in.item] = write_in.item_query
    drafts.queries = dict(list(drafts.queries.items())[-MAX_DRAFTS:])
    return write_in.to_item()


def find_write_ins(turn: TurnContext, text: str) -> list[Interaction]:
    """Return the user's typed or imported write-ins that `text` names; none in a group."""
    if turn.chat.kind != "private":
        return []
    text_key = make_fuzzy_key(text)
    return [
        interaction
        for interaction in turn.user.get_interactions(turn.shelf).values()
        if interaction.hints
        and text_key.startswith(make_fuzzy_key(interaction.title))
        and is_named_by(text, interaction.item_query)
    ]


def send_write_in_card(turn: TurnContext, item_id: str) -> None:
    """Send the card of the write-in `item_id`."""
    interaction = turn.get_interaction_by_id(item_id)
    item_id = interaction.item
    feedback_row = [
        turn.create_button("card.rate", Verb.PROMPT_RATING, item_id, interaction=interaction),
        turn.create_button("review.write", Verb.PROMPT_REVIEW, item_id),
    ]
    if interaction.saved_at is not None or interaction.in_progress:
        feedback_row.append(
            turn.create_button("browsing.remove", Verb.REMOVE_FROM_WATCHLIST, item_id)
        )
    elif not interaction.seen:
        feedback_row.append(
            turn.create_button("card.save", Verb.SET_SAVED, item_id, 1, is_saved=False)
        )
    buttons = [feedback_row, [create_back_button(turn)]]
    turn.send_message("title_lookup.write_in_card", buttons, interaction=interaction)
