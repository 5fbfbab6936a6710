"""Stored timers, each identified by its chat and a key."""

from typing import Literal, NamedTuple

from docentbot.engine.storage.database import Database, UnitOfWork


class TimerRecord(NamedTuple):
    """A timer, with its serialized `action` and the Unix time `due_at`."""

    chat_id: str
    key: str
    chat_kind: Literal["private", "group", "channel"]
    thread: int | None
    due_at: float
    action: str


def save_timer(unit_of_work: UnitOfWork, record: TimerRecord) -> None:
    """Queue a write of `record`, replacing any timer with the same chat and key."""
    unit_of_work.queue_write("INSERT OR REPLACE INTO alarms VALUES (?, ?, ?, ?, ?, ?)", record)


def delete_timer(unit_of_work: UnitOfWork, chat_id: str, key: str) -> None:
    """Queue the deletion of the timer `key` of `chat_id`, if it exists."""
    unit_of_work.queue_write("DELETE FROM alarms WHERE chat = ? AND key = ?", (chat_id, key))


async def load_due_records(database: Database, now: float, prefix: str) -> list[TimerRecord]:
    """Return the timers due at `now` in chats whose ids start with `prefix`, earliest first."""
    rows = await database.fetch_rows(
        "SELECT chat, key, kind, thread, due, action FROM alarms "
        "WHERE due <= ? AND instr(chat, ?) = 1 ORDER BY due",
        (now, prefix),
    )
    return list(map(TimerRecord._make, rows))


async def load_due_action(
    unit_of_work: UnitOfWork, chat_id: str, key: str, now: float
) -> str | None:
    """Return the action of the timer `key` of `chat_id`, or None unless it is due at `now`."""
    rows = await unit_of_work.fetch_rows(
        "SELECT action FROM alarms WHERE chat = ? AND key = ? AND due <= ?", (chat_id, key, now)
    )
    return rows[0][0] if rows else None


async def has_pending_timer(unit_of_work: UnitOfWork, chat_id: str, key: str, now: float) -> bool:
    """Return whether the timer `key` of `chat_id` exists and is due later than `now`."""
    sql = "SELECT 1 FROM alarms WHERE chat = ? AND key = ? AND due > ?"
    return bool(await unit_of_work.fetch_rows(sql, (chat_id, key, now)))
