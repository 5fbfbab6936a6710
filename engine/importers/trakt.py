"""Parsing of Trakt's export, in which each file is a JSON array of entries."""

import json
import re
from datetime import UTC, datetime
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from docentbot.engine.domain.history import (
    History,
    HistoryRow,
    ListPurpose,
    NotAHistoryError,
    RowStatus,
)
from docentbot.engine.domain.items import ItemQuery
from docentbot.engine.importers import limits
from docentbot.engine.importers.statuses import infer_list_status
from docentbot.engine.text.ids import parse_imdb_id
from docentbot.engine.text.spelling import MAX_TITLE_LENGTH
from docentbot.engine.text.titles import collapse_whitespace

TRAKT_FILE_NAME = re.compile(
    r"(?:(?:ratings|watched)-movies|(?:lists-)?watchlist(?:-movies)?)(?:[-_]\d+)?\.json"
)
_MAX_SCORE = 10
_MEDIA_KEYS = ("movie", "show", "season", "episode")
# A list of titles can start with a bracket too: "[REC] (2007)".
_JSON_START = re.compile(rb'\{\s*["}]|\[\s*(?:[\[{"\]]|[-\d.]+\s*(?:,|\]\s*$)|true|false|null)')


class _Ids(BaseModel):
    """The external ids of a film or show."""

    imdb: str | None = None


class _Media(BaseModel):
    """A film or show."""

    title: str | None = None
    year: Annotated[int, Field(ge=0, le=9999)] | None = None
    ids: _Ids = _Ids()


class _Entry(BaseModel):
    """The fields of an entry that are imported. Its private `notes` are not among them."""

    movie: _Media | None = None
    show: _Media | None = None
    rating: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    plays: int | None = None
    rated_at: datetime | None = None
    watched_at: datetime | None = None
    last_watched_at: datetime | None = None
    listed_at: datetime | None = None


def is_json(name: str, content: bytes) -> bool:
    """Return whether the file `name` is JSON, by its extension or the start of `content`."""
    prefix = content[:1024].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return name.lower().endswith((".json", ".jsonl")) or _JSON_START.match(prefix) is not None


def parse_trakt_file(name: str, content: bytes, max_rows: int) -> History:
    """Parse `content`, the JSON file `name`, with at most `max_rows` entries.

    Raise `NotAHistoryError` if it does not have the shape of Trakt's export.
    """
    # Each container costs far more memory once parsed than it does in the file.
    if sum(map(content.count, b"[{")) > limits.MAX_JSON_CONTAINERS:
        raise limits.make_row_limit_error()
    try:
        entries = json.loads(content)
    except ValueError, RecursionError:
        raise NotAHistoryError(f"{name} is not valid JSON. Download it again.") from None
    if not isinstance(entries, list) or (entries and not any(map(_is_trakt_entry, entries))):
        raise NotAHistoryError(f"{name} is JSON, but not a Trakt export.")
    if len(entries) > max_rows:
        raise limits.make_row_limit_error()
    list_status = infer_list_status(name)
    rows = [
        _parse_entry(name, number, entry, list_status) for number, entry in enumerate(entries, 1)
    ]
    purpose: ListPurpose | None = None if any(row.is_title_only for row in rows) else "seen"
    return History("Trakt", rows, "film", purpose=purpose)


def _is_trakt_entry(entry: object) -> bool:
    """Return whether `entry` contains a film or show object with `ids`."""
    return isinstance(entry, dict) and any(
        isinstance(entry.get(key), dict) and "ids" in entry[key] for key in _MEDIA_KEYS
    )


def _parse_entry(
    name: str, number: int, value: object, list_status: RowStatus | None
) -> HistoryRow:
    """Convert `value`, entry `number` of the file `name`, whose default is `list_status`."""
    try:
        entry = _Entry.model_validate(value)
    except ValidationError:
        return HistoryRow(name, number, ItemQuery(""), problem="malformed")
    media = entry.movie or entry.show or _Media()
    imdb_id = parse_imdb_id(media.ids.imdb or "") if entry.movie else None
    # JSON can escape a lone surrogate, which cannot be stored.
    title = (media.title or imdb_id or "")[:MAX_TITLE_LENGTH].encode(errors="replace").decode()
    item_query = ItemQuery(
        collapse_whitespace(title), media.year or None, ids=(imdb_id,) if imdb_id else ()
    )
    if not entry.movie:
        return HistoryRow(name, number, item_query, requires_id_match=True, problem="not_a_film")
    if not item_query.title:
        return HistoryRow(name, number, item_query, problem="no_title")
    watched_at = entry.watched_at or entry.last_watched_at
    date = entry.rated_at or watched_at or entry.listed_at
    return HistoryRow(
        name,
        number,
        item_query,
        entry.rating or None,
        _MAX_SCORE,
        date.replace(tzinfo=date.tzinfo or UTC).timestamp() if date else None,
        status="seen" if watched_at or entry.plays else list_status,
    )
