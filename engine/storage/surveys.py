"""MovieTweeters' survey of the perceived quality of a list, with its measured diversity."""

from typing import NamedTuple

from docentbot.engine.storage.database import Database, UnitOfWork


class SurveyResponse(NamedTuple):
    """A user's answers about one list, from 1 (no) to 3 (yes). Fields are column names."""

    novelty: int
    diversity: int
    satisfaction: int
    measured_diversity: float


def save_survey(
    unit_of_work: UnitOfWork, user_id: str, shelf: str, offered_at: float, response: SurveyResponse
) -> None:
    """Queue a write of the `response` of `user_id` to the survey offered at `offered_at`."""
    unit_of_work.queue_write(
        "INSERT OR REPLACE INTO surveys VALUES (?, ?, ?, ?, ?, ?, ?)",
        (user_id, shelf, offered_at, *response),
    )


async def load_surveys(database: Database, shelf: str) -> list[SurveyResponse]:
    """Return every survey response for `shelf`."""
    rows = await database.fetch_rows(
        f"SELECT {', '.join(SurveyResponse._fields)} FROM surveys WHERE shelf = ?", (shelf,)
    )
    return list(map(SurveyResponse._make, rows))
