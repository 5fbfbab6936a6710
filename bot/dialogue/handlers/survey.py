"""The three-question MovieTweeters survey about a list revised after a follow."""

from docentbot.bot.dialogue.context import StaleButtonError, TurnContext
from docentbot.bot.dialogue.replies import Button
from docentbot.bot.dialogue.router import Router
from docentbot.bot.dialogue.user_profile import hash_values
from docentbot.bot.dialogue.verbs import Verb
from docentbot.bot.dialogue.views.recommendations import RecommendationList
from docentbot.engine.storage.surveys import SurveyResponse, save_survey

router = Router()

QUESTIONS = ("novelty", "diversity", "satisfaction")
ANSWER_VALUES = ("1", "2", "3")
OFFER_INTERVAL_SECONDS = 30 * 24 * 3600
OFFER_KEY = "survey"


def create_survey_row(turn: TurnContext, recommendations: RecommendationList) -> list[Button]:
    """Return the survey button, which is shown on one revised list until it is answered."""
    if recommendations.trigger != "followed" or len(recommendations.rows) < 2:
        return []
    user_state, list_hash = turn.user.dialogue_states, hash_values(recommendations.item_ids)
    if (
        OFFER_KEY not in user_state
        or turn.now - user_state[OFFER_KEY]["at"] > OFFER_INTERVAL_SECONDS
    ):
        diversity = turn.curator.compute_diversity(recommendations.item_ids)
        user_state[OFFER_KEY] = {"at": turn.now, "page": list_hash, "diversity": diversity}
    if user_state[OFFER_KEY].get("page") != list_hash:
        return []
    return [turn.create_button("survey.invitation", Verb.RUN_SURVEY, list_hash, "")]


@router.register_action(Verb.RUN_SURVEY)
async def run_survey(turn: TurnContext, list_hash: str, answers: str) -> None:
    """Ask the next question or save the survey. `answers` has one digit per answer so far."""
    offer = turn.user.dialogue_states.get(OFFER_KEY, {})
    if (
        offer.get("page") != list_hash
        or len(answers) > len(QUESTIONS)
        or set(answers) - set(ANSWER_VALUES)
    ):
        raise StaleButtonError
    navigation_row = [turn.create_button("common.back_to_picks", Verb.RETURN_TO_LIST)]
    if len(answers) < len(QUESTIONS):
        buttons = [
            turn.create_button(
                "survey.answer", Verb.RUN_SURVEY, list_hash, answers + value, value=value
            )
            for value in ANSWER_VALUES
        ]
        turn.send_message(
            "survey.question",
            [buttons, navigation_row],
            name=QUESTIONS[len(answers)],
            number=len(answers) + 1,
        )
        return
    survey = SurveyResponse._make([*map(int, answers), offer["diversity"]])
    save_survey(turn.unit_of_work, turn.user.id, turn.shelf, offer["at"], survey)
    del offer["page"]
    turn.send_message("survey.thanks", [navigation_row])
