"""The interactive console view, with colors and with buttons as numbered choices."""

from asyncio import Runner
from collections.abc import Iterable, Iterator
from itertools import count

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from docentbot.bot.console.markup import TextRun, parse_text_runs, to_plain_text
from docentbot.bot.console.session import ConsoleSession
from docentbot.bot.dialogue.rendering import remove_unprintable
from docentbot.bot.dialogue.replies import Button, Message

TAG_STYLES = {"b": "bold", "i": "italic", "code": "cyan", "a": "underline", "address": "dim"}
EXIT_COMMANDS = ("/quit", "/exit", "quit", "exit")
MAX_WIDTH = 100


class Terminal:
    """Prints a session's messages, and maps typed numbers and labels to button clicks."""

    def __init__(self, session: ConsoleSession) -> None:
        self._session = session
        self._console = Console(highlight=False)
        self._choices: dict[str, dict[str, str]] = {}
        """The callback data for each button number and label, keyed by chat id."""

    def run_session(self, runner: Runner, lines: Iterable[str], *, echo: bool) -> None:
        """Send each of `lines` and print the replies, until an exit command. `echo` prints the
        input.
        """
        self._show_messages(
            [
                self._session.render_notice("console.hint"),
                *runner.run(self._session.send_text("/start")),
            ]
        )
        for line in filter(None, map(str.strip, lines)):
            if line.lower() in EXIT_COMMANDS:
                return
            if echo:
                self._console.print(Text(f"> {remove_unprintable(line)}"), soft_wrap=True)
            data = self._choices.get(self._session.chat.id, {}).get(line.casefold())
            self._show_messages(
                runner.run(
                    self._session.click_button(data) if data else self._session.send_text(line)
                )
            )

    def _show_messages(self, messages: list[Message]) -> None:
        """Print `messages` and register their buttons as the current choices."""
        choices: dict[str, str] = {}
        numbers = count(1)
        for message in messages:
            self._console.print()
            self._print_text(Text.assemble(*map(_apply_style, parse_text_runs(message.text))))
            for url in message.posters:
                self._print_text(
                    Text(
                        to_plain_text(self._session.render_notice("console.poster", url=url).text),
                        "dim",
                    )
                )
            if message.buttons and message.chat.id == self._session.chat.id:
                self._console.print()
                for row in message.buttons:
                    self._print_text(
                        Text("  ").join(_render_button(button, numbers, choices) for button in row)
                    )
        self._console.print()
        # Replies without buttons leave the previous choices active.
        if choices:
            self._choices[self._session.chat.id] = choices

    def _print_text(self, text: Text) -> None:
        """Print `text`, padded and wrapped if the output is a terminal."""
        if self._console.is_terminal:
            width = min(self._console.width, MAX_WIDTH)
            self._console.print(Padding(text, (0, 2), expand=False), width=width)
        else:
            self._console.print(text, soft_wrap=True)


def _apply_style(run: TextRun) -> Text:
    """Return `run` as Rich text in the styles of its tags."""
    return Text(run.text, " ".join(TAG_STYLES[tag] for tag in run.tags))


def _render_button(button: Button, numbers: Iterator[int], choices: dict[str, str]) -> Text:
    """Return the label of `button`, numbering a callback button and adding it to `choices`."""
    if button.data is None:
        return Text(f"{button.label}: {button.url}")
    number = str(next(numbers))
    choices.setdefault(button.label.strip("‹› ").casefold(), button.data)
    choices[number] = button.data
    label = "" if button.label == number else f" {button.label}"
    return Text.assemble((f"[{number}]", "bold cyan"), label)
