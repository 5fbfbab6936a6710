"""Elliptical messages whose intent depends on the dialogue state, which the parser lacks."""

import re
from dataclasses import replace

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.handlers.answers.choosing import pick_item
from docentbot.bot.dialogue.handlers.answers.comparison import detect_criterion, handle_comparison
from docentbot.bot.dialogue.handlers.answers.correction import handle_correction
from docentbot.bot.dialogue.handlers.answers.facts import (
    LastQuestion,
    answer_subjects,
    handle_question,
)
from docentbot.bot.dialogue.handlers.answers.subjects import resolve_mentions, resolve_subjects
from docentbot.bot.dialogue.handlers.answers.topics import infer_question_intent, mask_titles
from docentbot.bot.dialogue.handlers.answers.watchlist import handle_start
from docentbot.bot.dialogue.handlers.cards import show_card
from docentbot.bot.dialogue.handlers.rating import rate_item
from docentbot.bot.dialogue.views.navigation import FocusState
from docentbot.engine.nlu.intents import Intent
from docentbot.engine.nlu.message import ParsedMessage

_NEW_SUBJECT_PATTERN = re.compile(
    r"(?:(?:ok|okay|so),? )?(?:and|(?:and )?(?:what|how) about) (.+?)\W*", re.IGNORECASE
)
_SUCCESSOR_PATTERN = re.compile(
    r"(?:and |then |what about )*(?:the one )?(?:after (?:that|it)(?: one)?|then|then what)\W*"
)
_SELECTION_PATTERN = re.compile(
    r"(?:and |so |ok )?which(?: one| of (?:these|those|them|the two))?(?:'s| is) (?:\w+ ?){1,3}\W*"
)
_POLAR_QUESTION_PATTERN = re.compile(
    r"(?:(?:is|was|does|did|has) (?:it|that|this|\{title\}) [\w' -]{1,60}"
    r"|(?:is there|are there|does|do) (?!\w*(?:one|body|thing)\b|you\b)[\w' -]{1,40}"
    r" in (?:it|\{title\}))\?*"
)
_ANOTHER_PATTERN = re.compile(r"(?:(?:pick|try|give me) )?(?:another|next)(?: one)?(?: please)?\W*")
_YEAR_CORRECTION_PATTERN = re.compile(r"\bmeant? the (?:\d{4} (?:one|version)|one from \d{4})\W*$")
_IN_PROGRESS_PATTERN = re.compile(
    r"(?:i'?m|i am|we'?re|we are) (?:currently )?(?:reading|watching) \{title\}(?: now)?[.!]*"
)


async def handle_follow_up(turn: TurnContext, message: ParsedMessage) -> bool:
    """Handle `message` if its form and the state settle its intent; return whether they do."""
    focus, text = turn.get_state(FocusState), mask_titles(message)
    mention = message.mentions[0] if len(message.mentions) == 1 else None
    if focus.offered and focus.offered == focus.item_id and _ANOTHER_PATTERN.fullmatch(text):
        await pick_item(turn, focus.offered)
        return True
    if mention and mention.stars and mention.holder == "user" and mention.reference is not None:
        for choices in await resolve_mentions(turn, [mention]):
            await rate_item(turn, choices.items[0].id, mention.stars)
            return True
    if _YEAR_CORRECTION_PATTERN.search(text):
        return await handle_correction(turn, message)
    if _IN_PROGRESS_PATTERN.fullmatch(text):
        return await handle_start(turn, replace(message, intent=Intent.START_READING))
    if _SELECTION_PATTERN.fullmatch(text) and detect_criterion(message) != "taste":
        return await handle_comparison(turn, message)
    if await _repeat_question(turn, message):
        return True
    if mention is None or message.intent not in (Intent.REQUEST, Intent.OPINION):
        return False
    if not mention.is_example and _POLAR_QUESTION_PATTERN.fullmatch(text):
        return await handle_question(turn, replace(message, intent=infer_question_intent(text)))
    if mention.reference and mention.text == message.text.rstrip(".?!"):
        for choices in await resolve_subjects(turn, message):
            await show_card(turn, choices.items[0].id)
            return True
    return False


async def _repeat_question(turn: TurnContext, message: ParsedMessage) -> bool:
    """Repeat the last question if `message` only changes its title; return whether it does."""
    question = turn.get_state(LastQuestion)
    if question.item_id is None or question.item_id != turn.get_state(FocusState).item_id:
        return False
    if "next" in question.topics and _SUCCESSOR_PATTERN.fullmatch(mask_titles(message)):
        message = replace(message, mentions=())
    elif not (
        (match := _NEW_SUBJECT_PATTERN.fullmatch(message.text))
        and [mention.text for mention in message.mentions] == [match[1]]
    ):
        return False
    subjects = await resolve_subjects(turn, message)
    await answer_subjects(turn, subjects, question.topics, question.viewer_age)
    return True
