"""Finding cycles: those of the calendar, and lines that stand far out of the spectrum.

A clock keeps time, so its cycle is one sharp line. An oscillator that is pushed about by noise and
by its neighbours drifts in phase, which gives its peak shoulders. That is interaction, and stays.
"""

from typing import NamedTuple

import numpy as np

from netsim.preparation.fit import Terms, polynomials
from netsim.preparation.panel import Mask, Panel, batches, dot, persistence
from netsim.preparation.periods import Cycle, steady_cycle, usual_period
from netsim.preparation.pooling import likeness, pooled, sharing, sure
from netsim.values.arrays import Floats, Indices

_FEWEST_ROWS = 20
_FEWEST_TURNS = 3  # Of a line. A slower cycle is a curved trend, unless the calendar names it.
_MOST_WAVES = 150
_MOST_ROUNDS = 8
_SHOULDER = np.array([-3, -2, -1, 1, 2, 3])  # In cycles over the record, from the line.
_HIGHEST_SHOULDER = 4.0  # Times the background. Noise passes this once in 300,000.
_ON_THE_CALENDAR = 0.08  # Cycles over the record.
_EFFICIENCY = 0.6  # Of the geometric mean of exponential variables, against their mean.


class Wave(NamedTuple):
    """One harmonic of a cycle, or its steady growth over the record."""

    cycle: Cycle
    harmonic: int = 1
    growing: bool = False

    @property
    def frequency(self) -> float:
        return min(self.harmonic / self.cycle.period, 0.5)

    def functions(self) -> Floats:
        angles = 2 * np.pi * self.harmonic * self.cycle.turns
        pair = np.array([np.cos(angles), np.sin(angles)])
        return pair * np.linspace(-1, 1, len(angles)) if self.growing else pair


Cycles = list[tuple[Wave, Mask]]
"""Each wave, with the series that have it."""


def cycle_terms(cycles: Cycles, panel: Panel) -> Terms:
    n, rows = panel.values.shape
    functions = np.reshape([wave.functions() for wave, _ in cycles], (-1, rows))
    used = np.array([series for _, series in cycles], bool).reshape(-1, n)
    return Terms(functions, used.repeat(2, axis=0).T)


def find_cycles(panel: Panel, calendar: list[Cycle]) -> Cycles:
    """Take out what stands out, and look again, since a strong line hides its neighbours."""
    if panel.values.shape[1] < _FEWEST_ROWS:
        return []
    search = _Search(panel)
    expected = [Wave(cycle, harmonic) for cycle in calendar for harmonic in cycle.harmonics]
    for _ in range(_MOST_ROUNDS):
        before = len(search.found)
        expected = [wave for wave in expected if not search.take_expected(wave, len(expected))]
        if len(search.found) == before:
            search.take_lines()
        if not (new := search.found[before:]):
            break
        search.look_again(np.any([series for _, series in new], axis=0))
        for wave, _ in new:
            if not wave.growing:
                expected.append(wave._replace(growing=True))
            if search.is_own(wave):
                expected += [Wave(wave.cycle, each) for each in wave.cycle.harmonics[1:]]
    return search.found


class _Search:
    """Over whitened series, whose spectra are flat enough to be judged by their neighbourhood."""

    def __init__(self, panel: Panel) -> None:
        self.n, self.rows = panel.values.shape
        self.present = panel.present if panel.has_gaps else None
        self.white = _whitened(panel)
        self.alike = likeness(self.white)
        self.found: Cycles = []
        self._lines: list[Cycle] = []
        self.width = int(np.clip(self.rows // 16, 8, 64))
        # Frequencies go in half cycles over the record, so that no line falls between two.
        self.surprise = np.zeros((self.n, self.rows + 1), np.float32)
        self.background = np.empty((self.n, self.rows // 2 + 1), np.float32)
        self.witnesses = _EFFICIENCY * _neighbours(np.ones(self.rows // 2 + 1), self.width).sum(0)
        self.look_again(np.ones(self.n, bool))

    def is_own(self, wave: Wave) -> bool:
        """Whether the wave is a line that was found in the spectrum, whose harmonics may follow."""
        return wave[1:] == (1, False) and any(wave.cycle is line for line in self._lines)

    def look_again(self, series: Mask) -> None:
        whole = np.arange(self.rows + 1) // 2
        for some in batches(np.flatnonzero(series)):
            power = np.abs(np.fft.rfft(self.white[some], 2 * self.rows)) ** 2 / self.rows
            self.background[some] = background = _background(power[:, ::2], self.width)
            self.surprise[some] = _surprise(power / background[:, whole], self.witnesses[whole])
        self.surprise[:, : 2 * _FEWEST_TURNS] = 0
        self.surprise[:, -1] /= 2  # A wave that alternates has one degree of freedom.

    def take_expected(self, wave: Wave, among: int) -> bool:
        """Take the wave out of the series that have it, if there are any."""
        if wave.frequency * self.rows < 1.9:
            return False
        functions = wave.functions()
        power, weights = self._regress(functions, slice(None))
        surprise = self._judge(power, wave, slice(None))
        if surprise.max() < sure(among * self.n) and pooled(surprise, self.alike) < sure(among):
            return False
        return self._take(wave, functions, weights, sharing(surprise, self.alike))

    def take_lines(self) -> None:
        """Try the highest peak of each series, and that of all together."""
        heights, peaks = self.surprise.max(axis=1), self.surprise.argmax(axis=1)
        clear = np.flatnonzero(heights > sure(self.n * self.rows / 2))
        served = np.zeros(self.n, bool)
        for k in clear[np.argsort(-heights[clear])]:
            if not served[k]:
                served |= self._take_line(peaks[k], np.array([k]))
        if not served.any():
            joint = pooled(self.surprise, self.alike)
            if joint[peak := joint.argmax()] > sure(self.rows / 2):
                witnesses = sharing(self.surprise[:, peak], self.alike)
                self._take_line(peak, np.flatnonzero(witnesses))

    def _take_line(self, peak: np.intp, leaders: Indices) -> Mask:
        """Take out the line that the leaders show near a peak. Gives the series that had it."""
        nowhere = np.zeros(self.n, bool)
        if not leaders.size:
            return nowhere
        frequency = self._sharpen(peak / (2 * self.rows), leaders)
        wave = Wave(steady_cycle(1 / frequency, self.rows))
        functions = wave.functions()
        power, weights = self._regress(functions, leaders)
        left = self._without(functions, weights, leaders)
        shoulder = self._shoulder(left, functions)
        place = self._place(wave)
        background = _background(np.abs(np.fft.rfft(left)) ** 2 / self.rows, self.width)[:, place]
        sharp = (shoulder / background).mean() < _HIGHEST_SHOULDER
        height = (power / np.maximum(background, shoulder / 2)).sum()

        period, apart = usual_period(frequency, self.rows)
        # 0.39 / √height is the standard error of a line's place.
        calendar = apart < (1.2 / np.sqrt(height) if sharp else _ON_THE_CALENDAR)
        if not (sharp or calendar) or height < sure(self.rows):
            return nowhere
        if calendar:
            wave = Wave(steady_cycle(period, self.rows))
            functions = wave.functions()
        power, weights = self._regress(functions, slice(None))
        series = sharing(self._judge(power, wave, slice(None)), self.alike)
        if sharp:  # Another series may have a line of its own nearby.
            shoulder = self._shoulder(self._without(functions, weights[series], series), functions)
            series[series] = shoulder < _HIGHEST_SHOULDER * self.background[series, place]
        series[leaders] = True
        self._lines.append(wave.cycle)
        return series if self._take(wave, functions, weights, series) else nowhere

    def _sharpen(self, frequency: float, series: Indices) -> float:
        """The frequency nearby at which a sinusoid explains most, by successive parabolas."""
        for reach in np.array([0.25, 0.05, 0.005]) / self.rows:
            tried = frequency + reach * np.array([-1, 0, 1])
            waves = (Wave(steady_cycle(1 / each, self.rows)) for each in tried)
            low, middle, high = (self._regress(w.functions(), series)[0].sum() for w in waves)
            bend = max(2 * middle - low - high, 1e-12 * middle + 1e-300)
            frequency += reach * np.clip((high - low) / bend / 2, -1.5, 1.5)
        return min(frequency, 0.5)

    def _regress(self, functions: Floats, series: Indices | slice) -> tuple[Floats, Floats]:
        """The power of a wave in each series, on the periodogram's scale, and its two weights."""
        products = self.white[series] @ functions.T
        squares = (functions[:, None] * functions).reshape(4, -1)
        sums = squares.sum(axis=1) if self.present is None else self.present[series] @ squares.T
        gram = sums.reshape(-1, 2, 2) + 1e-7 * self.rows * np.eye(2)
        weights = np.linalg.solve(gram, products[..., None])[..., 0]
        share = 1 if self.present is None else self.present[series].mean(axis=1)
        return dot(weights, products) * share / 2, weights

    def _place(self, wave: Wave) -> int:
        return min(round(wave.frequency * self.rows), self.rows // 2)

    def _judge(self, power: Floats, wave: Wave, series: slice) -> Floats:
        place = self._place(wave)
        return _surprise(power / self.background[series, place], self.witnesses[place])

    def _without(self, functions: Floats, weights: Floats, series: Indices | Mask) -> Floats:
        left = self.white[series] - weights @ functions
        return left if self.present is None else left * self.present[series]

    def _shoulder(self, left: Floats, functions: Floats) -> Floats:
        """The mean power right beside a line that has been taken out."""
        turns = np.outer(_SHOULDER, np.arange(self.rows) / self.rows)
        beside = (functions[0] + 1j * functions[1]) * np.exp(2j * np.pi * turns)
        products = left @ np.vstack([beside.real, beside.imag]).T
        return dot(products, products) / len(_SHOULDER) / self.rows

    def _take(self, wave: Wave, functions: Floats, weights: Floats, series: Mask) -> bool:
        if not series.any() or len(self.found) >= _MOST_WAVES:
            return False
        self.white[series] = self._without(functions, weights[series], series)
        self.found.append((wave, series))
        return True


def _whitened(panel: Panel) -> Floats:
    """The shocks of an AR(1) fit about a line, with jumps cut short, and zero in the gaps."""
    line = polynomials(np.arange(panel.values.shape[1]), 1)
    line /= np.sqrt(dot(line, line))[:, None]
    white = panel.tamed - (panel.tamed @ line.T) @ line
    for series, wild, present in zip(
        *map(batches, (white, panel.wild, panel.present)), strict=True
    ):
        memory = persistence(series).clip(0, 1)[:, None]
        series[:, 1:] -= memory * series[:, :-1]
        series[:, :1] *= np.sqrt(1 - memory**2)
        # A cycle may be made of jumps, as weekends are. Only those that are also rare are cut.
        limit = np.maximum(wild, 5 * series.std(axis=1, keepdims=True))
        np.clip(series, -limit, limit, out=series)
        series -= series.mean(axis=1, keepdims=True, where=present)
        series *= present / (series.std(axis=1, keepdims=True) + 1e-12)
    return white


def _neighbours(values: Floats, width: int) -> Floats:
    """Sums over the frequencies below each one and over those above, but for the next and zero."""
    count = values.shape[-1]
    sums = np.cumsum(values, axis=-1)
    ends = (np.arange(count) + np.array([[-width - 2], [-2], [1], [width + 1]])).clip(0, count - 1)
    return np.stack([sums[..., ends[i + 1]] - sums[..., ends[i]] for i in (0, 2)])


def _background(power: Floats, width: int) -> Floats:
    """The level of a periodogram around each frequency, from means of logarithms.

    These hardly feel a line. At the edge of a filter's band, the higher side counts.
    """
    counts = _neighbours(np.ones(power.shape[1]), width)[:, None]
    sums = _neighbours(np.log(power + 1e-12), width)
    level = sums.sum(axis=0) / counts.sum(axis=0)
    side = (sums / np.maximum(counts, 1) - 2 / np.sqrt(counts + 1e-6)).max(axis=0)
    return np.exp(np.maximum(level, side) + np.euler_gamma)


def _surprise(ratio: Floats, witnesses: Floats) -> Floats:
    """At an exponential variable over the mean of so many others: Fisher's F."""
    return witnesses * np.log1p(ratio / witnesses)
