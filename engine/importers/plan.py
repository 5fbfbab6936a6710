"""The dry run of an import: the outcome of every row, and the resulting interactions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from docentbot.engine.curator import Curator
from docentbot.engine.domain.history import History, HistoryRow, RowProblem, StatusAnswer
from docentbot.engine.domain.interaction import Interaction, join_reviews
from docentbot.engine.importers.cells import to_stars
from docentbot.engine.importers.row_matching import MatchStatus, RowMatcher

InteractionLoader = Callable[[str], Mapping[str, Interaction]]
"""Returns a user's interactions on the named shelf, keyed by item id."""

_DAY_SECONDS = 86_400


class RowOutcome(NamedTuple):
    """The result of matching and interpreting one row."""

    row: HistoryRow
    match_status: MatchStatus
    interaction: Interaction | None = None
    """The interaction from this row alone, with the catalog's item id if it is matched."""
    problem: RowProblem | None = None


@dataclass
class ImportPlan:
    """The changes that an import would make, with the outcome of each row."""

    outcomes: list[RowOutcome]
    """One per row, in file order."""
    changes: list[Interaction] = field(default_factory=list)
    """The interactions to store: those that are new or differ from the stored ones."""
    effect_counts: Counter[str] = field(default_factory=Counter)
    """The number of items that each kind of change affects; see `_list_effects`."""

    @property
    def status_counts(self) -> Counter[MatchStatus]:
        return Counter(outcome.match_status for outcome in self.outcomes)

    @property
    def problem_counts(self) -> Counter[RowProblem]:
        return Counter(outcome.problem for outcome in self.outcomes if outcome.problem)


def plan_import(
    history: History,
    shelf: str,
    curators: Mapping[str, Curator],
    load_interactions: InteractionLoader,
    now: float,
) -> ImportPlan:
    """Return the plan for merging `history` into the result of `load_interactions`.

    Rows are matched to `shelf`, except in a Docent export, where each row names its shelf.
    """
    rows = [] if history.source == "Docent" else history.rows
    matchers = {
        name: RowMatcher(curator, load_interactions(name), rows)
        for name, curator in curators.items()
    }
    answers = history.answers_by_status
    plan = ImportPlan(
        [
            _restore_row(row, row.interaction, matchers.get(row.interaction.shelf))
            if row.interaction
            else _interpret_row(row, history, answers, matchers[shelf], now)
            for row in history.rows
        ]
    )
    for interaction in _merge_outcomes(plan.outcomes):
        before = load_interactions(interaction.shelf).get(interaction.item)
        after = interaction
        if before:
            feedback = interaction._replace(review=None, reviewed_at=None)
            after = before.merge_with(feedback).with_later_review(interaction)
        plan.effect_counts.update(
            _list_effects(before or Interaction(*interaction[:3]), interaction, after)
        )
        if after != before and not after.is_empty:
            plan.changes.append(after)
    return plan


def _restore_row(row: HistoryRow, stored: Interaction, matcher: RowMatcher | None) -> RowOutcome:
    """Return the outcome for `row` of a Docent export, updating the id of `stored` if needed."""
    match_status, interaction = matcher.match_row(row) if matcher else ("unmatched", stored)
    is_renamed = match_status == "matched" and interaction.item != stored.item
    return RowOutcome(
        row, match_status, stored.with_identity(interaction) if is_renamed else stored
    )


def _interpret_row(
    row: HistoryRow,
    history: History,
    answers: Mapping[str, StatusAnswer],
    matcher: RowMatcher,
    now: float,
) -> RowOutcome:
    """Match `row` and convert its rating, status and review to an interaction.

    `answers` gives the user's meaning of each unrecognized status.
    """
    if row.problem and row.problem != "not_a_film":
        return RowOutcome(row, "skipped", problem=row.problem)
    status = answers.get(row.unknown_status, "skip") if row.unknown_status else row.status
    if status == "skip":
        return RowOutcome(row, "skipped", problem=row.problem or "other_shelf")
    max_score = row.max_score or history.max_score or 10
    if row.score and row.score > max_score:
        return RowOutcome(row, "skipped", problem="rating")
    match_status, interaction = matcher.match_row(row)
    if match_status == "skipped" or (row.problem and match_status != "matched"):
        return RowOutcome(row, "skipped", problem="not_a_film")
    # Ignore future dates, which would take precedence over every later rating.
    time = row.time if row.time and 0 < row.time < now + _DAY_SECONDS else None
    interaction = interaction._replace(review=row.review) if row.review else interaction
    if row.score:
        return RowOutcome(
            row, match_status, interaction.with_rating(to_stars(row.score, max_score), time)
        )
    match status or ("seen" if row.review else history.purpose):
        case "saved":
            interaction = interaction._replace(saved_at=time or now)
        case "dropped":
            interaction = interaction._replace(dismissed=True)
        case "in_progress":
            interaction = interaction.as_in_progress()
        case "unseen":
            interaction = interaction._replace(seen=False)
        case _:
            interaction = interaction._replace(seen=True, rated_at=time, marked=status == "liked")
    return RowOutcome(row, match_status, interaction)


def _merge_outcomes(outcomes: list[RowOutcome]) -> list[Interaction]:
    """Merge `outcomes` into one interaction per item.

    Diary rows are merged first, so that the current rating overwrites theirs. An item's reviews
    are joined once, because joining them row by row takes quadratic time.
    """
    interactions: dict[tuple[str, str], Interaction] = {}
    reviews: defaultdict[tuple[str, str], list[str | None]] = defaultdict(list)
    currently_rated_keys: set[tuple[str, str]] = set()
    for row, _, interaction, _ in sorted(
        outcomes, key=lambda outcome: not outcome.row.is_diary_entry
    ):
        if interaction:
            key = interaction.shelf, interaction.item
            reviews[key].append(interaction.review)
            interaction = interaction._replace(review=None)
            overwrite = not row.is_diary_entry and key not in currently_rated_keys
            existing = interactions.get(key)
            interactions[key] = (
                existing.merge_with(interaction, overwrite=overwrite) if existing else interaction
            )
            if interaction.stars and not row.is_diary_entry:
                currently_rated_keys.add(key)
    return [
        interaction._replace(review=join_reviews(reviews[key]))
        for key, interaction in interactions.items()
    ]


def _list_effects(before: Interaction, imported: Interaction, after: Interaction) -> list[str]:
    """Return the kinds of change from `before` to `after` that merging `imported` caused."""
    effects = {
        "rated": after.stars and not before.stars,
        "rerated": before.stars and after.stars != before.stars,
        "outdated": imported.stars and after.stars != imported.stars,
        "reviewed": after.review and not before.review,
        "review_replaced": before.review and after.review != before.review,
        "review_outdated": imported.review and after.review != imported.review,
        "in_progress": after.in_progress and not before.in_progress,
        "unseen": after.seen is False and before.seen is None,
        "seen": after.seen and not before.seen and not after.stars,
        "saved": after.saved_at and not before.saved_at,
        "dismissed": after.dismissed and not before.dismissed,
    }
    return [name for name, applies in effects.items() if applies]
