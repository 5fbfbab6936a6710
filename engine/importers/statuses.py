"""Recognition of a row's viewing or reading status, from a status cell or a yes/no column."""

import re
from collections.abc import Mapping
from functools import lru_cache

from docentbot.engine.domain.history import HistorySource, RowStatus
from docentbot.engine.tables import Table, TableRow
from docentbot.engine.tables.cells import NULL_VALUES
from docentbot.engine.text.spelling import normalize_text
from docentbot.engine.text.titles import collapse_whitespace

_VERB = "(?:re ?)?(?:read|watch|see|view|finish)"
_PARTICIPLE = "(?:read|watched|seen|viewed|started)"
# Each pattern must match the whole value: "never watched" contains "watched".
_STATUS_PATTERNS: dict[RowStatus, str] = {
    "seen": "(?:already |have |re ?)?(?:read|watched|seen|viewed|finished)(?: it)?|completed?|done"
    "|read but unowned|lett[oi]|vist[oa]|leido|lido|[lv]u|gelesen|gesehen",
    "saved": f"(?:(?:want|plan|planning|need) )?to (?:{_VERB}|be {_PARTICIPLE})"
    f"|(?:must|will) {_VERB}|{_VERB} (?:later|next|soon)|up next|(?:watch|wish|reading) ?list"
    "|tbr|planned|planning|saved|backlog|queued?|da (?:leggere|vedere)|a (?:lire|voir)"
    "|(?:por|quiero) (?:leer|ver)",
    "in_progress": "(?:currently |now |still |re ?)?(?:reading|watching)|in progress|started"
    "|paused|on hold|en cours|in lettura|leyendo|viendo",
    "dropped": "dnf|(?:did not|didnt|could not|couldnt|never) finish(?:ed)?|dropped|abandoned"
    f"|gave up|not interested|not for me|(?:will not|wont) {_VERB}",
    "unseen": f"(?:not|not yet|never|havent|have not) {_PARTICIPLE}(?: it)?(?: yet)?|not yet"
    f"|un{_PARTICIPLE}",
}
_YES_VALUES = frozenset(
    {"yes", "y", "true", "x", "si", "sí", "sì", "sim", "oui", "ja", "vrai", "wahr", *"✓✔☑✅"}
)
_NO_VALUES = frozenset({"no", "n", "false", "non", "nein", "nee", "não", "faux", "falsch", *"☐❌"})
_COUNT = re.compile(r"(\d{1,3})(?:[.,]0+)?")
_QUESTION_PREFIX = re.compile("^(?:have (?:i |you )?|has |is |on )")
_DATE = re.compile(r"(?:\w+\.?,? ){0,3}\[?(?:\d{4,5}\b|\d\d?[-/.]\w+[-/.]\d\d)")
_MAX_FLAG_COLUMNS = 10
_MAX_STATUS_LENGTH = 40
_PRECEDENCE: tuple[RowStatus, ...] = ("dropped", "seen", "in_progress", "saved", "unseen")
"""A row that has several statuses takes the first of these."""


class StatusColumns:
    """Reads the status of each row of one table."""

    def __init__(self, table: Table, fields: Mapping[str, str], source: HistorySource) -> None:
        """Find the yes/no columns of `table`; `fields` maps its other fields to their headings."""
        self._has_collections = source == "LibraryThing"
        self._status_heading = "collections" if self._has_collections else fields.get("status")
        self._date_heading = fields.get("date")
        self._flag_columns = [
            (raw_heading, status)
            for raw_heading, heading in zip(table.raw_headings, table.headings, strict=True)
            if heading not in fields.values() and (status := parse_flag_heading(raw_heading))
        ][:_MAX_FLAG_COLUMNS]
        self.is_present = bool(self._status_heading or self._flag_columns)

    def get_date(self, table_row: TableRow) -> str:
        """Return the date in a column such as `Watched` of `table_row`, or ""."""
        cells = (table_row[heading] for heading, status in self._flag_columns if status == "seen")
        return next(filter(_DATE.match, cells), "")

    def read_status(self, table_row: TableRow) -> tuple[RowStatus | None, str | None]:
        """Return the status of `table_row` and None, or None and its unrecognized status text."""
        cell = table_row[self._status_heading] if self._status_heading else ""
        has_seen_date = bool(self._date_heading and _DATE.match(table_row[self._date_heading]))
        names = cell.split(",") if self._has_collections else [cell]
        statuses = set(map(parse_status, names))
        unknown_text = "" if any(statuses) or cell.lower() in NULL_VALUES else cell
        # A collection such as "Your library" says nothing against the date.
        if self._has_collections and has_seen_date:
            return "seen", None
        for heading, column_status in self._flag_columns:
            if (flag_cell := table_row[heading]).lower() not in NULL_VALUES:
                try:
                    statuses.add(_parse_flag_cell(flag_cell, column_status))
                except ValueError:
                    unknown_text = unknown_text or f"{heading.strip()}: {flag_cell}"
        status = next((status for status in _PRECEDENCE if status in statuses), None)
        if unknown_text and status != "seen":
            return None, collapse_whitespace(unknown_text[:_MAX_STATUS_LENGTH]).lower()
        return status or ("seen" if has_seen_date else None), None


def _parse_flag_cell(cell: str, column_status: RowStatus) -> RowStatus | None:
    """Return the status that `cell` implies in a column where "yes" means `column_status`.

    Raise `ValueError` if `cell` is not a yes/no answer, a count, a date or a status.
    """
    flag = parse_flag(cell)
    if flag is False:
        return "unseen" if column_status == "seen" else None
    if flag or _DATE.match(cell):
        return column_status
    if status := parse_status(cell):
        return status
    raise ValueError(cell)


@lru_cache(maxsize=256)
def parse_status(cell: str) -> RowStatus | None:
    """Return the status that the whole of `cell` denotes, or None if it is not recognized."""
    text = normalize_text(cell)
    return next(
        (status for status, pattern in _STATUS_PATTERNS.items() if re.fullmatch(pattern, text)),
        None,
    )


def parse_flag_heading(raw_heading: str) -> RowStatus | None:
    """Return the status that "yes" means under `raw_heading`, such as `Watched?`, or None."""
    words = normalize_text(re.sub(r"\(.*|(?<=[a-z])(?=[A-Z])", " ", raw_heading[:80]))
    return parse_status(_QUESTION_PREFIX.sub("", words))


@lru_cache(maxsize=256)
def parse_flag(cell: str) -> bool | None:
    """Return the value of `cell`, a yes/no answer or a count, or None if it is neither."""
    text = cell.casefold().replace("\ufe0f", "")
    if count := _COUNT.fullmatch(text):
        return int(count[1]) > 0
    return True if text in _YES_VALUES else False if text in _NO_VALUES else None


def infer_list_status(file_name: str) -> RowStatus | None:
    """Return "saved" or "seen" if `file_name` says what kind of list the file is."""
    name = normalize_text(file_name)
    if re.search(r"(?:watch|wish) ?list|\bto (?:be )?(?:read|watch|see)", name):
        return "saved"
    is_negated = re.search(r"\b(?:not|never|havent|un)\b", name)
    return "seen" if "watched" in name.split() and not is_negated else None
