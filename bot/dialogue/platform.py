"""The interface through which the dialogue queries its front end."""

from typing import Protocol

from docentbot.bot.dialogue.events import Chat


class Platform(Protocol):
    """The capabilities and lookups that a front end provides."""

    @property
    def shows_pictures(self) -> bool: ...

    @property
    def keeps_polls(self) -> bool:
        """Whether a poll still accepts votes after later messages have been sent."""

    def make_start_link(self, payload: str) -> str | None:
        """Return a URL that opens a private chat with `/start payload`, or None if unsupported."""

    async def is_admin(self, chat: Chat, user_id: str) -> bool:
        """Return whether `user_id` is an administrator of `chat`."""

    async def list_admin_ids(self, chat: Chat) -> list[str]:
        """Return the ids of the users who are known to administer `chat`."""

    async def find_chat(self, handle: str) -> Chat | None:
        """Return the group or channel with `handle` (`@name` or id), if the bot may post there."""
