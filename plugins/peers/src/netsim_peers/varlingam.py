"""VARLiNGAM, from lingam."""

import warnings

import attrs
import numpy as np
from numpy.random import Generator

from netsim import EdgeScores, Estimator, InputError, Needs, NetsimWarning, Observation
from netsim_peers.links import at_lags, lags_parameter, standard_recordings

_SPARE_ROWS = 10


@attrs.frozen(kw_only=True)
class Varlingam(Estimator):
    """Fit a vector autoregression, and order its same-time effects by their non-Gaussian shocks.

    This is the VARLiNGAM of Hyvärinen, Zhang, Shimizu and Hoyer (2010). BIC chooses the order, and
    an adaptive lasso prunes the weights. A pair's weight is its largest over the lags, for series
    of unit variance. lingam takes one unbroken series, so recordings are joined end to end, and
    rows with an empty cell are dropped.
    """

    type_name = "varlingam"
    needs = Needs(lag=None, series=True, samples=_SPARE_ROWS, samples_per_node=2)
    gives = ("edges", "lag")
    default_clusterer = "retained"

    lags: int = lags_parameter()

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        from lingam import VARLiNGAM

        series = np.concatenate(standard_recordings(observation))
        series = series[~np.isnan(series).any(axis=1)]
        rows, n = series.shape
        # The shocks of a fit span all the series only if n rows are left over.
        if (most := min(self.lags, (rows - n - 2) // (n + 1))) < 1:
            raise InputError(f"{n} series need {2 * n + 3} whole rows, and there are {rows}")
        if observation.has_gaps:
            message = "varlingam takes its lags across the gaps and from one recording to the next"
            warnings.warn(message, NetsimWarning, stacklevel=2)
        fit = VARLiNGAM(lags=most, random_state=int(rng.integers(2**31))).fit(series)
        by_lag = np.moveaxis(fit.adjacency_matrices_, 0, 2)
        lags = np.abs(by_lag).argmax(axis=2)
        weights = at_lags(by_lag, lags) + 0.0  # No −0.
        return EdgeScores(weights, observation.labels, strength=np.abs(weights), lag=lags)
