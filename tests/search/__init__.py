"""Tests of title matching and search."""
