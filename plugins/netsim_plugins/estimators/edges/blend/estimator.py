"""Granger's precision without its bias."""

import math

import attrs
import numpy as np
from numpy.random import Generator

from netsim import (
    Declined,
    EdgeScores,
    Estimator,
    Floats,
    Needs,
    Observation,
    parameter,
    record,
    require_memory,
)
from netsim_plugins.estimators.edges.blend import assumptions
from netsim_plugins.estimators.edges.blend.gapped_record import GappedRecord
from netsim_plugins.estimators.edges.blend.granger_bias import pair_terms, shrunk_bias
from netsim_plugins.estimators.edges.blend.lag_differences import (
    Errors,
    Statistics,
    WholeRecord,
    own_part,
)
from netsim_plugins.estimators.edges.blend.shifts import note_if_all_alike, without_shifts
from netsim_plugins.estimators.edges.blend.true_covariances import exact_weights
from netsim_plugins.estimators.precision import deviations


@attrs.frozen(kw_only=True)
class Blend(Estimator):
    """Estimate symmetric weights without the bias of hidden nodes, with standard errors.

    With symmetric ``A`` and noise of variance ``σ²``, ``R_1 − R_3 = σ² A`` whichever nodes are
    probed. That estimate is noisier than ``granger``, so this moves from symmetric ``granger``
    towards it only as far as bias shows. With true covariances it is exact. Cells may be missing,
    and there may be several recordings.

    Where the rows of ``A`` sum equally, it removes a noise that all the nodes share, and records
    its variance over ``σ²`` as ``common_noise_found``. It declines data that contradict its
    assumptions: directed weights, noise that is correlated in any other way, or noise so unequal
    that it matters. Measurement noise of variance ``s²`` leaves the edges right, and shrinks the
    weights by ``σ² / (σ² + s²)``.
    """

    type_name = "blend"
    needs = Needs(lag=3, samples=30, samples_per_node=2)
    gives = ("edges", "errors")
    default_clusterer = "gap_mixture"

    absolute: bool = parameter(False, "Rank by magnitude, even if no weight is plainly negative.")

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        labels = observation.labels
        if math.isinf(observation.samples):
            weights, own, common = exact_weights(_covariances(observation), self.absolute)
            errors = np.broadcast_to(0.0, weights.shape)
            assumptions.note_unequal_noise(own, math.inf)
            common /= own.mean()
        else:
            weights, variances, common = sampled_weights(_record(observation), self.absolute)
            errors = np.sqrt(variances)
        if common:
            record("common_noise_found", common)
            note_if_all_alike(weights, errors)
        signed = self.absolute or _has_negative_edge(weights, errors)
        strength = np.abs(weights) if signed else None
        return EdgeScores(weights, labels, symmetric=True, strength=strength, errors=errors)


def _covariances(observation: Observation) -> list[Floats]:
    observation.covariance(3)  # The longest lag first: one simulation then gives them all.
    deviations(observation.covariance(0), observation.labels)
    return [observation.covariance(lag) for lag in range(4)]


def _record(observation: Observation) -> WholeRecord | GappedRecord:
    labels = observation.labels
    if observation.has_gaps:
        return GappedRecord(observation.recordings(), labels)
    require_memory(200 * len(labels) ** 2, f"blend on {len(labels):,} probed nodes")
    return WholeRecord(_covariances(observation), observation.samples, labels)


def _has_negative_edge(weights: Floats, errors: Floats) -> bool:
    negative = weights < (-assumptions.BEYOND_DOUBT * errors if errors.any() else 0)
    np.fill_diagonal(negative, False)
    return bool(negative.any())


def sampled_weights(
    series: WholeRecord | GappedRecord, signed: bool
) -> tuple[Floats, Floats, float]:
    """The weights, their variances, and the variance of the common noise over the nodes' own."""
    noise = series.noise.diagonal()
    if not noise.min() > 0:
        raise Declined(assumptions.NO_NOISE)
    statistics, errors = series.measure(1 / np.sqrt(noise), common=False)
    if not assumptions.has_common_noise(statistics, errors):
        assumptions.require_no_lead(statistics, errors)
        assumptions.note_unequal_noise(noise, series.samples)
        return *blended(statistics, errors), 0.0

    # One scale for all: the error of a scale for each node would be multiplied by the common noise.
    own = own_part(series.noise)
    if not own.mean() > 0:
        raise Declined(assumptions.NO_NOISE)
    common = float(noise.mean() / own.mean() - 1)
    statistics, errors = series.measure(np.full(len(own), own.mean() ** -0.5), common=True)
    assumptions.require_equal_rows(statistics, errors, common)
    assumptions.note_unequal_noise(own, series.samples / (1 + common) ** 2)
    # The errors that whole rows share are kept out of the blend, and fitted afterwards.
    odd, distance = statistics.odd, pair_terms(statistics.granger - statistics.odd)
    by_pair = statistics._replace(even=pair_terms(statistics.even), granger=odd + distance)
    assert errors.by_node is not None
    return *without_shifts(*blended(by_pair, errors), errors.by_node[2], signed), common


def blended(statistics: Statistics, errors: Errors) -> tuple[Floats, Floats]:
    """The most precise mixture of the two estimates, less its bias; and its variances."""
    _, even, odd, granger = statistics
    _, of_even, of_odd, of_granger = errors.variances
    # The mean of `even` is zero, so it betrays a part of the error of each estimate.
    odd_slope, granger_slope = errors.even_odd / of_even, errors.even_granger / of_even
    odd, granger = odd - odd_slope * even, granger - granger_slope * even
    of_odd = of_odd - odd_slope * errors.even_odd
    of_granger = of_granger - granger_slope * errors.even_granger
    shared = errors.odd_granger - odd_slope * errors.even_granger

    # So does their distance, unless Granger is efficient, as it is on a whole record.
    distance, noise = granger - odd, np.maximum(of_granger + of_odd - 2 * shared, of_granger / 4)
    towards = (of_granger - shared) / noise
    bias, of_bias = shrunk_bias(distance, noise)
    weights = granger - towards * distance - (1 - towards) * bias
    return weights, of_granger - towards**2 * noise + (1 - towards) ** 2 * of_bias
