"""Receipt of updates from Telegram, which are acknowledged only after they are stored."""

import asyncio
import logging
import time
from collections.abc import Iterable
from typing import Any, NoReturn

from pydantic import ValidationError
from telegram.error import Conflict, InvalidToken, TelegramError

from docentbot.bot.telegram.api import BotApi, TokenRejectedError, compute_retry_delay
from docentbot.bot.telegram.inbound.inbox import Inbox
from docentbot.bot.telegram.inbound.translation import translate_update
from docentbot.bot.telegram.inbound.updates import ALLOWED_UPDATE_TYPES, TelegramUpdate
from docentbot.bot.telegram.polls import PollRegistry
from docentbot.bot.telegram.queues import wait_until
from docentbot.bot.telegram.transport import READ_TIMEOUT_SECONDS

log = logging.getLogger(__name__)

# Backpressure: beyond this many queued updates, new ones wait at Telegram.
_MAX_BACKLOG = 2000
_POLL_TIMEOUT_SECONDS = int(READ_TIMEOUT_SECONDS) - 10
# Under load, updates accumulate for this long and share one request and one commit.
_BATCH_INTERVAL_SECONDS = 0.015


class UpdateReceiver:
    """Parses raw updates from long polling or a webhook, and stores them in the inbox."""

    def __init__(self, api: BotApi, polls: PollRegistry, inbox: Inbox) -> None:
        self._api = api
        self._polls = polls
        self._inbox = inbox

    async def store_updates(self, updates: Iterable[Any]) -> None:
        """Convert the raw `updates` to events and store them, skipping invalid ones."""
        await wait_until(lambda: len(self._inbox) < _MAX_BACKLOG, _POLL_TIMEOUT_SECONDS)
        keyed_envelopes = []
        for raw_update in updates:
            try:
                update = TelegramUpdate.model_validate(raw_update)
            except ValidationError as error:
                log.warning("Skipping an update that is unreadable at %s", error.errors()[0]["loc"])
                continue
            if envelope := await translate_update(update, self._api.username, self._polls):
                keyed_envelopes.append((update.deduplication_key, envelope))
        await self._inbox.accept_updates(keyed_envelopes)

    async def poll_updates(self) -> NoReturn:
        """Long-poll forever.

        Each request acknowledges the previous batch, so that is stored first.
        """
        offset, failure_count, is_webhook_deleted = None, 0, False
        while True:
            start_time = time.monotonic()
            try:
                is_webhook_deleted = is_webhook_deleted or await self._api.delete_webhook()
                updates = await self._api.call(
                    "getUpdates",
                    offset=offset,
                    timeout=_POLL_TIMEOUT_SECONDS,
                    allowed_updates=ALLOWED_UPDATE_TYPES,
                )
                next_offset = _compute_next_offset(updates)
                await self.store_updates(updates)
            except InvalidToken:
                raise TokenRejectedError from None
            except Exception as error:
                failure_count += 1
                _log_failure(error)
                await asyncio.sleep(compute_retry_delay(error, failure_count))
                continue
            if failure_count:
                log.info("Receiving updates again")
            offset, failure_count = next_offset, 0
            await asyncio.sleep(start_time + _BATCH_INTERVAL_SECONDS - time.monotonic())


def _compute_next_offset(updates: object) -> int | None:
    """Return the offset that acknowledges `updates`; raise `TelegramError` if they have no id.

    The offset resets after an empty batch, because update ids can restart from a lower number.
    """
    if updates == []:
        return None
    for update in reversed(updates) if isinstance(updates, list) else ():
        match update:
            case {"update_id": int(update_id)}:
                return update_id + 1
    raise TelegramError("The result of getUpdates is not a list of updates")


def _log_failure(error: Exception) -> None:
    """Log the polling `error` with a level and message that match its cause."""
    if isinstance(error, Conflict):
        log.error("Another program is using this bot's token, and must be stopped: %s", error)
    elif isinstance(error, TelegramError):
        log.warning("Cannot fetch updates: %s", error)
    else:
        log.error("Cannot store updates, so they stay with Telegram", exc_info=error)
