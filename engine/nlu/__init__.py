"""Reads requests in plain English, by rules and the shelf's own vocabulary."""
