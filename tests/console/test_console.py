"""`docent chat`, run as a subprocess."""

import json
import os
import pty
import subprocess
import sys

DOCENT_COMMAND = [sys.executable, "-m", "docentbot.bot"]


def run_docent(*arguments, stdin=b"", flags=()):
    """Run `docent` with `arguments`, the input `stdin` and the interpreter `flags`."""
    command = [DOCENT_COMMAND[0], *flags, *DOCENT_COMMAND[1:], *arguments]
    result = subprocess.run(command, input=stdin, capture_output=True, check=True)
    # A warning raised in a finalizer is printed, but does not change the exit status.
    assert b"Warning: " not in result.stderr, result.stderr.decode()
    return result


def run_json_chat(*lines, user="me"):
    """Send `lines` to `docent chat --json` as `user` and return the messages for each line."""
    stdin = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
    output = run_docent("chat", "--json", "--user", user, stdin=stdin.encode()).stdout
    return [json.loads(line)["messages"] for line in output.splitlines()]


def test_json_mode_answers_each_line_once_and_persists_state(home):
    confirmation, picks, *errors = run_json_chat(
        {"text": "/rate Fargo 5"}, {"text": "/picks"}, "not json", "", {"tap": 7}, {"file": "nope"}
    )
    assert confirmation[0]["text"] == "Fargo (1996): 5★."
    assert len(picks[0]["items"]) == 7
    assert ["JSON object" in messages[0]["text"] for messages in errors] == [
        True,
        True,
        True,
        False,
    ]
    assert "No such file" in errors[-1][0]["text"]

    [card] = run_json_chat({"tap": picks[0]["buttons"][0][0]["data"]})
    assert card[0]["items"] == picks[0]["items"][:1]
    assert not run_json_chat({"text": "/ratings"}, user="Ben")[0][0]["items"]


def test_picks_command_imports_no_heavy_libraries(home):
    result = run_docent("chat", "--json", stdin=b'{"text": "/picks"}\n', flags=["-X", "importtime"])
    imported_modules = {line.split("|")[-1].strip() for line in result.stderr.decode().splitlines()}

    assert "numpy" in imported_modules
    assert not imported_modules & {"pandas", "scipy", "sklearn", "statsmodels", "nltk", "telegram"}


def test_piped_input_selects_buttons_by_number_or_label_and_is_escaped(home):
    stdin = "\ufeff5\r\nhaven't seen\r\n/ratings\r\n/why \x1b[2J[bold]zzzq\r\n".encode() + b"\xff\n"
    output = run_docent("chat", stdin=stdin).stdout.decode()

    assert "3 of about 12" in output
    assert "1 rating" in output
    assert "[bold]zzzq" in output
    assert "\x1b" not in output


def test_terminal_supports_color_and_input_history(home):
    controller_fd, terminal_fd = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    environment.pop("NO_COLOR", None)

    def read_until(text):
        output = b""
        while text not in output:
            output += os.read(controller_fd, 4096)
        return output

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal_fd)
    with subprocess.Popen([*DOCENT_COMMAND, "chat"], env=environment, **streams) as process:
        os.close(terminal_fd)
        try:
            read_until(b"now?")
            os.write(controller_fd, b"n\n")
            read_until(b"background?")
            os.write(controller_fd, b"n\n")
            assert b"\x1b[1;36m[1]" in read_until(b"me>")
            os.write(controller_fd, b"4\r")
            read_until(b"2 of about 12")
            os.write(controller_fd, b"\x1b[A\r")
            read_until(b"3 of about 12")
            os.write(controller_fd, b"/quit\r")
            assert process.wait(30) == 0
        finally:
            process.kill()
            os.close(controller_fd)


def test_ascii_terminal_still_shows_picks(home, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert b"7 to start with" in run_docent("chat", stdin=b"/picks\n").stdout
