"""Regressing the probed nodes on the known inputs."""

import math
from typing import Literal, NamedTuple

import numpy as np

from netsim import Floats, InputError, Needs, Observation
from netsim_plugins.estimators.nodes.node_scores import node_scales
from netsim_plugins.estimators.precision import named, precision

NEEDS_INPUTS = Needs(lag=None, inputs=True, samples=3)
_QUIETEST = 0.01  # Of the median series' unexplained share.


class Responses(NamedTuple):
    """How the nodes respond to the inputs: an estimate of ``H B``."""

    matrix: Floats
    """Nodes × inputs."""
    errors: Floats
    """For each input, the root mean square over the nodes of its column's standard errors."""
    deviations: Floats
    """Each input's standard deviation."""
    to_deviations: Floats
    """What turns each row into standard deviations of its node, if it is in those of its noise."""


def regress(observation: Observation, standardize: bool | Literal["noise"]) -> Responses:
    """``X = C_yz C_zz⁻¹``. ``standardize`` gives inputs, and nodes or their noise, variance 1."""
    inverse = _input_precision(observation)
    cross, variances = observation.cross_covariance(), observation.variances()
    scales = node_scales(variances, bool(standardize))
    matrix = cross @ inverse
    unexplained = np.maximum(variances - np.einsum("ij,ij->i", matrix, cross), 0) * scales**2
    noise = np.ones(len(scales))
    if standardize == "noise":
        # A series that the inputs give exactly must not outweigh all the others.
        noise = np.sqrt(np.maximum(unexplained, _QUIETEST * np.median(unexplained) + 1e-9))
    freedom = observation.samples - len(inverse) - 1
    errors = np.sqrt((unexplained / noise**2).mean() * inverse.diagonal() / max(freedom, 1))
    matrix *= (scales / noise)[:, None]
    if not matrix.any():
        raise InputError("no probed node responds to the inputs, so there is nothing to rank")
    deviations = np.sqrt(observation.input_covariance().diagonal())
    if standardize:
        return Responses(matrix * deviations, errors * deviations, np.ones(len(deviations)), noise)
    return Responses(matrix, errors, deviations, noise)


def _input_precision(observation: Observation) -> Floats:
    covariance, labels = observation.input_covariance(), np.asarray(observation.input_labels)
    if observation.samples <= len(labels):
        raise InputError(
            f"a regression on {len(labels):,} inputs needs more samples than that, "
            f"and there are {math.floor(observation.samples):,}"
        )
    if (constant := ~(covariance.diagonal() > 0)).any():
        raise InputError(f"a constant input explains nothing: exclude {named(labels[constant])}")
    try:
        return precision(covariance, labels)
    except InputError as error:
        raise InputError(f"the inputs are linearly dependent: {error}") from None
