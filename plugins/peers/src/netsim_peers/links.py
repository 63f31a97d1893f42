"""What the peers share: they give a link for each lag, and netsim scores each pair once."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import ge

from netsim import (
    Clusterer,
    Decision,
    Floats,
    Indices,
    InputError,
    Observation,
    Scores,
    parameter,
)


def lags_parameter() -> Any:
    return parameter(3, "The longest lag.", ge(1))


def standard_recordings(observation: Observation) -> list[Floats]:
    """With mean 0 and variance 1 over all recordings, so that weights can be compared."""
    whole = np.concatenate(observation.recordings())
    if not (varies := np.fmax.reduce(whole) > np.fmin.reduce(whole)).all():
        label = str(observation.labels[varies.argmin()])
        raise InputError(f"a constant or empty series has no edges: {label!r}")
    mean, spread = np.nanmean(whole, axis=0), np.nanstd(whole, axis=0)
    return [(each - mean) / spread for each in observation.recordings()]


def at_lags(by_lag: Floats, lags: Indices) -> Floats:
    """From ``target × source × lag``, each pair's entry at its own lag."""
    return np.take_along_axis(by_lag, lags[..., None], axis=2)[..., 0]


@attrs.frozen(kw_only=True)
class Retained(Clusterer):
    """Select the pairs whose weight is not zero: the links that the method itself kept."""

    type_name = "retained"

    def split(self, scores: Scores) -> Decision:
        return Decision(scores.values != 0)
