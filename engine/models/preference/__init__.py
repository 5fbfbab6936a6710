"""The preference model: the probability that a user chooses and likes each item next."""

from docentbot.engine.models.preference.model import PreferenceModel, PreferenceScores

__all__ = ["PreferenceModel", "PreferenceScores"]
