"""Parsing of users' rating exports, and matching of their rows to a shelf."""
