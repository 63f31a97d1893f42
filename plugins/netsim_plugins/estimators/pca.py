"""Centrality as the first principal component."""

import warnings

import attrs
import numpy as np
from numpy.random import Generator

from netsim import Estimator, Floats, Needs, NetsimWarning, NodeScores, Observation
from netsim_plugins.estimators.node_scores import node_scales, node_scores, standardize_parameter
from netsim_plugins.spectrum import TIE, oriented, top_eigenpairs


@attrs.frozen(kw_only=True)
class Pca(Estimator):
    """Estimate centrality by the top eigenvector of the covariance.

    It needs no inputs. Its error grows with the filter's low-pass ratio (He and Wai), so it suits
    a strong filter; under a weak one it finds the nodes where the sources sit.
    """

    type_name = "pca"
    needs = Needs(lag=0)
    gives = ("nodes",)

    standardize: bool = standardize_parameter()

    def estimate(self, observation: Observation, rng: Generator) -> NodeScores:
        return node_scores(first_component(observation.covariance(), self.standardize), observation)


def first_component(covariance: Floats, standardize: bool) -> Floats:
    """The top eigenvector of a covariance matrix, or of its correlation matrix."""
    scales = node_scales(covariance.diagonal(), standardize)
    if standardize:
        covariance = covariance * np.outer(scales, scales)
    values, vectors = top_eigenpairs(covariance, 1)
    if len(values) > 1 and values[0] - values[1] <= TIE * values[0]:
        message = "the first two principal components are tied, so the ranking is arbitrary"
        warnings.warn(message, NetsimWarning, stacklevel=2)
    return oriented(vectors[:, 0])
