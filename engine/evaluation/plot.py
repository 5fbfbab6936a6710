"""The plot of nDCG@10 against the number of interview questions."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from docentbot.engine.evaluation.report import WHOLE_HISTORY, EvaluationReport


def plot_curves(report: EvaluationReport, shelf: str, path: Path) -> None:
    """Save the learning curves of `report` to `path`, with `shelf` in the title."""
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    full_history_ndcg = report.list_metrics[WHOLE_HISTORY].ndcg.value
    axes.axhline(full_history_ndcg, color="dimgrey", linestyle="--", label="Docent, whole history")
    for label, curve in ("Docent", report.curve), ("MovieTweeters", report.baseline_curve):
        values, margins = np.array(list(curve.values())).T
        (line,) = axes.plot(list(curve), values, marker="o", label=label)
        bounds = values - margins, values + margins
        axes.fill_between(list(curve), *bounds, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set_title(f"{shelf}: {report.test_user_count:,} test users, with 95% intervals")
    axes.set(xlabel="Questions asked", ylabel="nDCG@10", ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=150)
