"""Parses headings, numbers and dates in the formats that spreadsheets and users write."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from unicodedata import normalize

from anyascii import anyascii
from dateutil import parser

from docentbot.engine.domain.errors import DocentError

NULL_VALUES = frozenset({"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})

_PLAIN_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
_GROUPED_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ’])\d{3}(\1\d{3})*(?:[.,](\d+))?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)\b")
_MAX_VALUE_LENGTH = 64
_EPOCH_SERIAL = 25_569  # the spreadsheet serial date of 1970-01-01
_SECONDS_PER_DAY = 86_400
_DEFAULT_DATETIME = datetime(1, 1, 1, tzinfo=UTC)


@lru_cache(maxsize=1024)
def normalize_heading(text: str) -> str:
    """Return a key for `text`, equal for `Series number`, `series_number` and `SeriesNumber`."""
    return re.sub(r"[^a-z0-9]", "", anyascii(text[:200]).lower())


def clean_cell(cell: str) -> str:
    """Return `cell` in NFC, without padding or the `="0123"` wrapper that keeps leading zeros."""
    cell = normalize("NFC", cell.strip())
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def parse_number(text: str, *, integer: bool = False) -> float | None:
    """Parse `text` such as `4.5`, `4,5` or `1,234.5`. Return None if it is blank.

    `1,234` is ambiguous and raises `DocentError`, unless `integer` says the comma groups digits.
    """
    if text.lower() in NULL_VALUES:
        return None
    text = normalize("NFKC", text).removeprefix("'").replace("−", "-")
    if len(text) > _MAX_VALUE_LENGTH:
        raise DocentError(f"'{text[:_MAX_VALUE_LENGTH]}…' is not a number")
    if grouped_match := _GROUPED_NUMBER.fullmatch(text):
        separator, extra_groups, fraction = grouped_match.groups()
        if integer or extra_groups or fraction or separator not in ".,":
            return float(text.replace(separator, "").replace(",", "."))
        if separator == ",":
            raise DocentError(
                f"'{text}' could be {text.replace(',', '')} or {text.replace(',', '.')}; "
                "write it in one of those ways"
            )
    if not _PLAIN_NUMBER.fullmatch(text):
        raise DocentError(f"'{text}' is not a number")
    return float(text.replace(",", "."))


class DateParser:
    """Parses one file's dates as Unix times, inferring the day/month order from samples.

    For example, `25/12/2020` anywhere in the file disambiguates `01/02/2021`.
    """

    def __init__(self, samples: Iterable[str] = ()) -> None:
        self._day_first_observations: set[bool] = set()
        self.infer_order(samples)

    def infer_order(self, samples: Iterable[str]) -> None:
        """Record the day/month order of each unambiguous date in `samples`."""
        for sample in samples:
            if match := _YEAR_LAST.match(sample):
                first, second = int(match[1]), int(match[3])
                if min(first, second) <= 12 < max(first, second):
                    self._day_first_observations.add(first > 12)

    def parse_timestamp(self, text: str) -> float | None:
        """Return the Unix time for `text`, or None if it is blank. The default time zone is UTC."""
        if text.lower() in NULL_VALUES:
            return None
        if len(text) <= _MAX_VALUE_LENGTH:
            with suppress(ValueError, OverflowError):
                if _PLAIN_NUMBER.fullmatch(text):
                    return _convert_numeric_date(float(text.replace(",", ".")))
                parsed_datetime = self._parse_datetime(text)
                if parsed_datetime.year != _DEFAULT_DATETIME.year:
                    return parsed_datetime.replace(tzinfo=parsed_datetime.tzinfo or UTC).timestamp()
        raise DocentError(f"'{text[:_MAX_VALUE_LENGTH]}' is not a date; write it as 2024-12-31")

    def _parse_datetime(self, text: str) -> datetime:
        """Parse `text` as a year-first date, as ISO 8601 or, failing those, with dateutil."""
        if match := _YEAR_FIRST.fullmatch(text):
            return datetime(int(match[1]), int(match[2]), int(match[3]), tzinfo=UTC)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        return parser.parse(
            text,
            dayfirst=self._is_day_first(text),
            default=_DEFAULT_DATETIME,
            tzinfos=_get_zone_offset,
        )

    def _is_day_first(self, text: str) -> bool:
        """Return whether the day precedes the month in `text`. Raise if that is ambiguous."""
        match = _YEAR_LAST.match(text)
        if not match:
            return False
        first, second = int(match[1]), int(match[3])
        if first == second or max(first, second) > 12:
            return first > 12
        if len(self._day_first_observations) == 1:
            return True in self._day_first_observations
        if match[2] == ".":  # no locale writes dotted dates month first
            return True
        raise DocentError(
            f"in '{text}' either the day or the month could come first; write dates as 2024-12-31"
        )


def _get_zone_offset(name: str | None, offset: int | None) -> int:
    """Return the explicit `offset`, or 0.

    The abbreviation `name` is ambiguous, so it is ignored.
    """
    return offset or 0


def _convert_numeric_date(value: float) -> float | None:
    """Convert `value` to a Unix time, or to None if it is 0.

    It may be a year, a spreadsheet serial date, YYYYMMDD or a Unix time in seconds or
    milliseconds; its range determines which.
    """
    if value == 0:
        return None
    if 1900 <= value <= 2100:
        return datetime(int(value), 1, 1, tzinfo=UTC).timestamp()
    if _EPOCH_SERIAL < value < 3 * _EPOCH_SERIAL:
        return (value - _EPOCH_SERIAL) * _SECONDS_PER_DAY
    if 19_000_101 <= value <= 21_001_231:
        return datetime.strptime(f"{value:.0f}", "%Y%m%d").replace(tzinfo=UTC).timestamp()
    if not 0 < value < 1e13:
        raise ValueError(value)
    return value / 1000 if value > 1e11 else value
