"""Parsing of a text file with one title on each line and no header."""

import io
import re

from docentbot.engine.domain.history import History, HistoryRow
from docentbot.engine.domain.items import ItemQuery
from docentbot.engine.importers.limits import make_row_limit_error
from docentbot.engine.importers.statuses import infer_list_status
from docentbot.engine.text.titles import collapse_whitespace, split_year

_MAX_LINE_LENGTH = 200
_MAX_TITLE_WORDS = 12
_LIST_MARKER = re.compile(r"^(?:[-*•–]|\d{1,4}[.)]) (?:\[[ xX]\] )?")
_CAPTION = re.compile(r"#+ .*|.*:|[-=_*`]{3,}|sep=?")
_CELLS_OR_MARKUP = re.compile(r"[\t|<>{}=]|;\S|,[^\s\d]|,(?!\d{3}\b)\d")
# The creator needs two capitalized words, so that "Stand by Me" stays whole.
_CREDIT = re.compile(r"(.+) by ([A-ZÀ-Þ]\S*(?: \S+){0,2} [A-ZÀ-Þ]\S+)")


def parse_title_list(name: str, text: str, max_rows: int) -> History | None:
    """Parse `text`, the file `name`, as at most `max_rows` titles.

    Return None if it resembles a table, markup or prose instead.
    """
    lines = {
        number: line
        for number, raw_line in enumerate(io.StringIO(text.removeprefix("\ufeff"), None), 1)
        if (line := _unquote_line(raw_line)) and not _CAPTION.fullmatch(line)
    }
    if len(lines) > max_rows:
        raise make_row_limit_error()
    if 2 * sum(map(_is_title, lines.values())) <= len(lines):
        return None
    list_status = infer_list_status(name)
    rows = [
        HistoryRow(name, number, _parse_title(line), status=list_status)
        if len(line) <= _MAX_LINE_LENGTH
        else HistoryRow(name, number, ItemQuery(""), problem="no_title")
        for number, line in lines.items()
    ]
    return History("list", rows, purpose="seen" if list_status else None)


def _unquote_line(line: str) -> str:
    """Return `line` without the empty cells and the quotes that a spreadsheet adds."""
    line = line.strip().strip(" \t,;\xa0")
    is_quoted = line[:1] == line[-1:] == '"' and '"' not in line[1:-1].replace('""', "")
    return line[1:-1].replace('""', '"').strip() if is_quoted else line


def _is_title(line: str) -> bool:
    """Return whether `line` is short, and has no cell delimiters or markup."""
    return (
        len(line) <= _MAX_LINE_LENGTH
        and len(line.split()) <= _MAX_TITLE_WORDS
        and not _CELLS_OR_MARKUP.search(line)
    )


def _parse_title(line: str) -> ItemQuery:
    """Return the query for `line`, such as `1. Heat (1995)` or `Emma by Jane Austen`."""
    title, year = split_year(_LIST_MARKER.sub("", collapse_whitespace(line)))
    if not (credit := _CREDIT.fullmatch(title)):
        return ItemQuery(title, year)
    title, inner_year = split_year(credit[1])
    return ItemQuery(title, year or inner_year, credit[2])
