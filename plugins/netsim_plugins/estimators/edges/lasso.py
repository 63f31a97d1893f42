"""A sparse vector autoregression, by the square-root lasso."""

import attrs
import numpy as np
from attrs.validators import gt
from numpy.random import Generator
from numpy.typing import NDArray

from netsim import EdgeScores, Estimator, Floats, Observation, parameter
from netsim_plugins.estimators.series.chance import tested_scores
from netsim_plugins.estimators.series.history import NEEDS, history_of, lags_parameter

_MOST_STEPS = 500
_STEP = 0.3


def square_root_lasso(
    gram: Floats, cross: Floats, penalties: NDArray[np.floating], tolerance: float
) -> tuple[Floats, Floats]:
    """For each target of unit variance, the weights ``b`` of least ``σ(b) + Σ_j penalty_j |b_j|``.

    ``σ`` is the residual's standard deviation, which is given too (Belloni, Chernozhukov and Wang
    2011). All the targets share one inverse, in the alternating direction method of multipliers.
    """
    inverse = np.linalg.inv(gram + _STEP * np.eye(len(gram), dtype=gram.dtype))
    sparse, dual = np.zeros_like(cross), np.zeros_like(cross)
    for _ in range(_MOST_STEPS):
        drawn_to = _STEP * (sparse - dual)
        dense = (cross + drawn_to) @ inverse
        # By the equation just solved, dense @ gram is cross + drawn_to − _STEP · dense.
        left = 1 + (dense * (drawn_to - cross - _STEP * dense)).sum(axis=1, keepdims=True)
        noise = np.sqrt(np.maximum(left, 1e-6))
        limit = noise * penalties / _STEP
        shifted = dual + 1.6 * dense - 0.6 * sparse
        dual = shifted.clip(-limit, limit)
        before, sparse = sparse, shifted - dual
        if (np.maximum(abs(sparse - before), abs(sparse - dense)) < tolerance * noise).all():
            break
    return sparse, noise


@attrs.frozen(kw_only=True)
class Lasso(Estimator):
    """Explain each series by the past of all, with a penalty that sets most weights to zero.

    This is the square-root lasso, whose penalty needs no cross-validation. A series' own lags are
    not penalised. A pair's score is the shrunken weight at its strongest ``lag``, in the data's
    units. Its strength is the t statistic that the weight would have if it alone were set free,
    which also ranks the pairs whose weight is zero. The p-values are approximate.
    """

    type_name = "lasso"
    gives = ("edges", "p_values", "lag")
    default_clusterer = "fdr"
    needs = NEEDS

    lags: int | None = lags_parameter()
    penalty: float = parameter(0.7, "The penalty, in units of √(2 log terms / rows).", gt(0))

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        history = history_of(observation, self.lags)
        n, root, count = history.n, len(history.rows) ** 0.5, len(history.lags)
        whole = history.correlations(history.lagged)
        gram, cross = whole[n:, n:], whole[:n, n:]
        others = np.tile(1 - np.eye(n, dtype=gram.dtype), count)
        size = self.penalty * float(np.sqrt(2 * np.log(len(gram)))) / root
        weights, noise = square_root_lasso(gram, cross, size * others, 0.01 / root)
        freed = np.abs(cross - weights @ gram + weights) * root / noise
        freed, weights = freed.reshape(n, count, n), weights.reshape(n, count, n)
        lag, weights = history.at_strongest(freed, history.lags, weights)
        return tested_scores(
            observation,
            history,
            weights=weights,
            statistics=freed.max(axis=1),
            lag=lag,
            terms=count,
        )
