"""Parses sources into a common schema, merges them and builds shelves from the result."""
