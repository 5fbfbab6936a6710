"""Storage of an import that awaits confirmation. Only its parsed rows are stored, not the file."""

import asyncio
from functools import cache
from hashlib import blake2b

from pydantic import TypeAdapter

from docentbot.engine.domain.history import History
from docentbot.engine.storage.database import Database, UnitOfWork

RETENTION_SECONDS = 7 * 86_400


async def save_pending_import(
    unit_of_work: UnitOfWork, user_id: str, history: History, now: float
) -> str:
    """Store `history` as the only pending import of `user_id`; return the token for its buttons."""
    payload = await asyncio.to_thread(_get_type_adapter().dump_json, history)
    token = blake2b(payload, digest_size=5).hexdigest()
    unit_of_work.queue_write(
        "INSERT OR REPLACE INTO pending_imports VALUES (?, ?, ?, ?)",
        (user_id, token, now, payload.decode()),
    )
    return token


async def load_pending_import(
    unit_of_work: UnitOfWork, user_id: str, token: str, now: float
) -> History | None:
    """Return the pending import of `user_id` with `token`, or None if it is missing or expired."""
    rows = await unit_of_work.fetch_rows(
        "SELECT history FROM pending_imports WHERE person = ? AND token = ? AND sent_at >= ?",
        (user_id, token, now - RETENTION_SECONDS),
    )
    return await asyncio.to_thread(_get_type_adapter().validate_json, rows[0][0]) if rows else None


def delete_pending_import(unit_of_work: UnitOfWork, user_id: str, token: str) -> None:
    """Delete the pending import of `user_id` with `token`."""
    unit_of_work.queue_write(
        "DELETE FROM pending_imports WHERE person = ? AND token = ?", (user_id, token)
    )


async def delete_expired_imports(database: Database, now: float) -> None:
    """Delete from `database` and its journal the pending imports that are expired at `now`."""
    parameters = (now - RETENTION_SECONDS,)
    if await database.fetch_rows("SELECT 1 FROM pending_imports WHERE sent_at < ?", parameters):
        await database.commit([("DELETE FROM pending_imports WHERE sent_at < ?", [parameters])])
        await database.truncate_wal()


@cache
def _get_type_adapter() -> TypeAdapter[History]:
    """Return the cached JSON adapter for `History`."""
    return TypeAdapter(History)
