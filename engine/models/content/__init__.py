"""Content-based similarity from genres, tags, credits, facets and summaries."""

from docentbot.engine.models.content.model import ContentModel

__all__ = ["ContentModel"]
