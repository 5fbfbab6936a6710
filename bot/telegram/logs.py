"""Logging that omits secrets and user-written content."""

import logging
import sqlite3
import traceback
from typing import Any
from urllib.parse import quote

from telegram.error import TelegramError

from docentbot.bot.settings import Settings
from docentbot.engine.domain.errors import is_storage_error

# The message of any other exception may contain user input, as with KeyError and ValueError.
_LOGGABLE_ERRORS = (TelegramError, sqlite3.Error, AttributeError, ImportError, NameError)


class RedactingFormatter(logging.Formatter):
    """A formatter that redacts `secrets` and omits exception messages that may contain
    user input.
    """

    def __init__(self, secrets: list[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._secrets = [variant for secret in secrets for variant in (secret, quote(secret))]

    def format(self, record: logging.LogRecord) -> str:
        """Format `record` with every secret replaced by a placeholder."""
        record.exc_text = None  # another handler may have cached the full text
        text = super().format(record)
        for secret in self._secrets:
            text = text.replace(secret, "<secret>")
        return text

    def formatException(self, info: Any) -> str:
        """Format the exception chain in `info`, including only the messages that are
        safe to log.
        """
        lines, error = [], info[1]
        if is_storage_error(error):
            return f"Cannot write to the disk: {getattr(error, 'strerror', error)}"
        while error:
            reason = (
                error if isinstance(error, _LOGGABLE_ERRORS) else getattr(error, "strerror", None)
            )
            detail = f": {reason}" if reason else ""
            lines += [
                *traceback.format_tb(error.__traceback__),
                f"{type(error).__name__}{detail}\n",
            ]
            if error := error.__cause__:
                lines.append("caused by\n")
        return "".join(lines).rstrip()


def configure_logging(settings: Settings) -> None:
    """Log to stderr, redacting the secrets in `settings`."""
    secrets = (
        settings.telegram_bot_token,
        settings.telegram_webhook_secret,
        settings.docent_llm_api_key,
    )
    secret_values = [secret.get_secret_value().strip() for secret in secrets if secret]
    # If the log's own disk is full, drop the record instead of printing a traceback.
    logging.raiseExceptions = False
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(list(filter(None, secret_values))))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("docentbot").setLevel(logging.INFO)
    # The library would log unparsable responses, which may contain user messages.
    logging.getLogger("telegram").setLevel(logging.CRITICAL + 1)
