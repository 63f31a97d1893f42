"""The statistics that ``blend`` reads, where cells are missing or there are several recordings.

With ``d_t = y_t − y_{t−2}``, the symmetric parts of ``E[d_t d_tᵀ]`` and ``E[d_t d_{t−1}ᵀ]`` are
``2 (R_0 − R_2)`` and ``R_1 − R_3``. Taking them so, from the rows where a pair has both its steps,
lets the slow part of the series cancel row by row, which it would not do between two covariances
that rest on different rows.

No formula gives the errors for every pattern of gaps, so they are measured: the record is cut into
blocks of time, and the blocks' contributions to each statistic are nearly independent.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netsim import Declined, Floats, require_memory
from netsim_plugins.estimators.edges.blend.granger_bias import node_terms, pair_terms
from netsim_plugins.estimators.edges.blend.lag_differences import Errors, Statistics, symmetrised
from netsim_plugins.estimators.precision import deviations, named

_LONGEST_LAG = 3
_BLOCK_ROWS = 24  # Neighbouring blocks then share only a few per cent of their variance.
_FEWEST_BLOCKS, _MOST_BLOCKS, _BLOCK_ENTRIES = 16, 256, 2**21
_FEWEST_ROWS = 10
_POOLED_FREEDOM = 30  # How many blocks the other pairs' errors are worth to each pair.


class Moment(NamedTuple):
    """The mean product of two lagged copies of the series, over the rows that each pair has."""

    mean: Floats
    errors: Floats
    """What each block adds to the error of the mean, blocks × nodes × nodes."""
    rows: Floats
    blocks: Floats
    """How many blocks those rows are spread over, in effect."""


class GappedRecord:
    """Recordings in which NaN is a missing value."""

    def __init__(self, recordings: list[Floats], labels: NDArray[Any]) -> None:
        n, seam = len(labels), np.full((_LONGEST_LAG, len(labels)), np.nan)
        values = np.concatenate([part for each in recordings for part in (seam, each)])
        values -= np.nanmean(values, axis=0)
        # Granger's two moments come from the same rows, and so make a least-squares fit.
        empty = np.isnan(values).all(axis=1)
        t = 1 + np.flatnonzero(~empty[1:] & ~empty[:-1])
        most = np.clip(_BLOCK_ENTRIES // n**2, _FEWEST_BLOCKS, _MOST_BLOCKS)
        blocks = int(np.clip(len(t) // _BLOCK_ROWS, 4, most))
        require_memory(160 * blocks * n**2 + 48 * values.size, f"blend on {n:,} series with gaps")

        now, before = _Blocks(values[t], blocks), _Blocks(values[t - 1], blocks)
        self._r0, self._r1 = before.times(before, labels), now.times(before, labels)
        deviations(self._r0.mean, labels)
        del now, before
        values[2:] -= values[:-2]  # The steps d.
        now, before = _Blocks(values[t], blocks), _Blocks(values[t - 1], blocks)
        self._d0, self._d1 = now.times(now, labels), now.times(before, labels)
        self.noise, self.samples = self._d0.mean / 2, float(self._d0.rows.diagonal().min())

    def measure(self, scale: Floats, common: bool) -> tuple[Statistics, Errors]:
        """Of the series times ``scale``. With ``common``, they all share a part of their noise."""
        scales, n = scale[:, None] * scale, len(scale)
        r0, r1, d0, d1 = self._r0, self._r1, self._d0, self._d1
        # No true eigenvalue is under the noise's variance, 1, but pairwise covariances stray there.
        eigenvalues, vectors = np.linalg.eigh(r0.mean * scales)
        inverse = vectors / np.maximum(eigenvalues, 0.5) @ vectors.T
        granger = r1.mean * scales @ inverse
        statistics = _statistics(d0.mean * scales, d1.mean * scales, granger)
        changes = (r1.errors * scales - granger @ (r0.errors * scales)) @ inverse
        errors = _statistics(d0.errors * scales, d1.errors * scales, changes)
        # On fast series, R_1 itself shows a lead more clearly than the steps, which triple it.
        lead = (r1.errors - r1.errors.mT) * scales
        if 9 * np.vdot(lead, lead) < np.vdot(errors.lead, errors.lead):
            statistics = statistics._replace(lead=(r1.mean - r1.mean.T) * scales)
            errors = errors._replace(lead=lead)

        by_node = None
        if common:
            count = len(changes)
            nodes = [errors.lead.mean(axis=2), node_terms(errors.even), node_terms(errors.odd)]
            by_node = np.square(nodes).sum(axis=1) * count / (count - 1)
        if common and n > 3:  # Three nodes have no more pairs than nodes.
            lost = np.sqrt((n - 1) / (n - 3))  # What the nodes' terms took of the pairs' own error.
            errors = Statistics(*(lost * each for each in map(pair_terms, errors, (-1, 1, 1, 1))))
        rows = [symmetrised(each.rows) for each in (d1, d0, d1, r1)]
        blocks = np.minimum(d1.blocks, d1.blocks.T)
        covariances, freedom = _pooled_covariances(np.array(errors), np.array(rows), blocks)

        # Errors are shared between pairs as far as the series themselves are correlated.
        spread = np.sqrt(r0.mean.diagonal())
        independent = (n / np.square(r0.mean / np.outer(spread, spread)).sum()) ** 2
        return statistics, Errors(
            Statistics(*(covariances[i, i] for i in range(4))),
            even_odd=covariances[1, 2],
            even_granger=covariances[1, 3],
            odd_granger=covariances[2, 3],
            by_node=by_node,
            slack=1.2,
            freedom=freedom,
            independent=independent,
        )


class _Blocks:
    """Rows cut into blocks of one length, with zero in place of what is missing."""

    def __init__(self, rows: Floats, count: int) -> None:
        values = np.full((-(-len(rows) // count) * count, rows.shape[1]), np.nan)
        values[: len(rows)] = rows
        missing = np.isnan(values)
        values[missing] = 0
        shape = count, len(values) // count, rows.shape[1]
        self.values = values.reshape(shape)
        self.present = (~missing).astype(np.float32).reshape(shape)

    def times(self, other: "_Blocks", labels: NDArray[Any]) -> Moment:
        counts = (self.present.mT @ other.present).astype(float)
        rows = counts.sum(axis=0)
        if rows.min() < _FEWEST_ROWS:
            fewest = np.unique(np.unravel_index(rows.argmin(), rows.shape))
            raise Declined(
                f"blend needs the values of {named(labels[fewest])} over four steps in a row, "
                f"and finds them under {_FEWEST_ROWS} times; exclude the series with most gaps"
            )
        sums = self.values.mT @ other.values
        mean = sums.sum(axis=0) / rows
        return Moment(mean, (sums - counts * mean) / rows, rows, rows**2 / (counts**2).sum(axis=0))


def _statistics(d0: Floats, d1: Floats, granger: Floats) -> Statistics:
    return Statistics(d1 - d1.mT, d0 / 2, symmetrised(d1), symmetrised(granger))


def _pooled_covariances(errors: Floats, rows: Floats, blocks: Floats) -> tuple[Floats, Floats]:
    """The covariances of each pair's statistics, 4 × 4 × nodes × nodes, and their freedom.

    A few blocks say little, so each pair is drawn towards what the others suggest: variances that
    are a product of a factor for each node, over the pair's rows, and the same correlations.
    """
    n = len(blocks)
    pairs, freedom = 1 - np.eye(n), np.maximum(blocks - 1, 0.1)
    own = np.einsum("ibkl,jbkl->ijkl", errors, errors) * pairs * (1 + 1 / freedom)
    nodes = (np.einsum("iikl->ikl", own) * rows).sum(axis=2) / (n - 1)
    nodes = np.sqrt(nodes / np.sqrt(nodes.mean(axis=1, keepdims=True)))
    spreads = nodes[:, :, None] * nodes[:, None, :] / np.sqrt(rows)
    expected = spreads[:, None] * spreads
    expected *= (own / expected).sum(axis=(2, 3), keepdims=True) / pairs.sum()
    pooled = (freedom * own + _POOLED_FREEDOM * expected) / (freedom + _POOLED_FREEDOM)
    freedom = np.minimum(freedom + _POOLED_FREEDOM, np.maximum(freedom.mean() * (n - 1), 3))
    # Fitting two slopes to these covariances, and dividing by them, each costs a little.
    return pooled * (1 + 4 / freedom), freedom
