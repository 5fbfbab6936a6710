"""Per-chat timers, stored in SQLite so that they survive restarts."""

from docentbot.bot.dialogue.actions import Action
from docentbot.bot.dialogue.events import Chat, Timer
from docentbot.engine.storage.database import Database, UnitOfWork
from docentbot.engine.storage.timers import (
    TimerRecord,
    delete_timer,
    load_due_action,
    load_due_records,
    save_timer,
)


def set_timer(
    unit_of_work: UnitOfWork, chat: Chat, key: str, due_at: float, action: Action
) -> None:
    """Schedule `action` for the Unix time `due_at`, replacing any timer `key` of `chat`."""
    save_timer(unit_of_work, TimerRecord(chat.id, key, chat.kind, chat.thread, due_at, str(action)))


def cancel_timer(unit_of_work: UnitOfWork, chat: Chat, key: str) -> None:
    """Delete the timer `key` of `chat`, if it exists."""
    delete_timer(unit_of_work, chat.id, key)


async def load_due_timers(database: Database, now: float, prefix: str) -> list[Timer]:
    """Return the timers due at `now` in chats whose ids start with `prefix`, earliest first."""
    return [
        Timer(Chat(record.chat_id, record.chat_kind, record.thread), None, record.key)
        for record in await load_due_records(database, now, prefix)
    ]


async def claim_timer(unit_of_work: UnitOfWork, timer: Timer, now: float) -> Action | None:
    """Delete `timer` and return its action; None if it was handled, rescheduled or canceled."""
    action = await load_due_action(unit_of_work, timer.chat.id, timer.key, now)
    if action is None:
        return None
    cancel_timer(unit_of_work, timer.chat, timer.key)
    return Action.parse(action)
