"""Resolution of the opinions in a message to items, for storage or for confirmation."""

from dataclasses import dataclass, field, replace

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.views.title_lookup import TitleChoices, find_title_choices
from docentbot.engine.domain.items import Item
from docentbot.engine.nlu.message import Mention, Opinion, ParsedMessage
from docentbot.engine.nlu.resolution import ResolutionContext, resolve_mention
from docentbot.engine.text.spelling import make_fuzzy_key

# A title is stored without confirmation only if its span is a title with this probability.
MIN_STORED_CONFIDENCE = 0.65
MAX_CONFIRMATIONS = 3


@dataclass
class ResolvedOpinions:
    """The user's asserted opinions, by how surely each one's item is known."""

    certain: list[tuple[Item, Mention]] = field(default_factory=list)
    uncertain: list[tuple[TitleChoices, Opinion]] = field(default_factory=list)
    unresolved: list[Mention] = field(default_factory=list)
    """References such as "the second one" that denote no item."""


async def resolve_opinions(
    turn: TurnContext, message: ParsedMessage, context: ResolutionContext
) -> ResolvedOpinions:
    """Resolve the opinions that the user asserts in `message`, with references in `context`."""
    opinions = ResolvedOpinions()
    for mention in message.mentions:
        opinion = mention.opinion
        if not mention.is_asserted or mention.holder != "user" or opinion in (None, "reading"):
            continue
        assert opinion is not None
        if mention.reference is None:
            choices = await _find_mention_choices(turn, mention)
            if choices.is_certain:
                opinions.certain.append((choices.items[0], mention))
            else:
                opinions.uncertain.append((choices, opinion))
        elif item := resolve_mention(turn.curator.catalog, mention, context):
            opinions.certain.append((item, mention))
        else:
            opinions.unresolved.append(mention)
    # Beside a long request, a question for every title would bury the picks.
    if message.constraints.is_tentative:
        matched = [(choices, opinion) for choices, opinion in opinions.uncertain if choices.items]
        opinions.uncertain = [pair for pair in matched if pair[1] != "seen"][:MAX_CONFIRMATIONS]
    return opinions


async def _find_mention_choices(turn: TurnContext, mention: Mention) -> TitleChoices:
    """Return the items that `mention` may name. They are certain only beyond doubt."""
    choices = await find_title_choices(turn, mention.text)
    if mention.needs_confirmation:
        return replace(choices, is_certain=False)
    if any(not turn.curator.catalog.find_item(item.id) for item in choices.items):
        return choices
    if mention.candidates:
        is_confident = mention.confidence >= MIN_STORED_CONFIDENCE
        return replace(choices, is_certain=choices.is_certain and is_confident)
    # The parser rejected the fuzzy matches. Suggest those that lack only a year or a number.
    key = make_fuzzy_key(mention.text)
    items = [item for item in choices.items if key.startswith(make_fuzzy_key(item.title))]
    return TitleChoices(mention.text, items)
