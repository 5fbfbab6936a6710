"""The write-ins that a group has nominated. They identify no user."""

from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.storage.database import UnitOfWork

_COLUMNS = ("shelf", "item", "title", "year", "creator", "hints")
"""The first fields of `Interaction`."""


async def load_group_write_ins(
    unit_of_work: UnitOfWork, chat_id: str, shelf: str
) -> dict[str, Interaction]:
    """Return an empty interaction for each write-in of `chat_id` on `shelf`, by item id."""
    rows = await unit_of_work.fetch_rows(
        f"SELECT {', '.join(_COLUMNS)} FROM club_write_ins WHERE chat = ? AND shelf = ?",
        (chat_id, shelf),
    )
    return {row[1]: Interaction(*row) for row in rows}


def save_group_write_in(unit_of_work: UnitOfWork, chat_id: str, write_in: Interaction) -> None:
    """Queue a write of the identity of `write_in` for `chat_id`."""
    unit_of_work.queue_write(
        "INSERT OR IGNORE INTO club_write_ins VALUES (?, ?, ?, ?, ?, ?, ?)",
        (chat_id, *write_in[: len(_COLUMNS)]),
    )


def delete_unused_write_ins(unit_of_work: UnitOfWork, chat_id: str, shelf: str) -> None:
    """Queue the deletion of the write-ins of `chat_id` on `shelf` with no nomination or win."""
    unit_of_work.queue_write(
        """DELETE FROM club_write_ins WHERE chat = ?1 AND shelf = ?2 AND item NOT IN (
            SELECT item FROM club_winners WHERE chat = ?1 AND shelf = ?2
            UNION SELECT nomination FROM night_guests JOIN nights USING (night)
            WHERE chat = ?1 AND shelf = ?2 AND nomination IS NOT NULL
        )""",
        (chat_id, shelf),
    )
