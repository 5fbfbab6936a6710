"""The per-user model, which is slow to fit but cheap to store and apply, and its features."""

import json
from dataclasses import asdict, dataclass

import numpy as np

from docentbot.engine.domain.arrays import Floats, Ints
from docentbot.engine.models.forecast import GenreForecast
from docentbot.engine.ranking.element_preferences import ElementPreferences
from docentbot.engine.ranking.picks import Signal
from docentbot.engine.ranking.user_context import UserContext

TREE_DEPTH = 3

MIN_USER_MODEL_RATINGS = 20
"""With fewer ratings, no random forest is fitted."""
MIN_ACTIVE_USER_RATINGS = 35
"""QBook's threshold for genre quotas and the best-correlated signal."""

FEATURE_SIGNALS: tuple[Signal, ...] = ("stars", "content", "elements", *("critics",) * 4)
# Below every valid value, so that a tree can separate missing from neutral sentiment.
MISSING_FEATURE_VALUE = -2.0


@dataclass(frozen=True, eq=False)
class RandomForest:
    """A trained random forest as plain lists, so that inference needs no scikit-learn.

    Each row is a complete binary tree, in which node `n` has the children `2n + 1` and `2n + 2`.
    """

    features: list[list[int]]
    thresholds: list[list[float]]
    leaves: list[list[float]]
    weight: float
    """From 0 to 1: the shrinkage of the forest's correction, fitted on held-out ratings."""

    def predict(self, feature_matrix: Floats) -> Floats:
        """Return the mean of the trees' predictions for each row of `feature_matrix`."""
        features, thresholds = np.array(self.features), np.array(self.thresholds)
        tree_indices = np.arange(len(features))
        nodes = np.zeros((len(feature_matrix), len(tree_indices)), dtype=np.intp)
        for _ in range(TREE_DEPTH):
            values = np.take_along_axis(feature_matrix, features[tree_indices, nodes], axis=1)
            nodes = 2 * nodes + 1 + (values > thresholds[tree_indices, nodes])
        return np.asarray(
            np.array(self.leaves)[tree_indices, nodes - features.shape[1]].mean(axis=1)
        )


@dataclass(frozen=True, eq=False)
class UserModel:
    """One user's fitted parameters. They refer to no item, so they survive shelf rebuilds."""

    forest: RandomForest | None = None
    """None unless it improved the prediction of held-out ratings."""
    best_signal: Signal | None = None
    correlation: float = 0.0
    """The Pearson correlation of the best signal with the user's ratings."""
    forecast: GenreForecast | None = None
    genres: tuple[str, ...] = ()
    """The names of the forecast's columns."""

    def to_json(self) -> str:
        """Serialize the model as JSON, with arrays as lists."""
        return json.dumps(asdict(self), default=lambda value: value.tolist())

    @classmethod
    def from_json(cls, text: str) -> UserModel:
        """Deserialize a model from `text`, the output of `to_json`."""
        fields = json.loads(text)
        fields["genres"] = tuple(fields["genres"])
        if forest := fields["forest"]:
            fields["forest"] = RandomForest(**forest)
        if forecast := fields["forecast"]:
            arrays = {
                name: np.array(value) for name, value in forecast.items() if isinstance(value, list)
            }
            arrays["shares"] = arrays["shares"].reshape(
                len(forecast["shares"]), len(fields["genres"])
            )
            fields["forecast"] = GenreForecast(**forecast | arrays)
        return cls(**fields)


def compute_features(user: UserContext, indices: Ints) -> Floats:
    """Return QBook's vector ⟨r, Cr, Sim, sWNr, sWNs, cNLPr, cNLPs⟩ for each of `indices`.

    A value is NaN if it is unknown or `user` has disabled its signal.
    """
    models = user.models
    columns = [
        user.predict_stars(indices),
        models.content.predict_ratings(user.answers, indices),
        ElementPreferences(user).compute_element_similarity(indices),
        models.review_index.sentiment_signals[indices],
    ]
    feature_matrix = np.column_stack(columns).astype(np.float32)
    feature_matrix[:, [signal in user.profile.ignored_signals for signal in FEATURE_SIGNALS]] = (
        np.nan
    )
    return feature_matrix


def fill_missing_features(feature_matrix: Floats) -> Floats:
    """Return `feature_matrix` with each NaN replaced by `MISSING_FEATURE_VALUE`."""
    return np.nan_to_num(feature_matrix, nan=MISSING_FEATURE_VALUE)
