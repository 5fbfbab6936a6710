"""Line editing, history and completion."""

from collections.abc import Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter

from docentbot.bot.console.session import ConsoleSession

CONSOLE_COMMANDS = ("as", "group", "private", "quit")


def read_input_lines(session: ConsoleSession) -> Iterator[str]:
    """Yield the lines that the user of `session` types, until EOF or Ctrl-C.

    The input history is in memory only, so that no text remains after /forget.
    """
    prompt_session: PromptSession[str] = PromptSession(
        complete_while_typing=False, reserve_space_for_menu=0
    )
    while True:
        command_names = [
            *(name for name, _ in session.dialogue.get_menu(session.chat.kind)),
            *CONSOLE_COMMANDS,
        ]
        completer = WordCompleter([f"/{name}" for name in command_names], sentence=True)
        group_suffix = f" in {session.group.title}" if session.group else ""
        try:
            yield prompt_session.prompt(
                [("bold ansigreen", f"{session.sender.name}{group_suffix}> ")], completer=completer
            )
        except EOFError, KeyboardInterrupt:
            return
