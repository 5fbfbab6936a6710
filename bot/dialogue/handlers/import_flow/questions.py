"""Disambiguation of imported titles that have no certain match, one title at a time."""

from docentbot.bot.dialogue.context import StaleButtonError, TurnContext
from docentbot.bot.dialogue.replies import Button
from docentbot.bot.dialogue.verbs import Verb
from docentbot.bot.dialogue.views.keyboards import create_picks_button
from docentbot.engine.importers.disambiguation import (
    confirm_match,
    find_choices,
    iter_ambiguous_matches,
    make_queue_key,
    reject_choices,
)

NO_MATCH_ID = ""


async def count_ambiguous_matches(turn: TurnContext) -> int:
    """Return the number of the user's unresolved ambiguous matches on this shelf."""
    ambiguous_matches = iter_ambiguous_matches(
        turn.curator, turn.user.get_interactions(turn.shelf).values()
    )
    return await turn.compute.run(sum, (1 for _ in ambiguous_matches))


def create_resume_row(turn: TurnContext, match_count: int) -> list[Button]:
    """Return a button to resolve `match_count` ambiguous matches, if there are any."""
    return (
        [
            turn.create_button(
                "importing.resolve_matches",
                Verb.PROMPT_NEXT_MATCH,
                "",
                match_count,
                count=match_count,
            )
        ]
        if match_count
        else []
    )


def create_next_step_row(turn: TurnContext) -> list[Button]:
    """Return buttons to the recommendations and, if the shelf has any, the similar raters."""
    rater_kind = turn.curator.rater_kind
    rater_buttons = (
        [turn.create_button("importing.show_raters", Verb.SHOW_SIMILAR_RATERS, kind=rater_kind)]
        if rater_kind
        else []
    )
    return [create_picks_button(turn), *rater_buttons]


async def prompt_next_match(turn: TurnContext, cursor: str, remaining_count: int) -> None:
    """Show the candidates of the first ambiguous match after `cursor`."""
    ambiguous_matches = iter_ambiguous_matches(
        turn.curator, turn.user.get_interactions(turn.shelf).values(), cursor
    )
    ambiguous_match = await turn.compute.run(next, ambiguous_matches, None)
    if ambiguous_match is None:
        turn.send_message("importing.no_more_matches", [create_next_step_row(turn)])
        return
    interaction, choices = ambiguous_match
    choice_rows = [
        [
            turn.create_button(
                "importing.choice",
                Verb.RESOLVE_MATCH,
                interaction.item,
                item.id,
                remaining_count,
                item=item,
                number=number,
            )
        ]
        for number, item in enumerate(choices, 1)
    ]
    skip_row = [
        turn.create_button(
            "importing.no_match",
            Verb.RESOLVE_MATCH,
            interaction.item,
            NO_MATCH_ID,
            remaining_count,
            count=len(choices),
        ),
        turn.create_button(
            "importing.skip",
            Verb.PROMPT_NEXT_MATCH,
            make_queue_key(interaction),
            remaining_count - 1,
        ),
    ]
    turn.send_message(
        "importing.match_prompt",
        [*choice_rows, skip_row, [turn.create_button("importing.later", Verb.SHOW_PICKS)]],
        items=[item.id for item in choices],
        interaction=interaction,
        choices=choices,
        remaining_count=remaining_count,
    )


async def resolve_match(
    turn: TurnContext, unmatched_id: str, item_id: str, remaining_count: int
) -> None:
    """Match `unmatched_id` to `item_id`, or reject its candidates, and show the next one."""
    interaction = turn.user.get_interactions(turn.shelf).get(unmatched_id)
    if interaction is None or turn.curator.catalog.find_item(unmatched_id):
        raise StaleButtonError
    if item_id == NO_MATCH_ID:
        choices = await turn.compute.run(find_choices, turn.curator, interaction)
        turn.record_interaction(reject_choices(interaction, choices), "importing.answer_change")
    else:
        unmatched, target = await turn.load_reviews(
            [interaction, turn.get_interaction(turn.get_item(item_id))]
        )
        turn.user.remove_interaction(turn.shelf, unmatched_id)
        turn.record_interaction(confirm_match(unmatched, target), "importing.answer_change")
    await prompt_next_match(turn, make_queue_key(interaction), remaining_count - 1)
