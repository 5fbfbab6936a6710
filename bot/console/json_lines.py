"""`chat --json`: one JSON output line for each input line."""

import json
from asyncio import Runner
from collections.abc import Iterable
from pathlib import Path

from docentbot.bot.console.markup import to_plain_text
from docentbot.bot.console.session import ConsoleSession
from docentbot.bot.dialogue.replies import Message


def run_json_session(runner: Runner, session: ConsoleSession, lines: Iterable[str]) -> None:
    """Pass each of `lines` to `session` and print the replies as one JSON line."""
    for line in lines:
        messages = runner.run(handle_json_line(session, line))
        print(json.dumps({"messages": list(map(_serialize_message, messages))}), flush=True)


async def handle_json_line(session: ConsoleSession, line: str) -> list[Message]:
    """Return the replies to the `text`, `tap` or `file` request in `line`."""
    try:
        request = json.loads(line)
    except ValueError, RecursionError:
        request = None
    match request:
        case {"text": str(text)}:
            return await session.send_text(text)
        case {"tap": str(data)}:
            return await session.click_button(data)
        case {"file": str(path)}:
            return await session.upload_file(Path(path))
    return [session.render_notice("console.invalid_line")]


def _serialize_message(message: Message) -> dict[str, object]:
    """Return the JSON object for `message`."""
    buttons = [
        [
            {"label": button.label} | ({"url": button.url} if button.url else {"data": button.data})
            for button in row
        ]
        for row in message.buttons
    ]
    fields = {"text": to_plain_text(message.text), "buttons": buttons, "items": message.items}
    return fields | {"posters": message.posters} if message.posters else dict(fields)
