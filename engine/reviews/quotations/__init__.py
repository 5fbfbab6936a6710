"""Extraction and selection of review sentences that can be quoted without context."""
