"""/taste: a summary of the user's inferred preferences."""

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.replies import Attachment
from docentbot.bot.dialogue.router import Router
from docentbot.bot.dialogue.user_profile import load_user_model, load_user_profile
from docentbot.bot.dialogue.verbs import Verb
from docentbot.bot.dialogue.views.genre_trends import GenreTrends, compute_genre_trends
from docentbot.bot.dialogue.views.keyboards import create_picks_button
lazy from docentbot.bot.dialogue.views.genre_chart import render_genre_chart

router = Router()


@router.register_command("taste")
@router.register_action(Verb.SHOW_TASTE_SUMMARY)
async def show_taste_summary(turn: TurnContext, text: str = "") -> None:
    """Send the user's taste summary, with a genre chart if the platform displays images."""
    user_profile = await load_user_profile(turn)
    if not (rating_count := user_profile.user.count_ratings(turn.shelf)):
        turn.send_message(
            "taste.unknown", [[turn.create_button("interview.begin", Verb.RUN_INTERVIEW)]]
        )
        return
    user_model = await load_user_model(turn, user_profile, wait=True)
    summary = await turn.compute.run(
        turn.curator.summarize_taste,
        user_profile.answers,
        profile=user_profile.profile,
        user_model=user_model,
    )
    trends = compute_genre_trends(turn.curator.catalog, user_profile.answers, user_model)
    if trends and turn.platform.shows_pictures:
        title = turn.renderer.render_plain("taste.chart_title", trends=trends)
        chart_png = await turn.compute.render_chart(
            _render_chart, trends, title, turn.renderer.render_plain("taste.next")
        )
        turn.send_message(
            "taste.chart_title", picture=Attachment("taste.png", chart_png), trends=trends
        )
        trends = None
    buttons = [
        turn.create_button(
            "settings.label", Verb.SHOW_SETTING_OPTIONS, "elements", name="elements"
        ),
        create_picks_button(turn),
    ]
    turn.send_message(
        "taste.summary", [buttons], taste=summary, trends=trends, rating_count=rating_count
    )


def _render_chart(trends: GenreTrends, title: str, forecast_label: str) -> bytes:
    """Return the PNG chart of `trends`. Defers the chart library's import to this call."""
    return render_genre_chart(trends, title, forecast_label)
