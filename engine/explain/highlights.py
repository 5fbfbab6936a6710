"""Selects the quotations and facets that describe an item to one user."""

from collections.abc import Sequence

from docentbot.engine.ranking.context import RankingContext
from docentbot.engine.ranking.moods import get_item_facets
from docentbot.engine.ranking.picks import ReviewHighlights
from docentbot.engine.ranking.scorers.reviews import MIN_POSITIVE_SENTIMENT
from docentbot.engine.reviews.index import Quotation
lazy from docentbot.engine.reviews.polarity import score_polarity
lazy from docentbot.engine.reviews.quotations.vocabulary import tokenize_without_names


def select_review_highlights(context: RankingContext, index: int) -> ReviewHighlights:
    """Return the quotations and facets of the item at `index` for the user of `context`.

    A quotation about no appeal element is filler, and is omitted. One that contradicts the critics'
    consensus is returned only as the second of two.
    """
    user = context.user
    review_index = user.models.review_index
    ignores_critics = "critics" in user.profile.ignored_signals
    quotations = [
        quotation
        for quotation in review_index.get_quotations(index)
        if quotation.element and not (ignores_critics and quotation.kind == "critic")
    ]
    ranked_elements = context.element_preferences.ranked_elements if quotations else []
    quotations.sort(key=lambda quotation: ranked_elements.index(quotation.element or ""))
    consensus = float(review_index.critic_scores[index])
    critic = _select_quotation(quotations, "critic", consensus)
    audience = _select_quotation(quotations, "audience", 0 if critic else consensus)
    selected = [quotation for quotation in quotations if quotation in (critic, audience)]
    return ReviewHighlights(
        element=selected[0].element if selected else None,
        audience=audience,
        critic=critic,
        facets=get_item_facets(user.models, index),
    )


def _select_quotation(
    quotations: Sequence[Quotation], kind: str, consensus: float
) -> Quotation | None:
    """Return the first of `quotations` of `kind` that does not contradict `consensus`."""
    candidates = (quotation for quotation in quotations if quotation.kind == kind)
    return next(
        (quotation for quotation in candidates if not _contradicts(quotation, consensus)), None
    )


def _contradicts(quotation: Quotation, consensus: float) -> bool:
    """Return whether `consensus`, from -1 to 1 or NaN, is clear and opposite to `quotation`."""
    return (
        abs(consensus) >= MIN_POSITIVE_SENTIMENT
        and score_polarity(tokenize_without_names(quotation.text)) * consensus < 0
    )
