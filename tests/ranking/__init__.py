"""Tests of filters and scorers."""
