"""An item's explanation, rendered at the length that the user has configured."""

from functools import partial

from markupsafe import Markup

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.user_profile import UserProfile, load_user_model
from docentbot.bot.dialogue.views.reasons import CardReasons, render_card_reasons
from docentbot.bot.dialogue.views.recommendations import RecommendationList
from docentbot.engine.curator import Curator
from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.domain.item_filter import NO_FILTER
from docentbot.engine.ranking.picks import FACTUAL_REASON_KINDS, Explanation, ReviewHighlights

MAX_SENTENCES = 3


async def explain_item(turn: TurnContext, user_profile: UserProfile, item_id: str) -> Explanation:
    """Return the explanation of `item_id`, under the current list's filter if it is listed."""
    recommendations = turn.get_state(RecommendationList)
    return await turn.compute.query_curator(
        Curator.explain,
        turn.curator,
        user_profile.answers,
        item_id,
        profile=user_profile.profile,
        user_model=await load_user_model(turn, user_profile),
        item_filter=recommendations.item_filter
        if item_id in recommendations.item_ids
        else NO_FILTER,
    )


async def summarize_item(
    turn: TurnContext, user_profile: UserProfile, interaction: Interaction, sentence_count: int
) -> tuple[float | None, list[Markup]]:
    """Return the predicted stars and explanation sentences for the item of `interaction`.

    An item in the current list reuses the reasons for which it was recommended.
    """
    recommendations = turn.get_state(RecommendationList)
    row = next((row for row in recommendations.rows if row.item == interaction.item), None)
    if (
        row
        and row.card_reasons
        and not _has_feedback(interaction)
        and recommendations.is_valid(turn, user_profile, ignore_listed=True)
    ):
        find_highlights = partial(
            turn.curator.get_review_highlights,
            user_profile.answers,
            interaction.item,
            profile=user_profile.profile,
        )
        # The call is slow enough to offload only when it analyzes the user's reviews.
        highlights = (
            await turn.compute.run(find_highlights)
            if user_profile.profile.reviews
            else find_highlights()
        )
        return row.stars, _combine_sentences(turn, row.card_reasons, highlights, sentence_count)
    explanation = await explain_item(turn, user_profile, interaction.item)
    return explanation.pick.stars, render_explanation(turn, explanation, sentence_count)


def render_explanation(
    turn: TurnContext, explanation: Explanation, sentence_count: int = MAX_SENTENCES
) -> list[Markup]:
    """Return at most `sentence_count` sentences for `explanation`."""
    reasons = explanation.pick.reasons
    if _has_feedback(turn.get_interaction(explanation.pick.item)):
        reasons = tuple(reason for reason in reasons if reason.kind in FACTUAL_REASON_KINDS)
    return _combine_sentences(
        turn, render_card_reasons(turn.renderer, reasons), explanation, sentence_count
    )


def _has_feedback(interaction: Interaction) -> bool:
    """Return whether the item was rated or dismissed, so that only facts are shown."""
    return bool(interaction.dismissed or interaction.stars)


def _combine_sentences(
    turn: TurnContext, card_reasons: CardReasons, highlights: ReviewHighlights, sentence_count: int
) -> list[Markup]:
    """Return the primary reason, then the quotations, padded with secondary reasons."""
    quotations = [
        turn.renderer("card.quotation", quotation=quotation, element=highlights.element)
        for quotation in filter(None, (highlights.critic, highlights.audience))
    ][: sentence_count - 1]
    secondary_sentences = list(map(Markup, card_reasons.secondary))
    if highlights.facets and not card_reasons.mentions_facets:
        secondary_sentences.append(turn.renderer("card.facet_highlights", facets=highlights.facets))
    return [
        Markup(card_reasons.primary),
        *secondary_sentences[: sentence_count - 1 - len(quotations)],
        *quotations,
    ]
