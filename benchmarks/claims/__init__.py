"""Evaluation of the two papers' claims, and of the cost of curation, on held-out test users."""
