"""Tolerant CSV parsing for every table that a user or an operator supplies.

`chunks` handles millions of rows. It imports pandas, so it is not re-exported here.
"""

from docentbot.engine.tables.cells import DateParser, normalize_heading, parse_number
from docentbot.engine.tables.table import MissingColumnsError, Table, TableRow

__all__ = [
    "DateParser",
    "MissingColumnsError",
    "Table",
    "TableRow",
    "normalize_heading",
    "parse_number",
]
