"""Separation of films from episodes in Netflix's viewing history, which has no type column."""

import re
from collections import Counter
from collections.abc import Iterable

from docentbot.engine.domain.history import HistoryRow
from docentbot.engine.importers.statuses import infer_list_status
from docentbot.engine.text.spelling import normalize_text

_SEASON = re.compile(
    r": (?:(?:season|series|part|volume|staffel|saison|temporada|stagione|seizoen) \d+"
    r"|limited series|miniseries?): |: episode \d+$",
    re.IGNORECASE,
)


def is_viewing_history(name: str, titles: Iterable[str]) -> bool:
    """Return whether the table `name`, which has only `titles` and dates, is Netflix's history.

    Its two headings are too common to identify it alone.
    """
    return infer_list_status(name) != "saved" and (
        "netflix" in normalize_text(name) or any(map(_SEASON.search, titles))
    )


def mark_episodes(rows: list[HistoryRow]) -> list[HistoryRow]:
    """Return `rows` as seen, with the problem "not_a_film" on each likely episode.

    Such a row is imported only if its whole title matches a film, and is never asked about.
    """
    titles = {row.item_query.title for row in rows}
    prefix_counts = Counter(title.partition(": ")[0] for title in titles if ": " in title)

    def is_episode(title: str) -> bool:
        """Return whether `title` names a season, lacks a show or shares its show with another."""
        show, separator, rest = title.partition(": ")
        return bool(separator) and (
            not show or ": " in rest or prefix_counts[show] > 1 or bool(_SEASON.search(title))
        )

    return [
        row._replace(
            status="seen",
            problem=row.problem or ("not_a_film" if is_episode(row.item_query.title) else None),
        )
        for row in rows
    ]
