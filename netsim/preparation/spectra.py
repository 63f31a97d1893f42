"""Whitened series, whose spectra are flat enough for a frequency to be judged by its neighbours."""

import numpy as np

from netsim.preparation.fit import polynomials
from netsim.preparation.panel import Mask, Panel, batches, dot, persistence
from netsim.preparation.periods import Wave
from netsim.preparation.pooling import likeness
from netsim.values.arrays import Floats, Indices

_FEWEST_TURNS = 3  # Of a line. A slower cycle is a curved trend, unless the calendar names it.
_EFFICIENCY = 0.6  # Of the geometric mean of exponential variables, against their mean.
ALL = slice(None)


class Spectra:
    """Of a panel's series, from which waves are taken one by one."""

    def __init__(self, panel: Panel) -> None:
        self.n, self.rows = panel.values.shape
        self.white = _whitened(panel)
        self.alike = likeness(self.white)
        self.width = int(np.clip(self.rows // 16, 8, 64))
        # Frequencies go in half cycles over the record, so that no line falls between two.
        self.surprise = np.zeros((self.n, self.rows + 1), np.float32)
        self.background = np.empty((self.n, self.rows // 2 + 1), np.float32)
        self._present = panel.present if panel.has_gaps else None
        self._witnesses = _EFFICIENCY * _neighbours(np.ones(self.rows // 2 + 1), self.width).sum(0)
        self.update(np.ones(self.n, bool))

    def update(self, series: Mask) -> None:
        """Work out ``surprise`` and ``background`` for these series as they now are."""
        whole, changed = np.arange(self.rows + 1) // 2, np.flatnonzero(series)
        for some in (changed[each] for each in batches(len(changed), self.rows)):
            power = np.abs(np.fft.rfft(self.white[some], 2 * self.rows)) ** 2 / self.rows
            self.background[some] = level = background(power[:, ::2], self.width)
            self.surprise[some] = ratio_surprise(power / level[:, whole], self._witnesses[whole])
        self.surprise[:, : 2 * _FEWEST_TURNS] = 0
        self.surprise[:, -1] /= 2  # A wave that alternates has one degree of freedom.

    def regress(self, functions: Floats, series: Indices | slice) -> tuple[Floats, Floats]:
        """The power of a wave in each series, on the periodogram's scale, and its two weights."""
        products = self.white[series] @ functions.T
        squares = (functions[:, None] * functions).reshape(4, -1)
        sums = squares.sum(axis=1) if self._present is None else self._present[series] @ squares.T
        gram = sums.reshape(-1, 2, 2) + 1e-7 * self.rows * np.eye(2)
        weights = np.linalg.solve(gram, products[..., None])[..., 0]
        share = 1 if self._present is None else self._present[series].mean(axis=1)
        return dot(weights, products) * share / 2, weights

    def place(self, wave: Wave) -> int:
        return min(round(wave.frequency * self.rows), self.rows // 2)

    def judge(self, power: Floats, wave: Wave) -> Floats:
        place = self.place(wave)
        return ratio_surprise(power / self.background[:, place], self._witnesses[place])

    def without(self, functions: Floats, weights: Floats, series: Mask | slice) -> Floats:
        left = self.white[series] - weights @ functions
        return left if self._present is None else left * self._present[series]

    def remove(self, wave: Wave, series: Mask) -> None:
        functions = wave.functions()
        weights = self.regress(functions, ALL)[1]
        self.white[series] = self.without(functions, weights[series], series)


def _whitened(panel: Panel) -> Floats:
    """The shocks of an AR(1) fit about a line, with jumps cut short, and zero in the gaps."""
    line = polynomials(np.arange(panel.values.shape[1]), 1)
    white = panel.tamed - (panel.tamed @ line.T / dot(line, line)) @ line
    for some in batches(*white.shape):
        series, wild, present = white[some], panel.wild[some], panel.present[some]
        memory = persistence(series).clip(0, 1)[:, None]
        series[:, 1:] -= memory * series[:, :-1]
        series[:, :1] *= np.sqrt(1 - memory**2)
        # A cycle may be made of jumps, as weekends are. Only those that are also rare are cut.
        limit = np.maximum(wild, 5 * series.std(axis=1, keepdims=True))
        np.clip(series, -limit, limit, out=series)
        series -= series.mean(axis=1, keepdims=True, where=present)
        series *= present / (series.std(axis=1, keepdims=True) + 1e-12)
    return white


def _neighbours(values: Floats, width: int, skipped: int = 1) -> Floats:
    """Sums over the frequencies below each one and above it, but for zero and the very next."""
    count = values.shape[-1]
    sums = np.cumsum(values, axis=-1)
    offsets = np.array([-skipped - width - 1, -skipped - 1, skipped, skipped + width])
    ends = (np.arange(count) + offsets[:, None]).clip(0, count - 1)
    return np.stack([sums[..., ends[i + 1]] - sums[..., ends[i]] for i in (0, 2)])


def background(power: Floats, width: int, skipped: int = 1) -> Floats:
    """The level of a periodogram around each frequency, from means of logarithms.

    These hardly feel a line. At the edge of a filter's band, the higher side counts.
    """
    counts = _neighbours(np.ones(power.shape[1]), width, skipped)[:, None]
    sums = _neighbours(np.log(power + 1e-12), width, skipped)
    level = sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    side = (sums / np.maximum(counts, 1) - 2 / np.sqrt(counts + 1e-6)).max(axis=0)
    return np.exp(np.maximum(level, side) + np.euler_gamma)


def ratio_surprise(ratio: Floats, witnesses: Floats | int) -> Floats:
    """At an exponential variable over the mean of so many others: Fisher's F."""
    return witnesses * np.log1p(ratio / witnesses)
