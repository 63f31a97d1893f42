"""Cycles seen by laying their turns over each other: those with edges or spikes, or little noise.

A spectrum shows these badly. A spike is spread thin over many harmonics, and the harmonics of a
cycle with little noise leak into each other.
"""

import numpy as np

from netsim.preparation.panel import Mask, Panel, dot
from netsim.preparation.periods import Cycles, Wave, having, steady_cycle, whole_periods
from netsim.preparation.pooling import likeness, normal_surprise, pooled, sure
from netsim.values.arrays import Floats

_FEWEST_TURNS = 4
_LEAST_SHARP_PERIOD = 10  # A shorter cycle has few harmonics, and each is tried.
_DOMINANT = 0.02  # The share of a series' changes that such a cycle leaves.
_MANY_PHASES = 0.1  # Where more are off, so are the rest, if less plainly.
_ROWS_FOLDED = 20_000


def repeat_exactly(series: Floats) -> Mask:
    """Whether each series is a piece of the calendar itself, such as the hour or a weekend flag."""
    found = np.zeros(len(series), bool)
    for period in whole_periods(series.shape[1] / _FEWEST_TURNS):
        for k in np.flatnonzero(series[:, 0] == series[:, period]):
            found[k] |= np.array_equal(series[k, period:], series[k, :-period])
    return found


def folded_cycles(panel: Panel) -> Cycles:
    """The usual periods that make nearly all of a series' changes, or a spike in every turn."""
    changes = np.diff(panel.values[:, :_ROWS_FOLDED])
    changes -= changes.mean(axis=1, keepdims=True)
    n, rows = changes.shape
    each, left, periods = np.arange(n), np.full(n, np.inf), np.zeros(n, int)
    whole = dot(changes, changes) / rows
    for period in whole_periods(rows / _FEWEST_TURNS):
        turns = rows // period
        folded = changes[:, : turns * period].reshape(n, turns, period)
        squares = (np.ones(turns) @ folded) ** 2 / turns
        total = np.einsum("ktp,ktp->k", folded, folded)
        noise = (total - squares.sum(axis=1)) / (turns - 1) / period
        peak = squares.argmax(axis=1)
        # A phase's own spread guards against one wild value, and the others against a smooth wave.
        usual = np.maximum(folded[each, :, peak].var(axis=1, ddof=1), np.sort(squares)[:, -3] / 4)
        spikes = squares[each, peak] > 2 * sure(n * period) * np.maximum(usual, 1.5 * noise)
        noise += 1e-20  # Rounding is no cycle.
        better = (spikes | (noise < _DOMINANT * whole)) & (noise < 0.9 * left)
        left[better], periods[better] = noise[better], period
    found = np.unique(periods[periods > 0]).tolist()
    return [(Wave(steady_cycle(x, panel.values.shape[1])), periods == x) for x in found]


def sharp_features(left: Panel, cycles: Cycles) -> Floats | None:
    """What the waves leave of cycles with edges or spikes: the means at some of their phases."""
    features = np.zeros_like(left.values)
    found = {id(wave.cycle): wave.cycle for wave, _ in cycles}.values()
    for cycle in sorted(found, key=lambda cycle: cycle.period):
        period, series = round(cycle.period), having(cycle, cycles)
        if period < _LEAST_SHARP_PERIOD or len(cycle.turns) < 2 * period:
            continue
        phases = np.floor(cycle.turns * period + 0.01).astype(int) % period
        values = (left.values[series] - features[series]) * left.present[series]
        sums, counts, squares = (
            np.array([np.bincount(phases, each, period) for each in x])
            for x in (values, left.present[series], values**2)
        )
        means = sums / np.maximum(counts, 1)
        within = (squares - sums * means).clip(0) / np.maximum(counts - 1, 1)
        # A phase's own spread guards against one wild value, and the common one against luck.
        variance = np.maximum(within, within.mean(axis=1, keepdims=True)) + 1e-300
        surprise = normal_surprise(sums * means / variance) * (counts > 1)
        alike = likeness(np.diff(values[:, :2000]))
        marked = (surprise.max(axis=0) > sure(len(sums) * period / 5)) | (
            pooled(surprise, alike) > sure(period / 50)
        )
        marked |= marked.mean() > _MANY_PHASES
        features[series] += (means * marked)[:, phases]
    return features if features.any() else None
