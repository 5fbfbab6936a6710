"""Administrator checks, including those of anonymous administrators' button clicks.

A click carries the user's own id, which Telegram may not list as an administrator's. Such a user
is shown a code, and confirms it with a command that is sent on behalf of the group.
"""

import secrets
from hashlib import blake2b

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.events import ButtonClick, Chat, TextMessage
from docentbot.bot.dialogue.timers import set_timer
from docentbot.bot.dialogue.verbs import TimerVerb
from docentbot.engine.storage.timers import has_pending_timer

CONFIRMATION_SECONDS = 3600
CODE_BYTES = 5
# Keyed, so that the members who see a code cannot match it to a user id.
_CODE_KEY = secrets.token_bytes()


async def is_admin(turn: TurnContext, chat: Chat) -> bool:
    """Return whether the sender administers `chat`. Not cached, since rights can be revoked."""
    if turn.sender is None:
        event = turn.event
        return isinstance(event, TextMessage) and event.by_anonymous_admin and chat == turn.chat
    if await turn.platform.is_admin(chat, turn.sender.id):
        return True
    code = get_confirmation_code(turn) if chat.id == turn.chat.id else None
    return code is not None and await has_pending_timer(
        turn.unit_of_work, chat.id, _get_timer_key(code), turn.now
    )


def get_confirmation_code(turn: TurnContext) -> str | None:
    """Return the sender's code for this group, or None unless the event is a click in a group."""
    if turn.chat.kind != "group" or not isinstance(turn.event, ButtonClick):
        return None
    identity = f"{turn.chat.id}|{turn.user.id}".encode()
    return blake2b(identity, key=_CODE_KEY, digest_size=CODE_BYTES).hexdigest()


def confirm_code(turn: TurnContext, code: str) -> None:
    """Accept the owner of `code` as an administrator of this group for `CONFIRMATION_SECONDS`."""
    action = turn.create_action(TimerVerb.EXPIRE_ADMIN_CODE)
    due_at = turn.now + CONFIRMATION_SECONDS
    set_timer(turn.unit_of_work, turn.chat, _get_timer_key(code), due_at, action)


def _get_timer_key(code: str) -> str:
    """Return the key of the timer that stores the confirmation of `code`."""
    return f"admin:{code}"
