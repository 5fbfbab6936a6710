"""Comparison of Docent with other recommender libraries on the same test users in one run."""
