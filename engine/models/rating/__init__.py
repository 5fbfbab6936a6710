"""Rating prediction by Bayesian matrix factorization and a Gaussian process."""

from docentbot.engine.models.rating.model import RatingPredictor, UserRatingModel

__all__ = ["RatingPredictor", "UserRatingModel"]
