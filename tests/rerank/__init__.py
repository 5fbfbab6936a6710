"""Tests of diversity, quotas and series order."""
