"""/admin: an anonymous administrator's confirmation of their own button clicks."""

import re

from docentbot.bot.dialogue.admins import CODE_BYTES, confirm_code, is_admin
from docentbot.bot.dialogue.context import RequestRejectedError, TurnContext
from docentbot.bot.dialogue.router import GROUP, Router
from docentbot.bot.dialogue.verbs import TimerVerb

router = Router()


@router.register_command("admin", GROUP)
async def handle_admin_command(turn: TurnContext, text: str) -> None:
    """Confirm the code in `text`, if an anonymous administrator sent it."""
    code = text.lower()
    is_code = re.fullmatch(f"[0-9a-f]{{{2 * CODE_BYTES}}}", code)
    if turn.sender or not is_code or not await is_admin(turn, turn.chat):
        raise RequestRejectedError("general.admin_usage")
    confirm_code(turn, code)
    turn.send_message("general.admin_confirmed")


@router.register_timer(TimerVerb.EXPIRE_ADMIN_CODE)
async def handle_code_expiry(turn: TurnContext) -> None:
    """Do nothing: the timer is the confirmation's only record, and dispatch has deleted it."""
