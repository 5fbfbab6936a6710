"""Parsing of the dialogue's HTML into runs of styled text."""

from html.parser import HTMLParser
from typing import NamedTuple


class TextRun(NamedTuple):
    """A span of text with the HTML tags that enclose it."""

    text: str
    tags: tuple[str, ...]


class _TextRunParser(HTMLParser):
    """Collects the text runs of an HTML fragment."""

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[TextRun] = []
        self._open_tags: list[tuple[str, str | None]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open_tags.append((tag, dict(attrs).get("href")))

    def handle_endtag(self, tag: str) -> None:
        if url := self._open_tags.pop()[1]:
            self.runs += [TextRun(" ", ()), TextRun(f"({url})", ("address",))]

    def handle_data(self, data: str) -> None:
        self.runs.append(TextRun(data, tuple(tag for tag, _ in self._open_tags)))


def parse_text_runs(html: str) -> list[TextRun]:
    """Return the text runs in `html`, with each link's URL after its text."""
    parser = _TextRunParser()
    parser.feed(html)
    parser.close()
    return parser.runs


def to_plain_text(html: str) -> str:
    """Return `html` as plain text, with each link's URL after its text."""
    return "".join(run.text for run in parse_text_runs(html))
