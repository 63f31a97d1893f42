"""Finding whose moves raise whose variance."""

import attrs
import numpy as np
from numpy.random import Generator

from netsim import EdgeScores, Estimator, Floats, InputError, Needs, Observation

_ROWS_PER_NODE = 10


@attrs.frozen(kw_only=True)
class Spillover(Estimator):
    """Regress each node's square on all the squares one step earlier. Under ``arch`` that is A.

    A square is noisier the larger its variance is, so each row is weighted by the variance that a
    first fit gives it. Pairs are ranked by their t-statistic, and the p-values are one-sided.
    """

    type_name = "spillover"
    needs = Needs(lag=None, series=True, samples_per_node=_ROWS_PER_NODE)
    gives = ("edges", "errors", "p_values")
    default_clusterer = "fdr"

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        from scipy.special import ndtr

        series = observation.series()
        squares = (series - np.nanmean(series, axis=0)) ** 2
        complete = ~np.isnan(squares).any(axis=1)
        pairs = complete[1:] & complete[:-1]
        if pairs.sum() < _ROWS_PER_NODE * len(observation.labels) - 1:
            raise InputError("too few rows, with the row before, have a value for every node")
        scale = squares[complete].mean(axis=0)
        if not scale.all():
            raise InputError(f"the series {observation.labels[scale.argmin()]} is constant")
        squares /= scale  # So that no result depends on a column's unit.
        try:
            slopes, errors = fit_variances(squares[:-1][pairs], squares[1:][pairs])
        except np.linalg.LinAlgError:
            raise InputError(
                "two series have the same squares, or one has a constant square"
            ) from None
        units, t = np.outer(scale, 1 / scale), slopes / errors
        return EdgeScores(
            slopes * units, observation.labels, strength=t, errors=errors * units, p_values=ndtr(-t)
        )


def fit_variances(before: Floats, after: Floats) -> tuple[Floats, Floats]:
    """The slopes in ``E[after] = c + before @ slopes.T``, and their standard errors."""
    design = np.column_stack([before, np.ones(len(before))])
    first, _ = weighted_fit(design, after, design.mean(axis=1))
    first[-1] = np.maximum(first[-1], 0.05)  # A variance must stay positive.
    variances = design @ np.maximum(first, 0)
    fits = [weighted_fit(design, after[:, [k]], variances[:, k]) for k in range(after.shape[1])]
    slopes, errors = (np.hstack(each)[:-1].T for each in zip(*fits, strict=True))
    return slopes, errors


def weighted_fit(design: Floats, responses: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """Least squares for noise in proportion to ``spread``: coefficients and standard errors."""
    design, responses = design / spread[:, None], responses / spread[:, None]
    factor = np.linalg.inv(np.linalg.cholesky(design.T @ design))
    inverse = factor.T @ factor
    coefficients = inverse @ (design.T @ responses)
    residual = ((responses - design @ coefficients) ** 2).sum(axis=0) / np.subtract(*design.shape)
    return coefficients, np.sqrt(np.outer(inverse.diagonal(), residual))
