"""The genre chart as a PNG that is legible at the width of a phone."""

from io import BytesIO

from matplotlib import rc_context
from matplotlib.figure import Figure

from docentbot.bot.dialogue.views.genre_trends import GenreTrends

HISTORY_COLOR, FORECAST_COLOR = "#4878a8", "#e08a3c"
CHART_STYLE = {
    "font.size": 13,
    "text.parse_math": False,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
}


def render_genre_chart(trends: GenreTrends, title: str, forecast_label: str) -> bytes:
    """Return a PNG chart of `trends` with the heading `title`."""
    with rc_context(CHART_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(6, 1.2 + 0.75 * len(trends.rows)), layout="constrained")
        figure.suptitle(title, fontweight="bold", fontsize=14)
        if trends.periods:
            _plot_time_series(figure, trends, forecast_label)
        else:
            _plot_overall_shares(figure, trends)
        buffer = BytesIO()
        figure.savefig(buffer, format="png", dpi=150)
    return buffer.getvalue()


def _plot_time_series(figure: Figure, trends: GenreTrends, forecast_label: str) -> None:
    """Plot one bar chart per genre on a shared scale; six crossing lines would be illegible."""
    period_count = len(trends.periods)
    subplots = figure.subplots(len(trends.rows), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, row in zip(subplots, trends.rows, strict=True):
        axes.bar(range(period_count), row.past, color=HISTORY_COLOR)
        forecast_bar = axes.bar([period_count + 0.5], [row.share], color=FORECAST_COLOR)
        axes.bar_label(forecast_bar, [f"{row.share:.0%}"])
        axes.set_ylabel(row.genre[:16], rotation=0, ha="right", va="center")
        axes.tick_params(left=False, labelleft=False, bottom=False)
        axes.margins(y=0.3)
    ticks = [0, period_count // 2] if period_count > 5 else [0]
    labels = [f"{trends.periods[tick]:%b %Y}" for tick in ticks]
    subplots[-1].set_xticks([*ticks, period_count + 0.5], [*labels, forecast_label])


def _plot_overall_shares(figure: Figure, trends: GenreTrends) -> None:
    """Plot each genre's overall share as a horizontal bar."""
    axes, rows = figure.subplots(), trends.rows[::-1]
    bars = axes.barh(
        [row.genre[:16] for row in rows], [row.share for row in rows], color=HISTORY_COLOR
    )
    axes.bar_label(bars, [f"{row.share:.0%}" for row in rows], padding=4)
    axes.tick_params(left=False, bottom=False, labelbottom=False)
    axes.spines["bottom"].set_visible(False)
    axes.margins(x=0.15)
