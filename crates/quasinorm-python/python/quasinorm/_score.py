"""A measure of fit that wrong labels cannot sway."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def quantile(values: Floats, weights: Floats, share: float) -> float:
    order = np.argsort(values)
    below = np.cumsum(weights[order])
    return float(values[order][np.searchsorted(below, share * below[-1])])


def robust_r2(labels: Floats, predictions: Floats, weights: Floats) -> float:
    """R² with medians for means, after Rousseeuw and Leroy. Rows without a label are skipped."""
    known = np.isfinite(labels) & (weights > 0)
    if not known.any():
        raise ValueError("no row has a label to score")
    labels, predictions, weights = labels[known], predictions[known], weights[known]
    deviations = np.abs(labels - quantile(labels, weights, 0.5))
    # Where many labels share one value, such as 0, the median is taken of the others.
    share = (1 + np.average(deviations == 0, weights=weights)) / 2
    error = quantile(np.abs(labels - predictions), weights, share)
    spread = quantile(deviations, weights, share)
    return 1 - (error / spread) ** 2 if spread > 0 else float(error == 0)
