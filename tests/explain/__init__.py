"""Tests of reasons, review highlights and taste summaries."""
