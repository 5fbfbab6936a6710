"""Callback data that is too long for a button, stored under a short key."""

from docentbot.engine.storage.database import UnitOfWork


def save_callback_data(unit_of_work: UnitOfWork, key: str, owner_id: str | None, data: str) -> None:
    """Queue a write of `data` under `key`, to be erased with the user `owner_id`."""
    unit_of_work.queue_write(
        "INSERT OR IGNORE INTO long_buttons VALUES (?, ?, ?)", (key, owner_id, data)
    )


async def load_callback_data(unit_of_work: UnitOfWork, key: str) -> str | None:
    """Return the callback data stored under `key`, or None."""
    rows = await unit_of_work.fetch_rows("SELECT data FROM long_buttons WHERE key = ?", (key,))
    return rows[0][0] if rows else None
