"""/why: each signal's contribution to a recommendation, and buttons to correct it."""

from collections.abc import Sequence

from docentbot.bot.dialogue.context import StaleButtonError, TurnContext
from docentbot.bot.dialogue.handlers.cards import show_card
from docentbot.bot.dialogue.handlers.picks import show_picks
from docentbot.bot.dialogue.replies import Button
from docentbot.bot.dialogue.router import Router
from docentbot.bot.dialogue.user_profile import load_user_profile
from docentbot.bot.dialogue.verbs import Verb
from docentbot.bot.dialogue.views.explanations import explain_item, render_explanation
from docentbot.bot.dialogue.views.keyboards import create_number_rows, split_into_rows
from docentbot.bot.dialogue.views.navigation import FocusState, create_back_button
from docentbot.bot.dialogue.views.recommendations import RecommendationList
from docentbot.bot.dialogue.views.title_lookup import resolve_title
from docentbot.engine.ranking.picks import Explanation

router = Router()

MAX_MUTE_BUTTONS = 2


@router.register_command("why")
async def handle_why_command(turn: TurnContext, text: str) -> None:
    """Explain the title or list number in `text`, or offer the listed items if it is empty."""
    if not text:
        listed_ids = [
            listed_id
            for listed_id in turn.get_state(RecommendationList).item_ids
            if turn.curator.catalog.find_item(listed_id)
        ]
        choices = [turn.get_item(listed_id) for listed_id in listed_ids]
        turn.send_message(
            "explanation.usage",
            create_number_rows(turn, Verb.SHOW_EXPLANATION, listed_ids),
            items=listed_ids,
            choices=choices,
        )
    elif item_id := turn.get_state(FocusState).find_by_number(text):
        await show_explanation(turn, item_id)
    elif item := await resolve_title(turn, text, Verb.SHOW_EXPLANATION, is_explicit=True):
        await show_explanation(turn, item.id)


@router.register_action(Verb.SHOW_EXPLANATION)
async def show_explanation(turn: TurnContext, item_id: str) -> None:
    """Show the full explanation of `item_id` with its correction buttons."""
    if not turn.curator.catalog.find_item(item_id):
        await show_card(turn, item_id)
        return
    item = turn.get_item(item_id)
    explanation = await explain_item(turn, await load_user_profile(turn), item.id)
    navigation_row = [
        create_back_button(turn),
        turn.create_button("explanation.card", Verb.SHOW_CARD, item.id),
    ]
    turn.send_message(
        "explanation.details",
        [*_create_correction_rows(turn, explanation), navigation_row],
        items=[item.id],
        item=item,
        interaction=turn.get_interaction(item),
        explanation=explanation,
        sentences=render_explanation(turn, explanation),
    )


@router.register_action(Verb.MUTE_ITEM)
async def mute_item(turn: TurnContext, item_id: str) -> None:
    """Stop using `item_id` as evidence and show the updated recommendations."""
    interaction = turn.get_interaction(turn.get_item(item_id))
    muted_interaction = (
        interaction._replace(muted=True)
        if interaction.stars or interaction.saved_at
        else interaction
    )
    turn.record_interaction(muted_interaction._replace(marked=False), "explanation.mute_change")
    # Marks are not in the fingerprint, but the list's reasons may cite this one: force a rebuild.
    turn.get_state(RecommendationList).fingerprint = ""
    await show_picks(turn, preface=turn.renderer("explanation.muted", interaction=interaction))


@router.register_action(Verb.DEMOTE_GENRE)
async def demote_genre(turn: TurnContext, genre: str) -> None:
    """Rank `genre` lower for this user and show the updated recommendations."""
    if genre not in turn.curator.catalog.genre_names:
        raise StaleButtonError
    turn.user.update_preferences(fewer_genres=sorted({*turn.user.preferences.fewer_genres, genre}))
    turn.undo_description = turn.renderer("explanation.demote_change", genre=genre)
    await show_picks(turn, preface=turn.renderer("explanation.genre_demoted", genre=genre))


@router.register_action(Verb.IGNORE_CRITICS)
async def ignore_critics(turn: TurnContext) -> None:
    """Disable the critics signal for this user and show the updated recommendations."""
    turn.user.update_preferences(
        ignored_signals=sorted({*turn.user.preferences.ignored_signals, "critics"})
    )
    turn.undo_description = turn.renderer("explanation.critics_change")
    await show_picks(turn, preface=turn.renderer("explanation.critics_ignored"))


def _create_correction_rows(turn: TurnContext, explanation: Explanation) -> list[Sequence[Button]]:
    """Return buttons that mute an anchor, demote a genre or ignore the critics."""
    pick, preferences = explanation.pick, turn.user.preferences
    anchors = dict.fromkeys(
        anchor.item for reason in pick.reasons if reason.kind != "like" for anchor in reason.anchors
    )
    genres = [genre for genre in pick.item.genres if genre not in preferences.fewer_genres]
    mute_rows = [
        [turn.create_button("explanation.mute", Verb.MUTE_ITEM, anchor_item.id, item=anchor_item)]
        for anchor_item in anchors
    ]
    other_buttons = [
        turn.create_button("explanation.demote_genre", Verb.DEMOTE_GENRE, genre, genre=genre)
        for genre in genres[:3]
    ]
    has_critics = explanation.critic or any(
        contribution.signal == "critics" and contribution.effect is not None
        for contribution in explanation.contributions
    )
    if has_critics and "critics" not in preferences.ignored_signals:
        other_buttons.append(turn.create_button("explanation.ignore_critics", Verb.IGNORE_CRITICS))
    return [*mute_rows[:MAX_MUTE_BUTTONS], *split_into_rows(other_buttons, 2)]
