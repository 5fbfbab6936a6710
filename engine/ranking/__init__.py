"""Filtering, candidate retrieval and scoring for one user."""
