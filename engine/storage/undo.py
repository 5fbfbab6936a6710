"""Each user's undo stack."""

import json

from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.storage.database import UnitOfWork
from docentbot.engine.storage.quota import check_quota
from docentbot.engine.storage.reviews import delete_unreferenced_reviews
from docentbot.engine.storage.users import Preferences, User

MAX_UNDO_STEPS = 50
MAX_UNDO_CHARACTERS = 20_000_000
"""For all of a user's steps and the reviews that they replaced. The latest step is always kept."""


def save_with_undo(unit_of_work: UnitOfWork, user: User, description: str) -> None:
    """Save `user`, and push any changes onto the undo stack with `description`.

    Raises `QuotaExceededError`, before any write is queued, if the changes exceed a limit.
    """
    check_quota(user)
    previous_interactions = user.get_changed_interactions()
    previous = user.stored_preferences
    preferences_json = previous.model_dump_json() if previous != user.preferences else None
    user.save(unit_of_work)
    if not previous_interactions and preferences_json is None:
        return
    interactions_json = json.dumps([(*key, value) for key, value in previous_interactions.items()])
    size, review_ids = len(interactions_json), set()
    for (shelf, item_id), interaction in previous_interactions.items():
        if interaction and interaction.review_id:
            review_ids.add(interaction.review_id)
            current = user.get_interactions(shelf).get(item_id)
            if not current or current.review_id != interaction.review_id:
                size += interaction.review_length
    unit_of_work.queue_write(
        """INSERT INTO undo_steps (person, description, preferences, entries, size)
        VALUES (?, ?, ?, ?, ?)""",
        (user.id, description, preferences_json, interactions_json, size),
    )
    if review_ids:
        unit_of_work.queue_write(
            """INSERT INTO undo_reviews
            SELECT (SELECT max(step) FROM undo_steps WHERE person = ?), value FROM json_each(?)""",
            (user.id, json.dumps(list(review_ids))),
        )
    unit_of_work.queue_write(
        """DELETE FROM undo_steps WHERE step IN (SELECT step FROM (
            SELECT step, row_number() OVER newest AS depth, sum(size) OVER newest AS total_size
            FROM undo_steps WHERE person = ? WINDOW newest AS (ORDER BY step DESC)
        ) WHERE depth > ? OR (depth > 1 AND total_size > ?))""",
        (user.id, MAX_UNDO_STEPS, MAX_UNDO_CHARACTERS),
    )
    delete_unreferenced_reviews(unit_of_work, user.id)


async def load_last_change(
    unit_of_work: UnitOfWork, user_id: str, max_count: int
) -> dict[tuple[str, str], Interaction | None]:
    """Return the interactions that the latest change of `user_id` replaced, by (shelf, item id).

    The result is empty if that change affected more than `max_count` interactions.
    """
    rows = await unit_of_work.fetch_rows(
        """SELECT entries FROM undo_steps WHERE json_array_length(entries) <= ?
        AND step = (SELECT max(step) FROM undo_steps WHERE person = ?)""",
        (max_count, user_id),
    )
    return {
        (shelf, item_id): Interaction(*values) if values else None
        for (interactions_json,) in rows
        for shelf, item_id, values in json.loads(interactions_json)
    }


async def undo_last_change(unit_of_work: UnitOfWork, user: User) -> str | None:
    """Revert the latest change of `user` and return its description, or None if there is none."""
    rows = await unit_of_work.fetch_rows(
        """SELECT step, description, preferences, entries FROM undo_steps
        WHERE person = ? ORDER BY step DESC LIMIT 1""",
        (user.id,),
    )
    if not rows:
        return None
    step_id, description, preferences_json, interactions_json = rows[0]
    if preferences_json is not None:
        user.preferences = Preferences.model_validate_json(preferences_json)
    by_former_id = {
        (shelf, interaction.former): interaction
        for shelf in user.shelves
        for interaction in user.get_interactions(shelf).values()
        if interaction.former
    }
    for shelf, item_id, previous_values in json.loads(interactions_json):
        successor = by_former_id.get((shelf, item_id))
        current_id = successor.item if successor else item_id
        user.remove_interaction(shelf, current_id)
        if previous_values:
            interaction = Interaction(*previous_values)
            user.put_interaction(
                interaction._replace(item=current_id, former=item_id) if successor else interaction
            )
    unit_of_work.queue_write("DELETE FROM undo_steps WHERE step = ?", (step_id,))
    user.save(unit_of_work)
    delete_unreferenced_reviews(unit_of_work, user.id)
    return str(description)
