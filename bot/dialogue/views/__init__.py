"""Presentation logic and dialogue state shared by several handlers."""
