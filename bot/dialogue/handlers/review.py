"""/review: a user's text reviews, from which their preferred appeal elements are inferred."""

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.router import Router
from docentbot.bot.dialogue.verbs import Verb
from docentbot.bot.dialogue.views.keyboards import create_picks_button, create_star_row
from docentbot.bot.dialogue.views.navigation import create_back_button
from docentbot.bot.dialogue.views.title_lookup import is_uncataloged_title, resolve_title
from docentbot.engine.domain.facets import ELEMENTS
from docentbot.engine.reviews.lexicon import extract_appeal_profile

router = Router()

# A title may contain colons, so this many are tried as the title's delimiter.
MAX_TITLE_COLONS = 3
# Longer text may include words of the review, so it is never looked up.
MAX_LOOKUP_WORDS = 5


@router.register_command("review")
@router.register_action(Verb.REVIEW_BY_TITLE)
async def handle_review_command(turn: TurnContext, text: str) -> None:
    """Store the review in `text`, prompting for the title or the review if it is missing."""
    if not text:
        turn.expect_text(Verb.REVIEW_BY_TITLE)
        turn.send_message("review.usage")
        return
    title, review_text = await turn.compute.run(_split_title_and_review, turn, text)
    is_explicit = len(title.split()) <= MAX_LOOKUP_WORDS
    if review_text:
        if item := await resolve_title(
            turn, title, Verb.SAVE_REVIEW, review_text, is_explicit=is_explicit
        ):
            await save_review(turn, item.id, review_text)
    elif item := await resolve_title(turn, title, Verb.PROMPT_REVIEW, is_explicit=is_explicit):
        await prompt_review(turn, item.id)


@router.register_action(Verb.PROMPT_REVIEW)
async def prompt_review(turn: TurnContext, item_id: str) -> None:
    """Ask for a review of `item_id`, to be read from the user's next message."""
    (interaction,) = await turn.load_reviews([turn.get_interaction_by_id(item_id)])
    turn.expect_text(Verb.SAVE_REVIEW, item_id)
    remove_buttons = (
        [turn.create_button("review.remove", Verb.REMOVE_REVIEW, item_id)]
        if interaction.review
        else []
    )
    turn.send_message(
        "review.prompt", [[*remove_buttons, create_back_button(turn)]], interaction=interaction
    )


@router.register_action(Verb.SAVE_REVIEW)
async def save_review(turn: TurnContext, item_id: str, review_text: str) -> None:
    """Store `review_text` for `item_id` and report the appeal elements that it mentions."""
    interaction = turn.get_interaction_by_id(item_id)._replace(
        review=review_text, reviewed_at=turn.now, seen=True, in_progress=False
    )
    turn.record_interaction(interaction, "review.change")
    mention_counts, _ = await turn.compute.run(
        extract_appeal_profile, review_text, turn.curator.shelf.medium
    )
    elements = [name for name, count in zip(ELEMENTS, mention_counts, strict=True) if count]
    star_buttons = (
        create_star_row(turn, Verb.RATE_ITEM, item_id) if interaction.stars is None else []
    )
    next_step_row = [
        turn.create_button("taste.open", Verb.SHOW_TASTE_SUMMARY),
        create_picks_button(turn),
    ]
    turn.send_message(
        "review.thanks", [star_buttons, next_step_row], interaction=interaction, elements=elements
    )


@router.register_action(Verb.REMOVE_REVIEW)
async def remove_review(turn: TurnContext, item_id: str) -> None:
    """Delete the user's review of `item_id`."""
    interaction = turn.get_interaction_by_id(item_id)
    turn.record_interaction(
        interaction.with_review(None)._replace(reviewed_at=None), "review.removal_change"
    )
    turn.send_message("review.removed", [[create_back_button(turn)]], interaction=interaction)


def _split_title_and_review(turn: TurnContext, text: str) -> tuple[str, str]:
    """Split `text` into the title and the review, at a line break or a colon."""
    first_line = text.partition("\n")[0]
    parts = first_line.split(":")
    for part_count in range(min(len(parts), MAX_TITLE_COLONS), 0, -1):
        title = ":".join(parts[:part_count])
        match_result = turn.curator.title_search.find_exact(title)
        if match_result.candidates or is_uncataloged_title(turn, title):
            break
    return title, text[len(title) + 1 :].strip()
