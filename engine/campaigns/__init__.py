"""Themed recommendation lists for scheduled broadcasts and digests."""
