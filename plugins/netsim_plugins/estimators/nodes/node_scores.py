"""What the estimators of centrality share: the scale of the series, and the form of the answer."""

from typing import Any

import numpy as np

from netsim import Floats, InputError, NodeScores, Observation, parameter


def standardize_parameter() -> Any:
    return parameter(
        False, "Scale each series to unit variance first, so that units and volatility don't count."
    )


def node_scales(variances: Floats, standardize: bool) -> Floats:
    """What to multiply each series by. A constant one gets zero, and so has no centrality."""
    varies = variances > 0
    if not varies.any():
        raise InputError("every probed series is constant, so there is nothing to rank them by")
    return varies / np.sqrt(np.where(varies, variances, 1)) if standardize else varies * 1.0


def centre(series: Floats, standardize: bool) -> Floats:
    """A copy of a series with no gaps, about its mean."""
    centred = series - series[0]  # A constant series is then exactly zero.
    centred -= centred.mean(axis=0)
    scales = node_scales(np.einsum("ij,ij->j", centred, centred) / len(centred), standardize)
    return np.multiply(centred, scales, out=centred) if standardize else centred


def node_scores(
    vector: Floats, observation: Observation, influence: Floats | None = None
) -> NodeScores:
    """Scores that are ranked by magnitude, since an eigenvector's sign is a convention."""
    return NodeScores(vector, observation.labels, strength=np.abs(vector), influence=influence)
