"""Delivery of one request, with retries and fallbacks for Telegram's errors."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from html import escape
from itertools import count

from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    InvalidToken,
    RetryAfter,
    TelegramError,
)

from docentbot.bot.dialogue.events import Chat, ChatIdChanged, ChatUnavailable, Event, PostRefused
from docentbot.bot.dialogue.rendering import get_renderer
from docentbot.bot.telegram.api import compute_retry_delay, to_docent_id
from docentbot.bot.telegram.outbound.api_requests import (
    AlbumContent,
    ApiRequest,
    FileContent,
    InlineQueryAnswer,
    RequestContent,
    TextContent,
)
from docentbot.bot.telegram.outbound.markup import strip_html
from docentbot.bot.telegram.transport import ServerUnreachableError

_IGNORABLE_ERROR = re.compile("not modified|query is too old|already been closed", re.IGNORECASE)
_THREAD_NOT_FOUND = re.compile("thread not found|topic_deleted", re.IGNORECASE)
_CHAT_NOT_FOUND = re.compile("chat not found|chat was deactivated", re.IGNORECASE)
_INSUFFICIENT_RIGHTS = re.compile("not enough rights", re.IGNORECASE)

log = logging.getLogger(__name__)

UNDELIVERED_ERRORS = (
    RetryAfter,
    ServerUnreachableError,
    InvalidToken,
    ChatMigrated,
    BadRequest,
    Forbidden,
)
_MAX_UNCERTAIN_ATTEMPTS = 12
# For optional requests: query answers expire in seconds, and an album blocks the text after it.
_MAX_OPTIONAL_ATTEMPTS = 4


def is_ignorable(error: BadRequest | Forbidden) -> bool:
    """Return whether `error` means that the request is redundant or has expired."""
    return bool(_IGNORABLE_ERROR.search(error.message))


def detect_lost_chat(error: BadRequest | Forbidden, chat: Chat) -> Chat | None:
    """Return `chat` or its forum topic if `error` shows that it is permanently unavailable.

    Insufficient rights do not count, because they can be restored.
    """
    if _THREAD_NOT_FOUND.search(error.message):
        return chat if chat.thread else None
    is_blocked = isinstance(error, Forbidden) and not _INSUFFICIENT_RIGHTS.search(error.message)
    return (
        replace(chat, thread=None) if is_blocked or _CHAT_NOT_FOUND.search(error.message) else None
    )


def simplify_content(
    content: RequestContent, error: BadRequest | Forbidden
) -> RequestContent | None:
    """Return `content` without the part that probably caused `error`.

    Return None if nothing can be removed; repeated calls always reach None.
    """
    reason = error.message.lower()
    match content:
        case TextContent(is_html=True) if "entit" in reason:
            return replace(content, text=strip_html(content.text), is_html=False)
        case TextContent(buttons=[_, *_]) if "button" in reason or "markup" in reason:
            # An invalid URL is more likely than invalid callback data, so remove URL buttons first.
            callback_rows = (
                tuple(element for element in row if not element.url) for row in content.buttons
            )
            rows = tuple(filter(None, callback_rows))
            return replace(content, buttons=rows if rows != content.buttons else ())
        case TextContent(poster=str()) if "edit" not in reason:
            return replace(content, poster=None)
        case TextContent(replaces=int()):
            return replace(content, replaces=None)
        case FileContent(caption=caption) if "entit" in reason and "<" in caption:
            return replace(content, caption=escape(strip_html(caption)))
        case FileContent(kind="photo", caption=caption) if caption:
            return TextContent(caption, content.buttons)
        case FileContent(kind="document", attachment=attachment):
            notice = get_renderer("title")("serving.file_refused", name=attachment.name)
            return TextContent(str(notice), content.buttons)
        case AlbumContent(posters) if number_match := re.search(r"message #(\d+)", reason):
            remaining_posters = tuple(
                element
                for number, element in enumerate(posters, 1)
                if number != int(number_match[1])
            )
            return (
                AlbumContent(remaining_posters)
                if 1 < len(remaining_posters) < len(posters)
                else None
            )
        case InlineQueryAnswer(query_id, cards) if any(card.poster for card in cards):
            return InlineQueryAnswer(query_id, tuple(replace(card, poster=None) for card in cards))
    return None


async def deliver_request(
    request: ApiRequest,
    send: Callable[[ApiRequest], Awaitable[None]],
    report_event: Callable[[Event], Awaitable[None]],
) -> str | None:
    """Call `send` with `request` until it succeeds or is abandoned; return the failure reason or
    None.

    Events for refused posts and lost or migrated chats are passed to `report_event`.
    """
    uncertain_attempts = 0
    for attempt in count(1):
        try:
            await send(request)
            break
        except ChatMigrated as error:
            new_id = to_docent_id(error.new_chat_id)
            await report_event(ChatIdChanged(request.chat, None, new_id))
            request = _replace_chat(request, replace(request.chat, id=new_id))
        except (BadRequest, Forbidden) as error:
            if is_ignorable(error):
                break
            lost_chat = detect_lost_chat(error, request.chat)
            if lost_chat or not (content := simplify_content(request.content, error)):
                if item_ids := request.post_item_ids:
                    is_chat_lost = lost_chat is not None and lost_chat.thread is None
                    await report_event(
                        PostRefused(request.chat, None, item_ids, error.message, is_chat_lost)
                    )
                if lost_chat:
                    await report_event(ChatUnavailable(lost_chat, None))
                return error.message
            log.info("Simplifying a refused %s: %s", request.content.kind, error.message)
            request = replace(request, content=content)
        except TelegramError as error:
            if not isinstance(error, UNDELIVERED_ERRORS):
                uncertain_attempts += 1
                if request.is_at_most_once or uncertain_attempts == _MAX_UNCERTAIN_ATTEMPTS:
                    return f"{error.message}; it may have arrived, so it is not sent again"
            is_optional = request.is_query_answer or isinstance(request.content, AlbumContent)
            if is_optional and attempt >= _MAX_OPTIONAL_ATTEMPTS:
                return error.message
            delay = compute_retry_delay(error, attempt)
            log.warning("Sending a %s again in %.1f s: %s", request.content.kind, delay, error)
            await asyncio.sleep(delay)
    return None


def _replace_chat(request: ApiRequest, chat: Chat) -> ApiRequest:
    """Return `request` addressed to `chat`.

    Message ids are specific to a chat, so an edit becomes a new message.
    """
    content = request.content
    if isinstance(content, TextContent):
        content = replace(content, replaces=None)
    return replace(request, chat=chat, content=content)
