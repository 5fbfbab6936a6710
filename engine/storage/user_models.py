"""Serialized user models: at most one for each user and shelf."""

from typing import NamedTuple

from docentbot.engine.storage.database import Database, UnitOfWork


class StoredModel(NamedTuple):
    """A model's JSON `document`, and the `fingerprint` of the inputs that it was fitted to."""

    document: str
    fingerprint: str


async def load_stored_model(
    database: Database, user_id: str, shelf: str, version: str
) -> StoredModel | None:
    """Return the model of `user_id` for the build `version` of `shelf`, or None."""
    rows = await database.fetch_rows(
        "SELECT study, fingerprint FROM studies WHERE person = ? AND shelf = ? AND version = ?",
        (user_id, shelf, version),
    )
    return StoredModel(*rows[0]) if rows else None


def save_stored_model(
    unit_of_work: UnitOfWork, user_id: str, shelf: str, version: str, model: StoredModel
) -> None:
    """Queue a write of `model` for the build `version` of `shelf`, if `user_id` still exists."""
    unit_of_work.queue_write(
        "INSERT OR REPLACE INTO studies SELECT person, ?, ?, ?, ? FROM people WHERE person = ?",
        (shelf, version, model.fingerprint, model.document, user_id),
    )
