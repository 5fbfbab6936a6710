"""Adding, changing and removing a rating."""

from dataclasses import replace

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.handlers.interview import is_interviewing
from docentbot.bot.dialogue.router import Router
from docentbot.bot.dialogue.verbs import Verb
from docentbot.bot.dialogue.views.keyboards import create_picks_button, create_star_row
from docentbot.bot.dialogue.views.navigation import FocusState, create_back_button
from docentbot.bot.dialogue.views.title_lookup import (
    TitleChoices,
    create_choice_button,
    find_title_choices,
    list_title_choices,
    look_up_choices,
    prompt_title_choice,
    resolve_title,
)
from docentbot.bot.dialogue.views.write_ins import draft_write_in, parse_title
from docentbot.engine.domain.items import Item, ItemQuery
from docentbot.engine.nlu.stars import StarRating, is_valid_stars, parse_stars, split_stars

router = Router()

MAX_SEQUEL_GAP_YEARS = 12


@router.register_command("rate")
@router.register_action(Verb.RATE_BY_TITLE)
async def handle_rate_command(turn: TurnContext, text: str) -> None:
    """Rate the title in `text`, prompting for the title or the stars if either is unclear."""
    if not text:
        turn.expect_text(Verb.RATE_BY_TITLE)
        turn.send_message("ratings.usage")
        return
    await rate_typed_title(turn, text, is_explicit=True)


async def rate_typed_title(turn: TurnContext, text: str, *, is_explicit: bool = False) -> None:
    """Rate the title in `text` with its trailing stars, prompting for whichever is unclear.

    `is_explicit` means that `text` is a command's argument, which permits a live look-up.
    """

    async def extend_choices(choices: TitleChoices) -> TitleChoices:
        """Return `choices`, with the results of a live look-up if one is permitted."""
        return await look_up_choices(turn, choices) if is_explicit else choices

    title, stars = split_stars(text)
    if not title or stars is None:
        if item := await resolve_title(turn, text, Verb.PROMPT_RATING, is_explicit=is_explicit):
            await prompt_rating(turn, item.id)
        return
    # The number may belong to the title, as in Apollo 13 or Toy Story 3.
    exact_match = await turn.compute.run(lambda: turn.curator.title_search.find_exact(text))
    numbered = await turn.compute.run(list_title_choices, turn, text, exact_match)
    choices = await find_title_choices(turn, title)
    is_bare_number = text.removeprefix(title).strip().isdigit()
    if numbered.items and (not is_valid_stars(stars) or choices.items[:1] == numbered.items[:1]):
        await _prompt_rating_of_choice(turn, await extend_choices(numbered))
    elif not is_valid_stars(stars):
        if is_bare_number and not choices.is_certain:
            choices = replace(choices, text=text)
        await _prompt_rating_of_choice(turn, await extend_choices(choices), invalid_stars=stars)
    elif is_bare_number and (numbered.items or _may_be_sequel(turn, choices, int(stars))):
        if choices.items:
            numbered = await extend_choices(numbered)
        else:
            choices = await extend_choices(choices)
        _prompt_number_or_stars(turn, numbered, choices, stars)
    elif choices.is_certain:
        await rate_item(turn, choices.items[0].id, stars)
    else:
        prompt_title_choice(turn, await extend_choices(choices), Verb.RATE_ITEM, stars)


async def _prompt_rating_of_choice(
    turn: TurnContext, choices: TitleChoices, invalid_stars: float | None = None
) -> None:
    """Send rating buttons if `choices` is certain, or else ask which title is meant."""
    if choices.is_certain:
        await prompt_rating(turn, choices.items[0].id, invalid_stars=invalid_stars)
    else:
        prompt_title_choice(turn, choices, Verb.PROMPT_RATING)


def _may_be_sequel(turn: TurnContext, choices: TitleChoices, number: int) -> bool:
    """Return whether the text of `choices`, followed by `number`, may be a sequel's title.

    Any film may have a second part. A higher number must continue a series that is recent.
    """
    catalog, item_query = turn.curator.catalog, parse_title(turn, choices.text)
    is_plain_title = item_query == ItemQuery(choices.text) and not choices.text[-1].isdigit()
    if turn.curator.shelf.medium == "book" or not is_plain_title:
        return False
    index = catalog.get_index(choices.items[0].id) if choices.items else None
    if index is None or catalog.series[index] < 0:
        return number == 2
    in_series = catalog.series == catalog.series[index]
    is_recent = catalog.years[in_series].max() >= catalog.years.max() - MAX_SEQUEL_GAP_YEARS
    is_next = number == 2 or (is_recent and number == in_series.sum() + 1)
    return bool(is_next and choices.items[0].series_number in (None, 1))


def _prompt_number_or_stars(
    turn: TurnContext, numbered: TitleChoices, choices: TitleChoices, stars: float
) -> None:
    """Ask whether a trailing number is part of a title in `numbered`, or `stars` for `choices`."""
    buttons = [
        create_choice_button(turn, numbered, item, Verb.PROMPT_RATING, item.id)
        for item in numbered.items
    ]
    items = list(choices.items or filter(None, [draft_write_in(turn, choices.text)]))
    buttons += [
        create_choice_button(
            turn,
            choices,
            item,
            Verb.RATE_ITEM,
            item.id,
            stars,
            template="ratings.stars_for",
            stars=stars,
        )
        for item in items
    ]
    offered_items = [*numbered.items, *choices.items]
    if write_in := draft_write_in(turn, numbered.text, offered_items):
        buttons.append(
            turn.create_button(
                "title_lookup.write_in", Verb.PROMPT_RATING, write_in.id, item=write_in
            )
        )
    turn.send_message(
        "ratings.sequel_or_stars_prompt",
        [[button] for button in buttons],
        items=filter(turn.curator.catalog.find_item, (item.id for item in offered_items)),
        sequel=next(iter(numbered.items), Item("", numbered.text)),
        item=next(iter(items), Item("", choices.text)),
        stars=stars,
    )


@router.register_action(Verb.RATE_ITEM)
async def rate_item(turn: TurnContext, item_id: str, stars: StarRating) -> None:
    """Record `stars` for `item_id` and send a confirmation."""
    previous = turn.get_interaction_by_id(item_id)
    interaction = previous if previous.stars == stars else previous.with_rating(stars, turn.now)
    turn.record_interaction(interaction, "ratings.change")
    focus = turn.get_state(FocusState)
    focus.rating, focus.card = None, interaction.item
    buttons = [
        [turn.create_button("review.write", Verb.PROMPT_REVIEW, item_id), create_back_button(turn)]
    ]
    if is_interviewing(turn):
        buttons = [
            [turn.create_button("interview.resume", Verb.RUN_INTERVIEW), create_picks_button(turn)]
        ]
    turn.send_message(
        "ratings.rated", buttons, interaction=interaction, previous_stars=previous.stars
    )


@router.register_action(Verb.MARK_SEEN)
async def mark_seen(turn: TurnContext, item_id: str) -> None:
    """Mark `item_id` as seen and prompt for a rating."""
    interaction = turn.get_interaction_by_id(item_id)
    turn.record_interaction(interaction.as_seen(), "ratings.seen_change")
    await prompt_rating(turn, item_id)


@router.register_action(Verb.PROMPT_RATING)
async def prompt_rating(
    turn: TurnContext, item_id: str, *, invalid_stars: float | None = None
) -> None:
    """Send rating buttons for `item_id`. `invalid_stars` is a typed out-of-range rating."""
    interaction, focus = turn.get_interaction_by_id(item_id), turn.get_state(FocusState)
    focus.question, focus.rating = None, interaction.item
    navigation_row = [create_back_button(turn)]
    if interaction.seen:
        navigation_row.insert(
            0,
            turn.create_button(
                "ratings.remove", Verb.REMOVE_RATING, interaction.item, interaction=interaction
            ),
        )
    star_rows = [
        create_star_row(turn, Verb.RATE_ITEM, interaction.item, half_stars=half_stars)
        for half_stars in (False, True)
    ]
    turn.send_message(
        "ratings.stars_prompt",
        [*star_rows, navigation_row],
        items=[interaction.item],
        interaction=interaction,
        invalid_stars=invalid_stars,
    )


@router.register_action(Verb.REMOVE_RATING)
async def remove_rating(turn: TurnContext, item_id: str) -> None:
    """Remove the user's rating of `item_id`."""
    interaction = turn.get_interaction_by_id(item_id)
    turn.record_interaction(interaction.clear_rating(), "ratings.removal_change")
    turn.get_state(FocusState).rating = None
    turn.send_message("ratings.removed", [[create_back_button(turn)]], interaction=interaction)


@router.register_listener
async def handle_typed_stars(turn: TurnContext, text: str) -> bool:
    """Handle `text` as the answer to a rating prompt; return whether it was one."""
    item_id, stars = turn.get_state(FocusState).rating, parse_stars(text)
    if item_id is None or stars is None:
        return False
    await rate_item(turn, item_id, stars)
    return True
