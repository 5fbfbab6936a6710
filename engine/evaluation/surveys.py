"""Survey answers about lists, and their correlation with measured diversity."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.stats import spearmanr

from docentbot.engine.storage.surveys import SurveyResponse

QUESTIONS = ("novelty", "diversity", "satisfaction")
# With fewer surveys, a rank correlation is dominated by sampling noise.
MIN_SURVEYS = 5


class SurveySummary(NamedTuple):
    """The answer counts of one survey question."""

    no: int
    somewhat: int
    yes: int
    correlation: float | None
    """Spearman's, with measured diversity. None if the surveys are too few or all alike."""
    p_value: float | None


def summarize_surveys(surveys: Sequence[SurveyResponse]) -> dict[str, SurveySummary]:
    """Return the summary of `surveys` for each of `QUESTIONS`."""
    diversities = [survey.measured_diversity for survey in surveys]
    return {
        question: _summarize_answers([getattr(survey, question) for survey in surveys], diversities)
        for question in QUESTIONS
    }


def _summarize_answers(answers: list[int], diversities: list[float]) -> SurveySummary:
    """Count `answers` and correlate them with the measured `diversities`."""
    totals = answers.count(1), answers.count(2), answers.count(3)
    if len(answers) < MIN_SURVEYS or len(set(answers)) < 2 or len(set(diversities)) < 2:
        return SurveySummary(*totals, None, None)
    result = spearmanr(answers, diversities)
    return SurveySummary(*totals, float(result.statistic), float(result.pvalue))
