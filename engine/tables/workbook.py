"""Converts the sheets of an .xlsx or .ods workbook to CSV.

A workbook of 2 KB can declare a hundred million cells, and calamine allocates them all or aborts
the process. So the conversion runs in a child process with a memory limit and a timeout.
"""

import csv
import io
import json
import subprocess
import sys
from datetime import datetime, time
lazy import resource

lazy from python_calamine import CalamineWorkbook, SheetVisibleEnum

from docentbot.engine.domain.errors import DocentError

WORKBOOK_SUFFIXES = (".xlsx", ".ods")
MAX_CELL_COUNT = 5_000_000
MAX_TEXT_LENGTH = 50_000_000
_MAX_MEMORY_BYTES = 600 << 20
_TIMEOUT_SECONDS = 30


def read_sheets(name: str, content: bytes) -> dict[str, bytes]:
    """Return each visible, non-empty sheet of the workbook `content` as UTF-8 CSV, by sheet name.

    Errors refer to the workbook as `name`.
    """
    try:
        output = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=content,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=True,
        ).stdout
    except subprocess.SubprocessError:
        raise DocentError(
            f"{name} is damaged, has a password, or is over the limit of {MAX_CELL_COUNT:,} "
            "cells. Choose Save As, then CSV UTF-8, and use that."
        ) from None
    sheets = {sheet: text.encode("utf-8-sig") for sheet, text in json.loads(output).items()}
    if not sheets:
        raise DocentError(f"{name} is empty.")
    return sheets


def _convert_sheets(content: bytes) -> dict[str, str]:
    """Return the CSV text of each visible, non-empty sheet in `content`; exit if over a limit."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    texts, cell_count, text_length = {}, 0, 0
    for metadata in workbook.sheets_metadata:
        if metadata.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)
        if sheet.end is None:
            continue
        cell_count += (sheet.end[0] + 1) * (sheet.end[1] + 1)
        if cell_count > MAX_CELL_COUNT:
            sys.exit("too many cells")
        writer = csv.writer(text := io.StringIO())
        # Leading empty rows are kept, so that line numbers match the sheet's row numbers.
        for row in sheet.to_python(skip_empty_area=False):
            text_length += writer.writerow(map(_format_cell, row))
            if text_length > MAX_TEXT_LENGTH:
                sys.exit("too much text")
        texts[metadata.name] = text.getvalue()
    return texts


def _format_cell(value: object) -> object:
    """Return `value` as a spreadsheet displays it: 1995 instead of 1995.0, a date without 00:00."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.date() if isinstance(value, datetime) and value.time() == time() else value


if __name__ == "__main__":
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    json.dump(_convert_sheets(sys.stdin.buffer.read()), sys.stdout)
