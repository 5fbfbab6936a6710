"""User-to-user similarity: find the raters whose ratings agree with a user's."""

from docentbot.engine.models.similar_users.pseudonyms import make_pseudonym
from docentbot.engine.models.similar_users.search import RaterIndex, RaterMatch

__all__ = ["RaterIndex", "RaterMatch", "make_pseudonym"]
