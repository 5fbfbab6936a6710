"""Recommendation models: preference, rating, content, similar users, elicitation, forecast."""
