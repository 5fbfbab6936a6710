"""The Telegram implementation of the dialogue's `Platform` protocol."""

import logging
import re

from telegram.error import BadRequest, ChatMigrated, Forbidden

from docentbot.bot.dialogue.events import Chat
from docentbot.bot.telegram.api import TELEGRAM_ID_PREFIX, BotApi, to_telegram_id
from docentbot.bot.telegram.inbound import updates
from docentbot.bot.telegram.inbound.access import AccessPolicy

log = logging.getLogger(__name__)

_CHAT_HANDLE = re.compile(
    rf"(?:{TELEGRAM_ID_PREFIX})?(?P<id>-\d+)|(?:@|(?:https?://)?t\.me/)?(?P<name>[A-Za-z]\w+)/?",
    re.ASCII,
)
# A private channel has no username, but a link to any of its posts contains its id.
_POST_LINK = re.compile(r"(?:https?://)?t\.me/c/([0-9]+)/.*")
_CHAT_UNAVAILABLE_ERRORS = (BadRequest, Forbidden, ChatMigrated)


class TelegramPlatform:
    """Provides deep links, admin checks and chat lookup through the Bot API."""

    shows_pictures = True
    keeps_polls = True

    def __init__(self, api: BotApi, access_policy: AccessPolicy) -> None:
        self._api = api
        self._access_policy = access_policy

    def make_start_link(self, payload: str) -> str:
        """Return a deep link that opens a private chat and sends `/start` with `payload`."""
        return f"{self._api.link}?start={payload}"

    async def is_admin(self, chat: Chat, user_id: str) -> bool:
        """Return whether `user_id` is an administrator of `chat`."""
        if not (chat.id.startswith(TELEGRAM_ID_PREFIX) and user_id.startswith(TELEGRAM_ID_PREFIX)):
            return False
        try:
            member = await self._fetch_member(to_telegram_id(chat.id), to_telegram_id(user_id))
        except _CHAT_UNAVAILABLE_ERRORS:
            return False
        return member.is_admin

    async def list_admin_ids(self, chat: Chat) -> list[str]:
        """Return the ids of the human administrators of `chat`. Anonymous ones may be omitted."""
        try:
            admins = await self._api.call("getChatAdministrators", chat_id=to_telegram_id(chat.id))
        except _CHAT_UNAVAILABLE_ERRORS:
            return []
        users = [updates.TelegramUser.model_validate(admin["user"]) for admin in admins]
        return [user.to_sender().id for user in users if not user.is_bot]

    async def find_chat(self, handle: str) -> Chat | None:
        """Return the group or channel for `handle` if it is allowed and the bot may post in it."""
        if not (match := _CHAT_HANDLE.fullmatch(_POST_LINK.sub(r"-100\1", handle.strip()))):
            return None
        try:
            response = await self._api.call("getChat", chat_id=match["id"] or f"@{match['name']}")
            chat = updates.TelegramChat.model_validate(response).to_chat()
            if chat.kind == "private":
                return None
            if not self._access_policy.is_allowed(chat):
                log.warning(
                    "To post in that %s, allow the id %s", chat.kind, to_telegram_id(chat.id)
                )
                return None
            bot_member = await self._fetch_member(to_telegram_id(chat.id), self._api.id)
        except _CHAT_UNAVAILABLE_ERRORS:
            return None
        if chat.kind == "channel":
            return chat if bot_member.is_admin else None
        return chat if bot_member.is_present and bot_member.can_send_messages else None

    async def _fetch_member(self, chat_id: int, user_id: int) -> updates.TelegramMember:
        """Fetch the membership of `user_id` in `chat_id`."""
        try:
            member = await self._api.call("getChatMember", chat_id=chat_id, user_id=user_id)
        except BadRequest:
            # getChatMember is reliable only for an admin bot, but any bot may list the admins.
            admins = await self._api.call("getChatAdministrators", chat_id=chat_id)
            member = next(
                (admin for admin in admins if admin["user"]["id"] == user_id), {"status": "left"}
            )
        return updates.TelegramMember.model_validate(member)
