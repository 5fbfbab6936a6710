"""Export, erasure and id migration of all the rows of one user or chat.

Tables are discovered by column name, so that a new table is included automatically.
"""

from typing import Any

from docentbot.engine.storage.database import UnitOfWork


async def _find_tables_with_column(unit_of_work: UnitOfWork, column: str) -> dict[str, list[str]]:
    """Return the column names of each table that has `column`, by table name."""
    rows = await unit_of_work.fetch_rows(
        """SELECT tables.name, columns.name FROM sqlite_schema AS tables,
        pragma_table_info(tables.name) AS columns WHERE tables.type = 'table'"""
    )
    columns_by_table: dict[str, list[str]] = {}
    for table, name in rows:
        columns_by_table.setdefault(table, []).append(name)
    return {
        table: column_names
        for table, column_names in columns_by_table.items()
        if column in column_names
    }


async def export_user_data(
    unit_of_work: UnitOfWork, user_id: str
) -> dict[str, list[dict[str, Any]]]:
    """Return every row that belongs to `user_id` or to their private chat, by table."""
    rows_by_table = {}
    for column in ("chat", "person"):
        for table, column_names in (await _find_tables_with_column(unit_of_work, column)).items():
            rows = await unit_of_work.fetch_rows(
                f"SELECT * FROM {table} WHERE {column} = ?", (user_id,)
            )
            if rows:
                rows_by_table[table] = [dict(zip(column_names, row, strict=True)) for row in rows]
    return rows_by_table


async def erase_user_data(unit_of_work: UnitOfWork, user_id: str) -> None:
    """Delete the rows of `user_id` and their private chat. Foreign keys cascade to the rest."""
    for column in ("chat", "person"):
        for table in await _find_tables_with_column(unit_of_work, column):
            unit_of_work.queue_write(f"DELETE FROM {table} WHERE {column} = ?", (user_id,))


async def migrate_chat_id(unit_of_work: UnitOfWork, old_id: str, new_id: str) -> None:
    """Replace the chat id `old_id` with `new_id` in every table."""
    for table in await _find_tables_with_column(unit_of_work, "chat"):
        unit_of_work.queue_write(
            f"UPDATE OR REPLACE {table} SET chat = ? WHERE chat = ?", (new_id, old_id)
        )
