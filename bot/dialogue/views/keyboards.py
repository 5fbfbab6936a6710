"""Button layouts that fit the width of a phone."""

from collections.abc import Sequence
from math import ceil

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.replies import Button
from docentbot.bot.dialogue.verbs import Verb

NUMBERS_PER_ROW = 7


def create_picks_button(turn: TurnContext) -> Button:
    """Return a button that shows the user's recommendations."""
    return turn.create_button("common.my_picks", Verb.SHOW_PICKS)


def split_into_rows(buttons: Sequence[Button], max_width: int) -> list[Sequence[Button]]:
    """Split `buttons` evenly into the minimum number of rows of at most `max_width`."""
    if not buttons:
        return []
    width = ceil(len(buttons) / ceil(len(buttons) / max_width))
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]


def create_number_rows(
    turn: TurnContext, verb: Verb, item_ids: Sequence[str]
) -> list[Sequence[Button]]:
    """Return rows of numbered buttons that pass each of `item_ids` to the action `verb`."""
    buttons = [
        turn.create_action_button(str(number), turn.create_action(verb, item_id))
        for number, item_id in enumerate(item_ids, 1)
    ]
    return split_into_rows(buttons, NUMBERS_PER_ROW)


def create_star_row(
    turn: TurnContext, verb: Verb, item_id: str, *, half_stars: bool = False
) -> list[Button]:
    """Return five rating buttons for `item_id`: 1 to 5, or 0.5 to 4.5 if `half_stars`."""
    star_values = [whole_stars - 0.5 if half_stars else whole_stars for whole_stars in range(1, 6)]
    return [
        turn.create_button("common.stars", verb, item_id, stars, value=stars)
        for stars in star_values
    ]
