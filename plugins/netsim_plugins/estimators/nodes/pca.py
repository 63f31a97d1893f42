"""Centrality as the first principal component."""

import math
import warnings

import attrs
import numpy as np
from numpy.random import Generator

from netsim import Estimator, Floats, Needs, NetsimWarning, NodeScores, Observation, parameter
from netsim_plugins.estimators.nodes.boosting.factors import noise_edge
from netsim_plugins.estimators.nodes.node_scores import centre, node_scales, standardize_parameter
from netsim_plugins.estimators.series.filtering import Spectra
from netsim_plugins.spectrum import TIE, oriented, top_eigenpairs

_ONE_SERIES = 0.95
_ROWS_FOR_MEMORY, _SERIES_FOR_MEMORY = 5000, 25
_SEEKING = 1.2


@attrs.frozen(kw_only=True)
class Pca(Estimator):
    """Estimate centrality by the top eigenvector of the covariance.

    It needs no inputs. Its error grows with the filter's low-pass ratio (He and Wai), so it suits
    a strong filter; under a weak one it finds the nodes where the sources sit.
    """

    type_name = "pca"
    needs = Needs(lag=0, series_if_wide=True)
    gives = ("nodes",)

    standardize: bool = standardize_parameter()
    absolute: bool = parameter(True, "Rank by magnitude; or by value, with the sum made positive.")

    def estimate(self, observation: Observation, rng: Generator) -> NodeScores:
        if observation.is_wide:
            vector, share = component_of_series(observation.series(), self.standardize)
        else:
            vector, share = component_of_covariance(observation.covariance(), self.standardize)
        samples, nodes = _independent_rows(observation, vector), len(vector)
        if math.isfinite(samples) and share * nodes <= noise_edge(samples, nodes):
            message = "the first principal component is within chance, so the ranking means little"
            warnings.warn(message, NetsimWarning, stacklevel=2)
        elif not self.standardize and (vector**2).max() > _ONE_SERIES and nodes > 2:
            message = (
                "one series is nearly all of the first component; if units differ, standardize"
            )
            warnings.warn(message, NetsimWarning, stacklevel=2)
        strength = np.abs(vector) if self.absolute else None
        return NodeScores(vector, observation.labels, strength=strength)


def _independent_rows(observation: Observation, vector: Floats) -> float:
    """What the rows are worth to a principal component, since slow series line up by chance."""
    step = math.ceil(len(vector) / _SERIES_FOR_MEMORY)
    some = np.argsort(np.abs(vector))[step // 2 :: step]  # The columns' order plays no part.
    if not (spectra := Spectra.of(observation, some)):
        return observation.samples
    series = observation.series()[:_ROWS_FOR_MEMORY, some]
    series = np.nan_to_num(
        series - np.nan_to_num(series).sum(0) / np.isfinite(series).sum(0).clip(1)
    )
    squares = np.einsum("tk,tk->k", series, series)
    memory = np.einsum("tk,tk->k", series[1:], series[:-1])[squares > 0] / squares[squares > 0]
    slow = np.mean((np.abs(memory) + 4 * np.abs(memory) / len(series)).clip(max=0.999) ** 2)
    # Bartlett's factor, for AR(1) and for any spectrum. The top component feels more than the mean
    # pair does, as it seeks out the slowest swings.
    factor = max((1 + slow) / (1 - slow), np.mean(spectra.power.mean(axis=0) ** 2))
    return max(observation.samples / (1 + _SEEKING * (factor - 1)), 2)


def component_of_covariance(covariance: Floats, standardize: bool) -> tuple[Floats, float]:
    """The top eigenvector of a covariance or correlation matrix, and its share of the trace."""
    scales = node_scales(covariance.diagonal(), standardize)
    return _top_vector(covariance * np.outer(scales, scales) if standardize else covariance)


def component_of_series(series: Floats, standardize: bool) -> tuple[Floats, float]:
    """The same, through the samples × samples Gram matrix."""
    centred = centre(series, standardize)
    over_time, share = _top_vector(centred @ centred.T)
    return oriented(over_time @ centred), share


def _top_vector(matrix: Floats) -> tuple[Floats, float]:
    values, vectors = top_eigenpairs(matrix, 1)
    if len(values) > 1 and values[0] - values[1] <= TIE * values[0]:
        message = "the first two principal components are tied, so the ranking is arbitrary"
        warnings.warn(message, NetsimWarning, stacklevel=2)
    return oriented(vectors[:, 0]), float(values[0] / matrix.trace())
