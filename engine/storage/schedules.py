"""Broadcast and digest schedules."""

from datetime import datetime, time, timedelta
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from docentbot.engine.domain.item_filter import ItemFilter
from docentbot.engine.domain.serialization import configure_stored_keys
from docentbot.engine.storage.database import UnitOfWork

FRIDAY = 4


class ScheduleConfig(BaseModel, defer_build=True):
    """The content and timing of a schedule's posts, stored as JSON."""

    model_config = configure_stored_keys(item_filter="wish")

    shelf: str
    state: Literal["draft", "running", "paused"] = "draft"
    weekday: int | None = FRIDAY
    """Monday is 0. None means daily."""
    at: time = time(18)
    zone: str = "UTC"
    item_filter: ItemFilter = ItemFilter()
    labels: tuple[str, ...] = ()

    def switch_shelf(self, shelf: str) -> None:
        """Switch to `shelf` and reset the item filter, whose genres and ids are shelf-specific."""
        self.shelf, self.item_filter, self.labels = shelf, ItemFilter(), ()

    def get_next_run_time(self, after: float) -> datetime:
        """Return the first scheduled time later than the Unix time `after`."""
        return compute_next_run_time(after, self.at, self.zone, self.weekday)


def compute_next_run_time(
    after: float, local_time: time, zone: str, weekday: int | None
) -> datetime:
    """Return the first `local_time` in `zone` on `weekday` later than the Unix time `after`.

    A `weekday` of None means daily. A time that daylight saving skips falls just after the
    transition, and a repeated time occurs once.
    """
    zone_info = ZoneInfo(zone)
    # Start from yesterday, whose time a daylight saving change can move past midnight.
    day = datetime.fromtimestamp(after, zone_info).date() - timedelta(days=1)
    while True:
        timestamp = datetime.combine(day, local_time, zone_info).timestamp()
        if timestamp > after and weekday in (None, day.weekday()):
            return datetime.fromtimestamp(timestamp, zone_info)
        day += timedelta(days=1)


class Schedule(NamedTuple):
    """A broadcast to a group or channel, or a digest in a private chat."""

    chat_id: str
    thread: int
    """0 outside forum topics."""
    kind: Literal["private", "group", "channel"]
    title: str
    config: ScheduleConfig


def save_schedule(unit_of_work: UnitOfWork, schedule: Schedule) -> None:
    """Queue an insert or replacement of `schedule`."""
    unit_of_work.queue_write(
        "INSERT OR REPLACE INTO schedules VALUES (?, ?, ?, ?, ?)",
        (*schedule[:-1], schedule.config.model_dump_json()),
    )


def delete_schedule(unit_of_work: UnitOfWork, schedule: Schedule) -> None:
    """Queue the deletion of `schedule`, and of the chat's managers unless it is in a topic."""
    unit_of_work.queue_write("DELETE FROM schedules WHERE chat = ? AND thread = ?", schedule[:2])
    if not schedule.thread:
        unit_of_work.queue_write("DELETE FROM schedule_keepers WHERE chat = ?", (schedule.chat_id,))


async def find_schedule(
    unit_of_work: UnitOfWork, chat_id: str, thread: int | None
) -> Schedule | None:
    """Return the schedule of `chat_id` and its forum topic `thread`, or None."""
    return next(
        (
            schedule
            for schedule in await load_chat_schedules(unit_of_work, chat_id)
            if schedule.thread == (thread or 0)
        ),
        None,
    )


async def load_chat_schedules(unit_of_work: UnitOfWork, chat_id: str) -> list[Schedule]:
    """Return the schedules of `chat_id`, including those of its forum topics."""
    return await _select_schedules(unit_of_work, "chat = ?", chat_id)


async def load_broadcasts(unit_of_work: UnitOfWork) -> list[Schedule]:
    """Return every schedule except the digests of private chats."""
    return await _select_schedules(unit_of_work, "kind != 'private'")


async def load_managed_schedules(unit_of_work: UnitOfWork, user_id: str) -> list[Schedule]:
    """Return the schedules that `user_id` manages, except those of forum topics."""
    condition = "NOT thread AND chat IN (SELECT chat FROM schedule_keepers WHERE person = ?)"
    return await _select_schedules(unit_of_work, condition, user_id)


def add_manager(unit_of_work: UnitOfWork, chat_id: str, user_id: str) -> None:
    """Register `user_id` as a manager of the broadcast in `chat_id`."""
    unit_of_work.queue_write(
        "INSERT OR IGNORE INTO schedule_keepers VALUES (?, ?)", (chat_id, user_id)
    )


async def load_manager_ids(unit_of_work: UnitOfWork, chat_id: str) -> list[str]:
    """Return the ids of the users who manage the broadcast in `chat_id`."""
    rows = await unit_of_work.fetch_rows(
        "SELECT person FROM schedule_keepers WHERE chat = ?", (chat_id,)
    )
    return [user_id for (user_id,) in rows]


async def _select_schedules(
    unit_of_work: UnitOfWork, condition: str, *parameters: str
) -> list[Schedule]:
    """Return the schedules that satisfy the SQL `condition` with `parameters`, by title."""
    rows = await unit_of_work.fetch_rows(
        f"SELECT * FROM schedules WHERE {condition} ORDER BY title", parameters
    )
    return [
        Schedule._make((*row[:-1], ScheduleConfig.model_validate_json(row[-1]))) for row in rows
    ]
