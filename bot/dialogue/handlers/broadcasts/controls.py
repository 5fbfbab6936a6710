"""/broadcast, /digest and their buttons. Each handler checks administrator rights.

In a group the bot receives only commands, so each command also accepts settings as text.
"""

from typing import Literal

from docentbot.bot.dialogue.context import RequestRejectedError, TurnContext
from docentbot.bot.dialogue.handlers.broadcasts.posts import (
    compose_next_post,
    publish_post,
    show_post_preview,
)
from docentbot.bot.dialogue.handlers.broadcasts.schedules import (
    apply_settings_text,
    apply_theme,
    create_panel_button,
    create_schedule_button,
    get_current_chat,
    open_schedule,
    open_target_schedule,
    remove_schedule,
    set_running,
    show_schedule,
)
from docentbot.bot.dialogue.router import GROUP, PRIVATE, Router
from docentbot.bot.dialogue.time_parsing import WEEKDAYS
from docentbot.bot.dialogue.verbs import Verb
from docentbot.bot.dialogue.views.keyboards import split_into_rows
from docentbot.engine.storage.audiences import clear_post_history
from docentbot.engine.storage.schedules import Schedule, add_manager, load_managed_schedules

router = Router()

HANDLE_PREFIXES = ("@", "-", "t.me/", "https://", "http://")

ADMIN_CHAT_KINDS = (*PRIVATE, *GROUP)
SUGGESTED_TIMES = ("08:00", "10:00", "12:00", "15:00", "17:00", "18:00", "19:00", "20:00")
WESTERN_CITIES = ("Los Angeles", "New York", "Sao Paulo", "London", "Berlin", "Moscow")
EASTERN_CITIES = ("Delhi", "Tokyo", "Sydney")
MAX_SUGGESTED_GENRES = 6

ScheduleSetting = Literal["day", "time", "zone", "shelf", "theme"]


@router.register_command("digest")
@router.register_command("broadcast", GROUP)
async def handle_schedule_command(turn: TurnContext, text: str) -> None:
    """Run the subcommand in `text` on this chat's schedule."""
    await _run_subcommand(turn, await open_schedule(turn, get_current_chat(turn)), text)


@router.register_command("broadcast")
async def handle_remote_broadcast(turn: TurnContext, text: str) -> None:
    """Manage a channel's schedule from a private chat, so that subscribers see only posts."""
    if not text.startswith(HANDLE_PREFIXES):
        await _select_managed_schedule(turn, text)
        return
    handle, *remainder = text.split(maxsplit=1)
    chat = await turn.platform.find_chat(handle)
    if chat is None:
        turn.send_message("broadcast.not_found", handle=handle)
        return
    schedule = await open_schedule(turn, chat)
    add_manager(turn.unit_of_work, chat.id, turn.user.id)
    await _run_subcommand(turn, schedule, "".join(remainder))


async def _select_managed_schedule(turn: TurnContext, text: str) -> None:
    """Apply `text` to the user's only managed schedule, or list the managed schedules."""
    schedules = await load_managed_schedules(turn.unit_of_work, turn.user.id)
    if text and len(schedules) == 1:
        await _run_subcommand(turn, await open_target_schedule(turn, schedules[0].chat_id), text)
        return
    buttons = [
        [
            turn.create_button(
                "broadcast.chat_title", Verb.SHOW_SCHEDULE, schedule.chat_id, title=schedule.title
            )
        ]
        for schedule in schedules
    ]
    turn.send_message("broadcast.chat_prompt", buttons, has_schedules=bool(schedules))


async def _run_subcommand(turn: TurnContext, schedule: Schedule, text: str) -> None:
    """Start, pause, stop or preview `schedule`; any other `text` is parsed as settings."""
    match text.lower():
        case "start" | "resume" | "on":
            await _switch_schedule(turn, schedule, is_running=True)
        case "pause":
            await _switch_schedule(turn, schedule, is_running=False)
        case "stop" | "off":
            _stop_schedule(turn, schedule)
        case "preview":
            await show_post_preview(turn, schedule)
        case _:
            await show_schedule(turn, schedule, await apply_settings_text(turn, schedule, text))


@router.register_action(Verb.SHOW_SCHEDULE, ADMIN_CHAT_KINDS)
async def handle_panel_button(turn: TurnContext, target: str) -> None:
    """Show the settings message of the schedule of `target`."""
    await show_schedule(turn, await open_target_schedule(turn, target))


@router.register_action(Verb.PROMPT_SCHEDULE_SETTING, ADMIN_CHAT_KINDS)
async def prompt_setting(turn: TurnContext, target: str, setting: ScheduleSetting) -> None:
    """Offer suggested values for `setting`. Each button submits its value as if typed."""
    schedule = await open_target_schedule(turn, target)
    suggestions, row_width = _get_suggestions(turn, setting)
    verb = Verb.UPDATE_THEME if setting == "theme" else Verb.UPDATE_SCHEDULE
    buttons = [
        create_schedule_button(
            turn,
            schedule,
            "broadcast.suggestion_label",
            verb,
            suggestion,
            setting=setting,
            text=suggestion,
        )
        for suggestion in suggestions
    ]
    can_type = turn.chat.kind == "private"
    if can_type:
        turn.expect_text(verb, target)
    rows = [*split_into_rows(buttons, row_width), [create_panel_button(turn, schedule)]]
    turn.send_message("broadcast.setting_prompt", rows, setting=setting, can_type=can_type)


@router.register_action(Verb.UPDATE_SCHEDULE, ADMIN_CHAT_KINDS)
async def update_schedule(turn: TurnContext, target: str, text: str) -> None:
    """Apply the settings in `text` to the schedule of `target`."""
    schedule = await open_target_schedule(turn, target)
    await show_schedule(turn, schedule, await apply_settings_text(turn, schedule, text))


@router.register_action(Verb.UPDATE_THEME, ADMIN_CHAT_KINDS)
async def update_theme(turn: TurnContext, target: str, text: str) -> None:
    """Set the theme of the schedule of `target` from `text`."""
    schedule = await open_target_schedule(turn, target)
    await show_schedule(turn, schedule, await apply_theme(turn, schedule, text))


@router.register_action(Verb.START_SCHEDULE, ADMIN_CHAT_KINDS)
async def start_schedule(turn: TurnContext, target: str) -> None:
    """Start or resume the schedule of `target`."""
    await _switch_schedule(turn, await open_target_schedule(turn, target), is_running=True)


@router.register_action(Verb.PAUSE_SCHEDULE, ADMIN_CHAT_KINDS)
async def pause_schedule(turn: TurnContext, target: str) -> None:
    """Pause the schedule of `target`."""
    await _switch_schedule(turn, await open_target_schedule(turn, target), is_running=False)


@router.register_action(Verb.STOP_SCHEDULE, ADMIN_CHAT_KINDS)
async def handle_stop_button(turn: TurnContext, target: str, is_confirmed: bool = False) -> None:
    """Delete the schedule of `target`, prompting first unless `is_confirmed` or a draft."""
    schedule = await open_target_schedule(turn, target)
    if is_confirmed or schedule.config.state == "draft":
        _stop_schedule(turn, schedule)
    else:
        confirm_button = create_schedule_button(
            turn, schedule, "broadcast.confirm_stop_label", Verb.STOP_SCHEDULE, 1
        )
        turn.send_message(
            "broadcast.confirm_stop", [[confirm_button, create_panel_button(turn, schedule)]]
        )


@router.register_action(Verb.PREVIEW_POST, ADMIN_CHAT_KINDS)
async def handle_preview_button(turn: TurnContext, target: str) -> None:
    """Preview the next post of the schedule of `target`."""
    await show_post_preview(turn, await open_target_schedule(turn, target))


@router.register_action(Verb.PUBLISH_PREVIEW, ADMIN_CHAT_KINDS)
async def publish_previewed_post(turn: TurnContext, target: str, preview_fingerprint: str) -> None:
    """Publish the next post if it matches `preview_fingerprint`.

    The check rejects a second click, and a post that changed after its preview.
    """
    schedule = await open_target_schedule(turn, target)
    post = await compose_next_post(turn, schedule)
    if post is None or post.fingerprint != preview_fingerprint:
        raise RequestRejectedError("broadcast.stale_preview")
    turn.send_message(
        "broadcast.posted",
        [[create_schedule_button(turn, schedule, "common.settings", Verb.SHOW_SCHEDULE)]],
    )
    publish_post(turn, schedule, post)


@router.register_action(Verb.RESET_POST_HISTORY, ADMIN_CHAT_KINDS)
async def reset_post_history(turn: TurnContext, target: str, is_confirmed: bool = False) -> None:
    """Clear the post history so that items can repeat, prompting first unless `is_confirmed`."""
    schedule = await open_target_schedule(turn, target)
    if is_confirmed:
        clear_post_history(turn.unit_of_work, schedule.chat_id, turn.shelf)
        turn.send_message("broadcast.history_reset", [[create_panel_button(turn, schedule)]])
    else:
        confirm_button = create_schedule_button(
            turn, schedule, "broadcast.confirm_reset_label", Verb.RESET_POST_HISTORY, 1
        )
        turn.send_message(
            "broadcast.confirm_reset", [[confirm_button, create_panel_button(turn, schedule)]]
        )


async def _switch_schedule(turn: TurnContext, schedule: Schedule, *, is_running: bool) -> None:
    """Start or pause `schedule`, according to `is_running`, and show its settings."""
    set_running(turn, schedule, is_running)
    await show_schedule(turn, schedule)


def _stop_schedule(turn: TurnContext, schedule: Schedule) -> None:
    """Delete `schedule` and send a confirmation."""
    remove_schedule(turn, schedule)
    turn.send_message("broadcast.stopped", is_digest=schedule.kind == "private")


def _get_suggestions(turn: TurnContext, setting: ScheduleSetting) -> tuple[list[str], int]:
    """Return the suggested values for `setting`, and the number of buttons per row."""
    match setting:
        case "day":
            return [*WEEKDAYS, "daily"], 4
        case "time":
            return list(SUGGESTED_TIMES), 4
        case "zone":
            return [*WESTERN_CITIES, *EASTERN_CITIES], 3
        case "shelf":
            return turn.curators.shelves.list_names(), 2
        case "theme":
            return [*turn.curator.catalog.genres_by_frequency[:MAX_SUGGESTED_GENRES], "none"], 3
