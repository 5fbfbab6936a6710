"""An item's card and its actions."""

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.replies import Button
from docentbot.bot.dialogue.router import Router
from docentbot.bot.dialogue.user_profile import load_user_profile
from docentbot.bot.dialogue.verbs import Verb
from docentbot.bot.dialogue.views.explanations import summarize_item
from docentbot.bot.dialogue.views.navigation import FocusState, create_back_button
from docentbot.bot.dialogue.views.search_links import build_search_urls, get_country_code
from docentbot.bot.dialogue.views.write_ins import send_write_in_card
from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.domain.items import Item

router = Router()


@router.register_action(Verb.SHOW_CARD)
@router.register_action(Verb.SHOW_ITEM)
async def show_card(turn: TurnContext, item_id: str) -> None:
    """Show the card of `item_id` and give it the focus."""
    # A write-in's id may be the former id of an item that the shelf has gained.
    if not (
        item := turn.find_shelf_item(item_id)
        or turn.find_shelf_item(turn.get_interaction_by_id(item_id).item)
    ):
        send_write_in_card(turn, item_id)
        return
    interaction, focus = turn.get_interaction(item), turn.get_state(FocusState)
    focus.set_list(focus.listed)
    focus.card = item.id
    sentence_count = turn.user.preferences.explanation_length
    # An item in the overlay has no index, and so no predictions, until the next build.
    index = turn.curator.catalog.get_index(item.id)
    stars, sentences = (
        (None, [])
        if index is None
        else await summarize_item(turn, await load_user_profile(turn), interaction, sentence_count)
    )
    detail_row = [
        turn.create_button("card.why", Verb.SHOW_EXPLANATION, item.id),
        turn.create_button("card.like", Verb.SHOW_SIMILAR_PICKS, item.id),
    ]
    navigation_row = [create_back_button(turn)]
    if item.id in focus.listed[:-1]:
        next_id = focus.listed[focus.listed.index(item.id) + 1]
        navigation_row.append(turn.create_button("common.next", Verb.SHOW_CARD, next_id))
    turn.send_message(
        "card.card",
        [
            _create_feedback_row(turn, interaction),
            [] if index is None else detail_row,
            create_link_row(turn, item),
            navigation_row,
        ],
        items=[item.id],
        posters=[item.image],
        item=item,
        interaction=interaction,
        stars=stars,
        sentences=sentences,
        is_bundle=index is not None and turn.curator.catalog.bundles[index],
    )


@router.register_action(Verb.SET_SAVED)
async def set_saved(turn: TurnContext, item_id: str, is_saved: bool) -> None:
    """Add `item_id` to the watchlist or remove it, according to `is_saved`."""
    interaction = turn.get_interaction_by_id(item_id)
    if is_saved:
        turn.record_interaction(interaction.as_saved(turn.now), "card.save_change")
    else:
        turn.record_interaction(interaction.as_unlisted(), "card.unsave_change")
    turn.send_toast("card.saved" if is_saved else "card.unsaved")
    await show_card(turn, item_id)


@router.register_action(Verb.SET_DISMISSED)
async def set_dismissed(turn: TurnContext, item_id: str, is_dismissed: bool) -> None:
    """Dismiss or restore `item_id`, according to `is_dismissed`."""
    interaction = turn.get_interaction_by_id(item_id)
    if is_dismissed:
        turn.record_interaction(interaction.as_dismissed(), "card.dismiss_change")
    else:
        turn.record_interaction(interaction._replace(dismissed=False), "card.restore_change")
    await show_card(turn, item_id)


@router.register_listener
async def handle_typed_number(turn: TurnContext, text: str) -> bool:
    """Show the card of the listed item numbered `text`; return whether there is one."""
    item_id = turn.get_state(FocusState).find_by_number(text)
    if item_id is None:
        return False
    await show_card(turn, item_id)
    return True


def create_link_row(turn: TurnContext, item: Item) -> list[Button]:
    """Return the search links for `item`, and a button to set the country if they lack one."""
    country_code = get_country_code(turn)
    search_urls = build_search_urls(item, turn.curator.shelf.medium, country_code)
    buttons = [
        Button(turn.renderer.render_plain("card.search_link", kind=kind), url=url)
        for kind, url in search_urls.items()
    ]
    if "watch" in search_urls and not country_code:
        buttons.append(turn.create_button("card.set_country", Verb.PROMPT_COUNTRY, item.id))
    return buttons


def _create_feedback_row(turn: TurnContext, interaction: Interaction) -> list[Button]:
    """Return Rate and Review buttons for a seen item, or else Save, Seen and Dismiss."""
    if interaction.seen:
        return [
            turn.create_button(
                "card.rate", Verb.PROMPT_RATING, interaction.item, interaction=interaction
            ),
            turn.create_button("review.write", Verb.PROMPT_REVIEW, interaction.item),
        ]
    is_saved = interaction.saved_at is not None
    return [
        turn.create_button(
            "card.save", Verb.SET_SAVED, interaction.item, int(not is_saved), is_saved=is_saved
        )
        if not interaction.in_progress
        else turn.create_button("card.in_progress", Verb.SET_SAVED, interaction.item, 0),
        turn.create_button("card.seen", Verb.MARK_SEEN, interaction.item),
        turn.create_button(
            "card.dismiss",
            Verb.SET_DISMISSED,
            interaction.item,
            int(not interaction.dismissed),
            is_dismissed=interaction.dismissed,
        ),
    ]
