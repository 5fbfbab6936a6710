"""A strict fake Bot API server on loopback, and fake users who chat through it.

It shares no code with the adapter, and rejects the requests that Telegram rejects, with
Telegram's error descriptions.
"""

from tests.telegram.botapi.server import TOKEN, FakeTelegramServer
from tests.telegram.botapi.users import FakeUser
from tests.telegram.botapi.validation import BotApiError

__all__ = ["TOKEN", "BotApiError", "FakeTelegramServer", "FakeUser"]
