"""Offline evaluation of a shelf on held-out test users."""
