"""The Bot API client, id conversion and retry backoff."""

import re
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from telegram import Bot
from telegram.error import EndPointNotFound, InvalidToken, RetryAfter, TelegramError
from telegram.warnings import PTBUserWarning

from docentbot.bot.settings import Settings
from docentbot.bot.telegram.transport import AiohttpRequest
from docentbot.engine.domain.errors import DocentError

TELEGRAM_ID_PREFIX = "tg:"
"""The prefix of the dialogue's id for every Telegram chat and user."""

_TOKEN_HELP = """To get a token:
  1. In Telegram, send /newbot to @BotFather (or /token, for a bot that you already have).
  2. Put it in a file named .env in this folder: TELEGRAM_BOT_TOKEN=<the token>
To try Docent without Telegram, run `docent chat`."""


class TokenRejectedError(DocentError):
    """Telegram rejected the configured bot token."""

    def __init__(self) -> None:
        super().__init__(f"Telegram rejected TELEGRAM_BOT_TOKEN. {_TOKEN_HELP}")


class BotApi(Bot):
    """A Bot API client that can return raw JSON."""

    async def call(self, method: str, **parameters: object) -> Any:
        """Call the Bot API `method` with `parameters` and return the result as plain JSON.

        Building the library's objects costs more than the rest of a call, and one update that it
        fails to parse would block the whole batch.
        """
        try:
            return await self.do_api_request(method, parameters)
        except EndPointNotFound as error:
            # The library reports any 401 or 404 as an unknown method, but every method called here
            # exists.
            raise InvalidToken from error


@asynccontextmanager
async def connect_api(settings: Settings) -> AsyncIterator[BotApi]:
    """Yield a client for the token in `settings`; raise `DocentError` with advice on failure."""
    if settings.telegram_bot_token is None:
        raise DocentError(f"TELEGRAM_BOT_TOKEN is not set. {_TOKEN_HELP}")
    token = settings.telegram_bot_token.get_secret_value().strip()
    if not re.fullmatch(r"[\w:-]+", token, re.ASCII):
        raise DocentError(f"TELEGRAM_BOT_TOKEN does not look like a token. {_TOKEN_HELP}")
    # `BotApi.call` bypasses the typed methods on purpose; `compute_retry_delay` accepts both types.
    warnings.filterwarnings("ignore", r"Please use 'Bot\.|.*`retry_after`", PTBUserWarning)
    server_url = settings.telegram_api_url.rstrip("/")
    transport = AiohttpRequest(server_url)
    api = BotApi(
        token,
        f"{server_url}/bot",
        f"{server_url}/file/bot",
        request=transport,
        get_updates_request=transport,
    )
    try:
        try:
            await api.initialize()
        except InvalidToken:
            raise TokenRejectedError from None
        except TelegramError as error:
            reason = error.message.replace(token, "<token>")
            raise DocentError(
                f"Cannot reach the Bot API at {urlsplit(server_url).hostname} ({reason}). "
                "Check the network and TELEGRAM_API_URL."
            ) from None
        yield api
    finally:
        await api.shutdown()


def to_docent_id(telegram_id: int) -> str:
    """Return the dialogue's id for the Telegram chat or user `telegram_id`."""
    return f"{TELEGRAM_ID_PREFIX}{telegram_id}"


def to_telegram_id(docent_id: str) -> int:
    """Return Telegram's numeric id for `docent_id`."""
    return int(docent_id.removeprefix(TELEGRAM_ID_PREFIX))


def compute_retry_delay(error: Exception, failure_count: int) -> float:
    """Return the delay in seconds: that requested by `error`, else exponential in
    `failure_count`.
    """
    if isinstance(error, RetryAfter):
        delay = error.retry_after
        return delay.total_seconds() if isinstance(delay, timedelta) else delay
    return min(0.1 * 2.0 ** min(failure_count, 10), 30)
