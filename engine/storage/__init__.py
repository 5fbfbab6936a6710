"""User data in SQLite."""
