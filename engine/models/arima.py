"""Vectorized one-step ARIMA forecasts of many short time series."""

from typing import NamedTuple

import numpy as np
from statsmodels.tsa.innovations.arma_innovations import arma_innovations

from docentbot.engine.domain.arrays import Floats


class ArimaModel(NamedTuple):
    """An ARIMA model with fixed AR and MA coefficients."""

    ar: tuple[float, ...] = ()
    difference_order: int = 0
    ma: tuple[float, ...] = ()


# Ten or twenty points cannot identify a coefficient, and an optimizer run per series and order
# would take seconds. Each order is instead evaluated on a small grid, for all series at once.
CANDIDATE_MODELS = (
    ArimaModel(),
    *(ArimaModel(ar=(ar,)) for ar in (0.2, 0.4, 0.6)),
    *(ArimaModel(difference_order=1, ma=(ma,)) for ma in (-0.85, -0.7, -0.5)),
    *(ArimaModel(ar=(0.8,), ma=(ma,)) for ma in (-0.6, -0.4)),
)


def forecast_next_values(series: Floats) -> Floats:
    """Return the one-step forecast of each column of `series`, whose long-run mean must be zero.

    The forecasts of `CANDIDATE_MODELS` are averaged by Akaike weights, because on series this
    short the model with the lowest AIC is mostly determined by noise.
    """
    forecasts, aic_values = np.swapaxes(
        [_evaluate_model(series, model) for model in CANDIDATE_MODELS], 0, 1
    )
    akaike_weights = np.exp((aic_values.min(axis=0) - aic_values) / 2)
    return np.asarray(np.average(forecasts, axis=0, weights=akaike_weights))


def _evaluate_model(series: Floats, model: ArimaModel) -> tuple[Floats, Floats]:
    """Return the forecast and AIC (up to a constant) of `model` for each column of `series`."""
    # The innovation of an appended zero is the negated forecast.
    differenced = np.diff(
        np.vstack([series, np.zeros(series.shape[1])]), model.difference_order, axis=0
    )
    innovations, variances = arma_innovations(differenced, np.array(model.ar), np.array(model.ma))
    # Differencing drops the first point, so it is excluded from every model's likelihood.
    likelihood_rows = slice(1 - model.difference_order, -1)
    variances = variances[likelihood_rows].reshape(len(series) - 1, -1)
    scale = np.mean(innovations[likelihood_rows] ** 2 / variances, axis=0) + 1e-12
    deviance = np.log(scale * variances).sum(axis=0)
    return -innovations[-1], deviance + 2 * (len(model.ar) + len(model.ma))
