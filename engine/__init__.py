"""Recommendation and storage, independent of the chat front ends and their templates."""

lazy from docentbot.engine.curator import Curator
lazy from docentbot.engine.domain.items import Rating

__all__ = ["Curator", "Rating"]
