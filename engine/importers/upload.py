"""Parsing of an uploaded file: a table, a JSON file or a ZIP archive of them."""

import io
import zlib
from dataclasses import replace
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.history import History, HistoryRow, NotAHistoryError
from docentbot.engine.exporters import docent_csv
from docentbot.engine.importers import limits
from docentbot.engine.importers.table_parser import parse_table
from docentbot.engine.importers.trakt import TRAKT_FILE_NAME, is_json, parse_trakt_file
from docentbot.engine.tables.workbook import read_sheets
from docentbot.engine.text.titles import collapse_whitespace

_LETTERBOXD_FILES = ("ratings.csv", "diary.csv", "reviews.csv", "watched.csv", "watchlist.csv")
_LETTERBOXD_LIKES = "likes/films.csv"
# These contain deleted entries and other users' reviews under the same file names as the real data.
_AUXILIARY_DIRECTORIES = frozenset({"deleted", "orphaned", "lists", "likes"})
_WORKBOOK_MEMBERS = frozenset({"xl/workbook.xml", "content.xml", "Index/Document.iwa"})
_MAX_FILE_NAME_LENGTH = 80
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")


def read_history(name: str, content: bytes) -> History:
    """Parse `content`, the uploaded file or ZIP archive called `name`."""
    name = collapse_whitespace(name)[-_MAX_FILE_NAME_LENGTH:] or "That file"
    limits.check_file_size(name, len(content))
    history = (
        _parse_archive(name, content)
        if content.startswith(_ZIP_SIGNATURES)
        else _parse_files([(name, content)])
    )
    if not history.rows:
        raise NotAHistoryError(f"{name} has no titles in it.")
    return history


def _parse_files(files: list[tuple[str, bytes]]) -> History:
    """Parse `files`, pairs of name and content, and concatenate their rows."""
    histories: list[History] = []
    rows: list[HistoryRow] = []
    line_count = 0
    for name, content in files:
        parse_file = parse_trakt_file if is_json(name, content) else parse_table
        if parse_file is parse_table:
            line_count += max(map(content.count, b"\r\n"))
        if line_count > limits.MAX_LINES:
            raise limits.make_row_limit_error()
        histories.append(parse_file(name, content, limits.MAX_ROWS - len(rows)))
        rows += histories[-1].rows
    return replace(histories[0], rows=rows)


def _parse_archive(name: str, content: bytes) -> History:
    """Parse the relevant tables in the ZIP archive `content`."""
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
                return _parse_workbook(name, content)
            tables = _list_tables(name, archive.infolist())
            selected_members = _select_tables(name, tables)
            # Only a member's declared size is read, so a false size cannot bypass the limit.
            files = [
                (_get_display_name(member), _extract_member(archive, member))
                for member in selected_members
            ]
    except BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError:
        raise DocentError(
            f"{name} is damaged or has a password. Download it again, or send a CSV from inside it."
        ) from None
    history = _parse_files(files)
    selected_set = set(selected_members)
    skipped_files = tuple(
        _get_display_name(member) for member in tables if member not in selected_set
    )
    return replace(history, skipped_files=() if history.source == "Docent" else skipped_files)


def _parse_workbook(name: str, content: bytes) -> History:
    """Parse the largest sheet of the workbook `content`, and list the others as skipped.

    Sheets are not combined, because a list of bare titles means something else on each.
    """
    sheets = read_sheets(name, content)
    labels = {sheet: collapse_whitespace(sheet)[:_MAX_FILE_NAME_LENGTH] for sheet in sheets}
    largest = max(sheets, key=lambda sheet: len(sheets[sheet]))
    history = _parse_files([(f"{name} ({labels.pop(largest)})", sheets[largest])])
    return replace(history, skipped_files=tuple(labels.values()))


def _list_tables(name: str, members: list[ZipInfo]) -> list[ZipInfo]:
    """Return the CSV, TSV and JSON `members`, rejecting too many files."""
    if len(members) > limits.MAX_ARCHIVE_MEMBERS:
        raise DocentError(
            f"{name} holds too many files: the limit is {limits.MAX_ARCHIVE_MEMBERS:,}."
        )
    return [
        member
        for member in members
        if _normalize_path(member).suffix in (".csv", ".tsv", ".json")
        and not _normalize_path(member).name.startswith(".")
    ]


def _select_tables(name: str, tables: list[ZipInfo]) -> list[ZipInfo]:
    """Select from `tables` the export of Docent, Letterboxd or Trakt, else the only table."""
    docent_members = [
        member for member in tables if _normalize_path(member).name == docent_csv.DOCENT_CSV_NAME
    ][:1]
    letterboxd_members = [
        member
        for member in tables
        if not _AUXILIARY_DIRECTORIES.intersection(
            _normalize_path(member).parts[: -2 if _is_likes_file(member) else -1]
        )
        and (_normalize_path(member).name in _LETTERBOXD_FILES or _is_likes_file(member))
    ]
    trakt_members = [
        member for member in tables if TRAKT_FILE_NAME.fullmatch(_normalize_path(member).name)
    ]
    csv_members = [member for member in tables if _normalize_path(member).suffix != ".json"]
    selected_members = (
        docent_members or letterboxd_members or trakt_members or csv_members or tables
    )
    if not selected_members:
        raise NotAHistoryError(f"{name} holds no CSV file.")
    max_file_count = len(_LETTERBOXD_FILES) + 1 if letterboxd_members else len(trakt_members) or 1
    if len(selected_members) > max_file_count:
        raise NotAHistoryError(f"{name} holds several tables. Send the one with your ratings.")
    if sum(member.file_size for member in selected_members) > limits.MAX_UNPACKED_BYTES:
        limit_megabytes = limits.MAX_UNPACKED_BYTES // limits.MEGABYTE
        raise DocentError(f"{name} is too large once unpacked: the limit is {limit_megabytes} MB.")
    return selected_members


def _extract_member(archive: ZipFile, member: ZipInfo) -> bytes:
    """Return the decompressed content of `member` in `archive`."""
    # `zipfile` does not bound the output of a bzip2 or LZMA read, and no export uses either.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise DocentError(
            f"{_get_display_name(member)} is packed in an unusual way. Send it unpacked."
        )
    with archive.open(member) as file:
        return file.read(member.file_size)


def _normalize_path(member: ZipInfo) -> PurePosixPath:
    """Return the lowercase POSIX path of `member`."""
    return PurePosixPath(member.filename.replace("\\", "/").lower())


def _is_likes_file(member: ZipInfo) -> bool:
    """Return whether `member` is Letterboxd's list of liked films."""
    return _normalize_path(member).match(_LETTERBOXD_LIKES)


def _get_display_name(member: ZipInfo) -> str:
    """Return the name of `member` without the top-level directory that re-zipping adds."""
    path = _normalize_path(member)
    parts = path.parts[-2:] if path.parent.name in _AUXILIARY_DIRECTORIES else path.parts[-1:]
    return collapse_whitespace("/".join(parts))[-_MAX_FILE_NAME_LENGTH:]
