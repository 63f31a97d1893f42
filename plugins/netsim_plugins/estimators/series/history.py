"""Series with their past, on a common scale: what the regressions on many terms start from."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge
from numpy.typing import NDArray

from netsim import Floats, Indices, InputError, Needs, Observation, parameter, require_memory
from netsim_plugins.estimators.precision import named
from netsim_plugins.estimators.series.lagged_regression import whole_windows
from netsim_plugins.estimators.series.standard_series import (
    StandardSeries,
    fill_cells,
    standard_series,
)

FEWEST_ROWS = 12
FARTHEST_LAG = 24
NEEDS = Needs(lag=None, series=True, samples=FEWEST_ROWS + 2)
_WILD = 6.0  # Standard deviations.
_RANK_STEP = 0.01  # Standard deviations. Closer values are ties, as counts are after detrending.
_MOSTLY_MEASURED = 0.3  # The share of a series' cells that may be missing.
_LARGE = 1e10  # Multiplications for one table of pairs, beyond which single precision is used.
_ROWS_AT_ONCE = 4096

Terms = Callable[[Indices], Sequence[Floats]]
"""Gives some blocks of columns at these rows."""


@attrs.frozen(eq=False, slots=False)
class History:
    """Standardised series, one recording after another, with rows of zeros before each."""

    values: Floats
    """Time × series."""
    rows: Indices
    """The rows that can be explained: they are measured, and so are the near lags before them."""
    lags: tuple[int, ...]
    reach: int
    """No term may look further back than this."""
    spread: Floats
    """What one unit of each column of ``values`` is in the series' own unit."""
    missing: Floats
    """The share of each series' cells that were filled in."""
    present: Indices
    """The rows that are measured."""
    recordings: int
    uncentred: Floats | None
    """The values with each recording's own mean, if the preparation took those out."""
    varies: NDArray[np.bool_]
    """Which of the observed series these are. One that is constant has no edges."""

    @property
    def n(self) -> int:
        return int(self.values.shape[1])

    def lagged(self, rows: Indices) -> list[Floats]:
        """The blocks of the present, and of each lag."""
        return [self.values[rows - lag] for lag in (0, *self.lags)]

    def correlations(self, terms: Terms) -> Floats:
        """The correlations of some terms over ``rows``. A constant term has none."""
        gram: Any = 0
        sums: Any = 0
        for rows in self._stretches():
            design = np.concatenate(terms(rows), axis=1)
            size = 3 * design.itemsize * design.shape[1] ** 2
            require_memory(size, f"a regression of {self.n:,} series on {design.shape[1]:,} terms")
            gram += design.T @ design
            sums += design.sum(axis=0)
        gram -= np.outer(sums, sums / len(self.rows))
        varies = gram.diagonal() > 1e-5 * len(self.rows)
        scale = 1 / np.sqrt(np.where(varies, gram.diagonal(), np.inf))
        gram *= scale
        gram *= scale[:, None]
        return gram

    def _stretches(self) -> Iterator[Indices]:
        for start in range(0, len(self.rows), _ROWS_AT_ONCE):
            yield self.rows[start : start + _ROWS_AT_ONCE]

    @cached_property
    def innovations(self) -> Floats:
        """What each series' own near lags leave of it, at unit variance; zero outside ``rows``."""
        near = [lag for lag in self.lags if lag <= 5]
        blocks = [self.values[self.rows - lag] for lag in (0, *near)]
        for block in blocks:
            block -= block.mean(axis=0)
        # Gram–Schmidt from the oldest lag on, for all the series at once.
        while len(blocks) > 1:
            last = blocks.pop()
            size = np.einsum("ti,ti->i", last, last) + 1e-9 * len(last)
            for block in blocks:
                block -= last * (np.einsum("ti,ti->i", block, last) / size)
        innovations = np.zeros_like(self.values)
        innovations[self.rows] = tamed(blocks[0])[0]
        return innovations

    def at_strongest(
        self, statistics: Floats, lags: Sequence[int], weights: Floats
    ) -> tuple[Indices, Floats]:
        """The lag of each pair's largest statistic, and its weight there.

        Both are target × block × source. The statistics' blocks have ``lags``, the weights' ours.
        """
        lag = np.array(lags)[statistics.argmax(axis=1)]
        block = np.searchsorted(self.lags, lag)
        return lag, np.take_along_axis(weights, block[:, None], axis=1)[:, 0]

    def among_all(self, matrix: NDArray[Any], constant: float = 0) -> NDArray[Any]:
        """A matrix over these series as one over all that were observed."""
        if self.varies.all():
            return matrix
        whole = np.full((len(self.varies),) * 2, constant, matrix.dtype)
        whole[np.ix_(self.varies, self.varies)] = matrix
        return whole

    def weights_in_units(self, weights: Floats) -> Floats:
        """Weights between standardised series, target × source, in the series' own units."""
        return weights * np.outer(self.spread, 1 / self.spread)


def lags_parameter() -> Any:
    doc = (
        f"The farthest lag; by default {FARTHEST_LAG}, or an eighth of a recording. Up to 5 near "
        "lags are always used, and later ones where they stand out."
    )
    return parameter(None, doc, ge(1))


def history_of(observation: Observation, lags: int | None = None) -> History:
    """With as many near lags as the rows allow, and the far ones that stand out, up to ``lags``."""
    reach = lags or FARTHEST_LAG
    recordings = observation.recordings()
    if lags and lags >= (longest := max(map(len, recordings))):
        raise InputError(f"lags must be below the {longest:,} rows of a recording, got {lags:,}")
    seam = np.full((reach, len(observation.labels)), np.nan)
    joined = np.concatenate([part for each in recordings for part in (seam, each)])
    varies = np.fmax.reduce(joined) > np.fmin.reduce(joined)
    if (n := int(varies.sum())) < 2:
        raise InputError(f"two series must vary; these don't: {named(observation.labels[~varies])}")
    series = standard_series(
        joined if varies.all() else joined[:, varies], observation.labels[varies]
    )
    del joined
    present = np.flatnonzero(series.present)
    near = min(reach, _near_lags(series.present, n))
    rows = np.flatnonzero(whole_windows(series.present, near))
    if len(rows) < FEWEST_ROWS + near:
        raise InputError(
            f"{FEWEST_ROWS + near} rows are needed that each follow {near} measured "
            f"row{'s' * (near > 1)} of the same recording, and there are {len(rows)}"
        )
    missing = series.empty[present].mean(axis=0)
    _fill(series, together=len(rows) > 20 * n and missing.max() < _MOSTLY_MEASURED)
    kind: Any = np.float32 if n**2 * max(len(rows), 10 * n) > _LARGE else np.float64
    values: Floats = series.values.astype(kind, copy=False)
    values[present], shrunk = tamed(values[present])
    near_lags = tuple(range(1, near + 1))
    spread = series.spread * shrunk
    uncentred = None
    if (offsets := observation.offsets) is not None:
        lengths = [reach + len(each) for each in recordings]
        uncentred = np.zeros_like(values)
        levels = (offsets[:, varies] / spread).repeat(lengths, axis=0)[present]
        uncentred[present] = tamed(values[present] + levels)[0]
    history = History(
        values, rows, near_lags, reach, spread, missing, present, len(recordings), uncentred, varies
    )
    usual = 0 if n > 600 else min(reach, len(rows) // len(recordings) // 8)
    far_lags = _far_lags(history, lags or usual, most=10 if lags else 3)
    return attrs.evolve(history, lags=near_lags + far_lags)


def _fill(series: StandardSeries, together: bool) -> None:
    """In a wide or a sparse table, cells that were predicted from other series would join them."""
    values, spread, empty, present, persistence = series
    gapped = np.flatnonzero(empty[present].any(axis=0))
    for k in [slice(None)] if together else [slice(k, k + 1) for k in gapped]:
        fill_cells(StandardSeries(values[:, k], spread[k], empty[:, k], present, persistence[k]))


def tamed(columns: Floats) -> tuple[Floats, Floats]:
    """Centred columns at unit variance, in place, with wild values clipped; and the divisors."""
    divisors = np.ones(columns.shape[1])
    for last in (False, False, True):
        columns -= columns.mean(axis=0)
        spread = np.maximum(np.sqrt(np.einsum("ti,ti->i", columns, columns) / len(columns)), 1e-6)
        columns /= spread
        divisors *= spread
        if last or max(columns.max(), -columns.min()) <= _WILD:
            break
        columns.clip(-_WILD, _WILD, out=columns)
    return columns, divisors


def normal_scores(history: History) -> tuple[Floats, Floats]:
    """The normal quantile of each value's rank, and the share of each series' commonest value."""
    from scipy.special import ndtri

    levels = np.rint(history.values[history.present] / _RANK_STEP).astype(np.intp)
    levels -= levels.min()
    count = levels.max() + 1
    levels += count * np.arange(history.n)
    shares = np.bincount(levels.ravel(), minlength=count * history.n).reshape(-1, count) / len(
        levels
    )
    middles = (shares.cumsum(axis=1) - shares / 2).ravel()
    quantiles, taken = np.zeros(shares.size, history.values.dtype), shares.ravel() > 0
    quantiles[taken] = ndtri(middles[taken])
    scores = np.zeros_like(history.values)
    scores[history.present] = quantiles[levels]
    return scores, shares.max(axis=1)


def _near_lags(present: NDArray[np.bool_], n: int) -> int:
    """Up to five. Each lag costs a row after every gap, and adds chances to be fooled."""
    rows = [whole_windows(present, order).sum() for order in range(1, 6)]
    most = 2 if rows[0] < 80 or n > 600 else 3 if rows[0] < 200 or n > 150 else 5
    return max(1, sum(left >= max(0.85 * rows[0], FEWEST_ROWS + 2) for left in rows[:most]))


def _far_lags(history: History, farthest: int, most: int) -> tuple[int, ...]:
    """The later lags at which some pair's innovations are plainly tied, and more than at others."""
    n, near = history.n, len(history.lags)
    if farthest <= near:
        return ()
    innovations = history.innovations[: 4 * farthest + int(_LARGE / 5 / n**2)].clip(-3, 3)
    squares = innovations**2
    best, where = np.zeros((n, n)), np.zeros((n, n), int)
    for lag in range(farthest + 1):
        late, early = slice(lag, None), slice(len(squares) - lag)
        tie = (innovations[late].T @ innovations[early]) ** 2
        tie /= squares[late].T @ squares[early] + 1e-9
        where[tie > best] = lag
        best = np.maximum(best, tie)
    np.fill_diagonal(best, 0)
    clear = (best > 2 * np.log(100 * n**2 * farthest)) & (where > near)
    totals = np.bincount(where[clear], best[clear], farthest + 1)
    return tuple(sorted(int(lag) for lag in np.argsort(-totals)[:most] if totals[lag]))
