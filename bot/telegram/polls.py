"""The mapping between Telegram's poll ids and the dialogue's poll keys."""

import asyncio
from collections.abc import Sequence

from docentbot.bot.dialogue.events import Chat
from docentbot.bot.telegram.api import BotApi, to_telegram_id
from docentbot.bot.telegram.queues import commit_statement
from docentbot.engine.storage.database import Database


class PollRegistry:
    """Opens and closes Telegram polls, and stores the chat and key of each open one."""

    def __init__(self, api: BotApi, database: Database) -> None:
        self._api = api
        self._database = database
        self._open_lock = asyncio.Lock()

    async def open_poll(self, chat: Chat, key: str, question: str, options: Sequence[str]) -> None:
        """Send a poll with `question` and `options` to `chat`, and store its id under `key`."""
        async with self._open_lock:
            message = await self._api.send_poll(
                to_telegram_id(chat.id),
                question,
                options,
                is_anonymous=False,
                message_thread_id=chat.thread,
            )
            assert message.poll
            await commit_statement(
                self._database,
                "INSERT OR REPLACE INTO telegram_polls VALUES (?, ?, ?, ?, ?, ?)",
                (message.poll.id, chat.id, chat.kind, chat.thread, key, message.id),
            )

    async def close_poll(self, chat: Chat, key: str) -> None:
        """Stop the polls stored under `key` in `chat`, and delete their rows."""
        for poll_id, message_id in await self._database.fetch_rows(
            "SELECT id, message FROM telegram_polls WHERE chat = ? AND key = ?", (chat.id, key)
        ):
            await self._api.call("stopPoll", chat_id=to_telegram_id(chat.id), message_id=message_id)
            await commit_statement(
                self._database, "DELETE FROM telegram_polls WHERE id = ?", (poll_id,)
            )

    async def find_poll(self, poll_id: str) -> tuple[Chat, str] | None:
        """Return the chat and key of the open poll `poll_id`, or None."""
        query = "SELECT chat, kind, thread, key FROM telegram_polls WHERE id = ?"
        rows = await self._database.fetch_rows(query, (poll_id,))
        if not rows:
            # A vote can arrive before the sendPoll response that contains its poll's id.
            async with self._open_lock:
                rows = await self._database.fetch_rows(query, (poll_id,))
        return (Chat(*rows[0][:3]), rows[0][3]) if rows else None
