"""Reranking of scored candidates: diversity, quotas and series rules."""
