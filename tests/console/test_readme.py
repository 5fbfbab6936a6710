"""Replays the README's transcript through the console to keep the two consistent."""

import re
from pathlib import Path

from tests.console.test_console import run_docent

README_PATH = Path(__file__).parents[2] / "README.md"
OMISSION_MARKER = "…"


def test_readme_transcript_matches_console_output(home):
    transcript = re.search(
        r"```text\n(.*?)```", README_PATH.read_text(encoding="utf-8"), re.DOTALL
    )[1]
    expected_lines = [line for line in transcript.splitlines() if line and line != OMISSION_MARKER]
    input_lines = [line.removeprefix("> ") for line in expected_lines if line.startswith("> ")]
    assert len(input_lines) >= 3

    output = run_docent("chat", stdin="\n".join(input_lines).encode()).stdout.decode()
    output_lines = iter(output.splitlines())
    for line in expected_lines:
        assert line in output_lines, f"{line!r} is not next in:\n{output}"
