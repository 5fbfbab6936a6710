"""Parsing and normalization of titles, names, ids, genres and editions."""
