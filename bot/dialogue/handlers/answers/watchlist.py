"""Typed commands that save, remove or start a title."""

import re

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.handlers.answers.facts import answer_subjects
from docentbot.bot.dialogue.handlers.answers.subjects import prompt_subject, resolve_subjects
from docentbot.bot.dialogue.handlers.answers.topics import mask_titles
from docentbot.bot.dialogue.handlers.browsing import get_watchlist_ids, show_watchlist
from docentbot.bot.dialogue.handlers.cards import show_card
from docentbot.bot.dialogue.handlers.interview import is_interviewing
from docentbot.bot.dialogue.router import Router
from docentbot.bot.dialogue.verbs import Verb
from docentbot.bot.dialogue.views.keyboards import create_picks_button
from docentbot.bot.dialogue.views.navigation import FocusState
from docentbot.bot.dialogue.views.title_lookup import TitleChoices, prompt_title_choice
from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.nlu.message import ParsedMessage
from docentbot.engine.nlu.title_slots import extract_title_slot

router = Router()

# The classifier is statistical, so a change also requires wording that asks for it.
_SAVE_PATTERN = re.compile(
    r"\b(?:save|add|\w*list|later|remember|remind|bookmark|keep|put|queue|note|tbr|want to)\b"
)
_REMOVE_PATTERN = re.compile(r"\b(?:remove|delete|drop|off|un\w+|clear|forget|erase|rid|scratch)\b")
_START_PATTERN = re.compile(r"reading|watching|start|beg[aiu]n|through|middle of|chapter|picked up")
_UNASSERTED_PATTERN = re.compile(
    r"\b(?:don'?t(?! (?:let me )?forget)|do not|didn'?t|haven'?t|not|never|should|shall|if|whether"
    r"|might|maybe|thinking|did (?:i|you)|how (?:do|can)|(?:he|she|they)(?:'s|'re| is| are)"
    r"|my \w+ (?:is|has|started))\b"
)
_RATING_PATTERN = re.compile(r"\b(?:\w*rat(?:e|ed|ings?)|stars?|score|history|seen|watched)\b")
_EVERYTHING_PATTERN = re.compile(r"\b(?:all|everything|whole|entire|clear|empty)\b")


async def handle_save(turn: TurnContext, message: ParsedMessage) -> bool:
    """Save the titles in `message`. Return False if it does not ask for that."""
    if not _SAVE_PATTERN.search(_get_command_text(message)):
        return False
    interactions, subjects = await _resolve_targets(turn, message)
    saved = [interaction.as_saved(turn.now) for interaction in interactions]
    await store_interactions(turn, saved)
    _prompt_unresolved(turn, subjects, Verb.SET_SAVED, 1)
    return True


async def handle_start(turn: TurnContext, message: ParsedMessage) -> bool:
    """Mark the titles in `message` as in progress. Return False if it does not ask for that."""
    text = _get_command_text(message)
    if not _START_PATTERN.search(text) or not (message.mentions or "{title}" in text):
        return False
    interactions, subjects = await _resolve_targets(turn, message)
    await store_interactions(turn, [interaction.as_in_progress() for interaction in interactions])
    _prompt_unresolved(turn, subjects, Verb.START_ITEM)
    return True


@router.register_action(Verb.START_ITEM)
async def start_item(turn: TurnContext, item_id: str) -> None:
    """Mark `item_id` as in progress."""
    await store_interactions(turn, [turn.get_interaction_by_id(item_id).as_in_progress()])


async def handle_removal(turn: TurnContext, message: ParsedMessage) -> bool:
    """Remove the titles in `message` from the watchlist, or remove their ratings if it says so."""
    text = _get_command_text(message)
    if not _REMOVE_PATTERN.search(text):
        return False
    if _EVERYTHING_PATTERN.search(text) and "{title}" not in text:
        turn.send_message("answers.bulk_removal")
        await show_watchlist(turn)
        return True
    interactions, subjects = await _resolve_targets(turn, message)
    is_rating = bool(_RATING_PATTERN.search(text))
    await _remove_interactions(turn, interactions, is_rating)
    _prompt_unresolved(turn, subjects, Verb.REMOVE_ITEM, int(is_rating))
    return True


@router.register_action(Verb.REMOVE_ITEM)
async def remove_item(turn: TurnContext, item_id: str, is_rating: bool) -> None:
    """Remove the rating of `item_id` if `is_rating`, or else take it off the watchlist."""
    await _remove_interactions(turn, [turn.get_interaction_by_id(item_id)], is_rating)


async def store_interactions(turn: TurnContext, interactions: list[Interaction]) -> None:
    """Store `interactions` as one undoable change, and confirm it. Do nothing if it is empty."""
    if not interactions:
        return
    stored = turn.user.get_interactions(turn.shelf)
    if len(interactions) == 1 and stored.get(interactions[0].item) == interactions[0]:
        await show_card(turn, interactions[0].item)
        return
    for interaction in interactions:
        turn.user.put_interaction(interaction)
    turn.undo_description = turn.renderer("answers.change", interactions=interactions)
    confirm_change(turn, turn.renderer("answers.stored", interactions=interactions), interactions)


def confirm_change(turn: TurnContext, text: str, interactions: list[Interaction]) -> None:
    """Send `text`, which describes the change to `interactions`, and focus the last of them."""
    next_step_button = (
        turn.create_button("interview.resume", Verb.RUN_INTERVIEW)
        if is_interviewing(turn)
        else create_picks_button(turn)
    )
    last_id = interactions[-1].item
    review_button = (
        turn.create_button("answers.details", Verb.SHOW_CARD, last_id)
        if interactions[-1].seen or interactions[-1].dismissed
        else turn.create_button("answers.watchlist", Verb.SHOW_WATCHLIST)
    )
    turn.get_state(FocusState).set_item(last_id)
    turn.send_message(
        "answers.confirmation",
        [[review_button, next_step_button]],
        items=filter(turn.curator.catalog.find_item, (record.item for record in interactions)),
        text=text,
    )


async def _remove_interactions(
    turn: TurnContext, interactions: list[Interaction], is_rating: bool
) -> None:
    """Clear the ratings of `interactions` if `is_rating`, or else take them off the watchlist."""
    watchlist_ids, removed = get_watchlist_ids(turn), []
    for interaction in interactions:
        if interaction.seen if is_rating else interaction.item in watchlist_ids:
            removed.append(interaction.clear_rating() if is_rating else interaction.as_unlisted())
            turn.user.put_interaction(removed[-1])
            continue
        buttons = [turn.create_button("answers.watchlist", Verb.SHOW_WATCHLIST)]
        if interaction.seen:
            buttons.append(
                turn.create_button(
                    "ratings.remove", Verb.REMOVE_RATING, interaction.item, interaction=interaction
                )
            )
        turn.send_message(
            "answers.nothing_to_remove", [buttons], interaction=interaction, is_rating=is_rating
        )
    if removed:
        context = {"interactions": removed, "is_rating": is_rating}
        turn.undo_description = turn.renderer("answers.removal_change", **context)
        confirm_change(turn, turn.renderer("answers.removed", **context), removed)


async def _resolve_targets(
    turn: TurnContext, message: ParsedMessage
) -> tuple[list[Interaction], list[TitleChoices] | None]:
    """Return the interactions to change for `message`, and all of its subjects.

    If `message` is a question, a negation or about someone else, answer about the titles
    instead, and return no interactions and None.
    """
    subjects = await resolve_subjects(turn, message)
    if _UNASSERTED_PATTERN.search(text := _get_command_text(message)):
        await answer_subjects(turn, subjects, ["prediction" if "should" in text else "status"])
        return [], None
    item_ids = dict.fromkeys(choices.items[0].id for choices in subjects if choices.is_certain)
    return [turn.get_interaction_by_id(item_id) for item_id in item_ids], subjects


def _prompt_unresolved(
    turn: TurnContext, subjects: list[TitleChoices] | None, verb: Verb, *arguments: object
) -> None:
    """Prompt for each doubtful one of `subjects`, or for a title if `subjects` is empty."""
    if subjects == []:
        prompt_subject(turn, verb, *arguments)
    for choices in subjects or ():
        if not choices.is_certain:
            prompt_title_choice(turn, choices, verb, *arguments)


def _get_command_text(message: ParsedMessage) -> str:
    """Return `mask_titles(message)`, with a title that the linker did not find masked too."""
    slot_text = extract_title_slot(message.text) if not message.mentions else None
    text = mask_titles(message)
    return text.replace(slot_text.lower(), "{title}", 1) if slot_text else text
