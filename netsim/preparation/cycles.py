"""Finding cycles: those of the calendar, and lines that stand far out of the spectrum.

A clock keeps time, so its cycle is one sharp line. An oscillator that is pushed about by noise and
by its neighbours drifts in phase, which gives its peak shoulders. That is interaction, and stays.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from netsim.preparation.fit import Terms, polynomials
from netsim.preparation.panel import Mask, Panel, batches, dot, persistence
from netsim.preparation.periods import Cycle, steady_cycle, usual_period
from netsim.preparation.pooling import likeness, normal_surprise, pooled, sharing, sure
from netsim.values.arrays import Floats, Indices

_FEWEST_ROWS = 20
_FEWEST_TURNS = 3  # Of a line. A slower cycle is a curved trend, unless the calendar names it.
_MOST_WAVES = 150
_MOST_ROUNDS = 8
_LEAST_SHARP_PERIOD = 10  # A shorter cycle has few harmonics, and each is tried.
# In cycles over the record, from a line. The first six are its shoulders, and ten are near it.
_BESIDE = np.outer(np.arange(1, 9), [-1, 1]).ravel()
_SHOULDERS, _NEAR = 6, 10
_HIGHEST_SHOULDER = 4.0  # Times the background. Noise passes this once in 300,000.
_DRIFT = 2.5  # Standard errors.
_ON_THE_CALENDAR = 0.06  # Cycles over the record.
_FEWEST_CALENDAR_TURNS = 6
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


def sharp_features(left: Panel, cycles: Cycles) -> Floats | None:
    """What the waves leave of cycles with edges or spikes: the means at some of their phases."""
    features = np.zeros_like(left.values)
    found = {id(wave.cycle): wave.cycle for wave, _ in cycles}.values()
    for cycle in sorted(found, key=lambda cycle: cycle.period):
        period, series = round(cycle.period), _having(cycle, cycles)
        if period < _LEAST_SHARP_PERIOD or len(cycle.turns) < 2 * period:
            continue
        phases = np.floor(cycle.turns * period + 0.01).astype(int) % period
        values = (left.values[series] - features[series]) * left.present[series]
        sums, counts, squares = (
            np.array([np.bincount(phases, each, period) for each in x])
            for x in (values, left.present[series], values**2)
        )
        means = sums / np.maximum(counts, 1)
        within = (squares - sums * means) / np.maximum(counts - 1, 1)
        # A phase's own spread guards against one wild value, and the common one against luck.
        variance = np.maximum(within, within.mean(axis=1, keepdims=True)) + 1e-300
        surprise = normal_surprise(sums * means / variance) * (counts > 1)
        alike = likeness(np.diff(values[:, :2000]))
        marked = (surprise.max(axis=0) > sure(len(sums) * period / 5)) | (
            pooled(surprise, alike) > sure(period / 50)
        )
        features[series] += (means * marked)[:, phases]
    return features if features.any() else None


def _having(cycle: Cycle, cycles: Cycles) -> Mask:
    return np.any([series for wave, series in cycles if wave.cycle is cycle], axis=0)


class _Line(NamedTuple):
    """How one frequency looks in each series."""

    power: Floats
    height: Floats
    """The power, over that of the frequencies near it."""
    surprise: Floats
    sharp: Mask
    alike: float


class _Search:
    """Over whitened series, whose spectra are flat enough to be judged by their neighbourhood."""

    def __init__(self, panel: Panel) -> None:
        self.n, self.rows = panel.values.shape
        self.present = panel.present if panel.has_gaps else None
        self.tamed, self.line = panel.tamed, polynomials(np.arange(self.rows), 1)
        self.white = _whitened(panel, self.line)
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
        surprise = self._judge(power, wave)
        if not wave.growing and any(wave.cycle is other.cycle for other, _ in self.found):
            among = 1  # A cycle that is there is likely to have harmonics.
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
        line = self._examine(wave, leaders)
        alone = line.surprise[leaders].max() > sure(self.n * self.width)
        if not (alone or pooled(line.surprise, line.alike) > sure(self.rows / 2)):
            return nowhere
        if (drifts := self._drifts(wave))[leaders].mean() > 0.5:
            return nowhere

        series = sharing(self._judge(line.power, wave), line.alike) & ~drifts
        period, apart = usual_period(frequency, self.rows)
        if line.sharp[leaders].mean() > 0.5:
            series &= line.sharp  # Another series may have a line of its own nearby.
            if apart < 1.2 / np.sqrt(line.height[leaders].sum()):  # Three standard errors.
                wave = Wave(steady_cycle(period, self.rows))
        elif apart < _ON_THE_CALENDAR and self.rows > _FEWEST_CALENDAR_TURNS * period:
            wave = Wave(
                steady_cycle(period, self.rows)
            )  # Its height varies, as the weather's does.
        else:
            return nowhere
        for other, _ in self.found:
            harmonic = round(frequency * other.cycle.period)
            if harmonic > 1 and abs(harmonic / other.cycle.period - frequency) * self.rows < 0.1:
                wave = Wave(other.cycle, harmonic)
        self._lines.append(wave.cycle)
        functions = wave.functions()
        weights = self._regress(functions, slice(None))[1]
        return series if self._take(wave, functions, weights, series) else nowhere

    def _examine(self, wave: Wave, leaders: Indices) -> "_Line":
        functions, place = wave.functions(), self._place(wave)
        power, weights = self._regress(functions, slice(None))
        left = self._without(functions, weights, slice(None))
        if place <= _NEAR:  # Its own next harmonic is near, and is no sign of a resonance.
            second = wave._replace(harmonic=2).functions()
            left -= 2 * (left @ second.T) @ second / self.rows
        beside = self._beside(left, functions)
        powers = np.abs(beside) ** 2
        sides = powers[:, :_NEAR].reshape(self.n, -1, 2).mean(axis=1)
        background = self.background[:, place].copy()
        spectrum = np.abs(np.fft.rfft(left[leaders])) ** 2 / self.rows
        background[leaders] = _background(spectrum, self.width + 4, skipped=5)[:, place]
        # A resonance stands out of the wider spectrum too, but not out of what is near it.
        height = power / np.max([sides.mean(axis=1), 0.8 * sides.max(axis=1), background], axis=0)
        sharp = powers[:, :_SHOULDERS].mean(axis=1) < _HIGHEST_SHOULDER * background
        alike = max(self.alike, likeness(beside))
        return _Line(power, height, _surprise(height, _NEAR), sharp, alike)

    def _drifts(self, wave: Wave) -> Mask:
        """Whether what lies beside a line moves its phase much more than its height.

        Noise that is merely added to a cycle moves both alike. Whitening would mix the two.
        """
        functions, pairs = wave.functions(), int(np.clip(self._place(wave) - 1, 2, 8))
        terms = np.vstack([functions, self.line])
        weights = self.tamed @ terms.T @ np.linalg.pinv(terms @ terms.T)
        beside = self._beside(self.tamed - weights @ terms, functions)[:, : 2 * pairs]
        beside *= weights[:, :1] - 1j * weights[:, 1:2]
        below, above = beside[:, ::2].conj(), beside[:, 1::2]
        phase, height = (np.linalg.norm(x, axis=1) ** 2 for x in (above - below, above + below))
        return phase > height * np.exp(_DRIFT * np.sqrt(2 / pairs))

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

    def _judge(self, power: Floats, wave: Wave) -> Floats:
        place = self._place(wave)
        return _surprise(power / self.background[:, place], self.witnesses[place])

    def _without(self, functions: Floats, weights: Floats, series: Mask | slice) -> Floats:
        left = self.white[series] - weights @ functions
        return left if self.present is None else left * self.present[series]

    def _beside(self, left: Floats, functions: Floats) -> Floats:
        """The Fourier coefficients right beside a line that has been taken out."""
        waves = (functions[0] + 1j * functions[1]) * self._offsets
        real, imaginary = np.split(left @ np.vstack([waves.real, waves.imag]).T, 2, axis=1)
        return real + 1j * imaginary

    @cached_property
    def _offsets(self) -> Floats:
        turns = np.outer(_BESIDE, np.arange(self.rows) / self.rows)
        return np.exp(2j * np.pi * turns) / np.sqrt(self.rows)

    def _take(self, wave: Wave, functions: Floats, weights: Floats, series: Mask) -> bool:
        if not series.any() or len(self.found) >= _MOST_WAVES:
            return False
        self.white[series] = self._without(functions, weights[series], series)
        self.found.append((wave, series))
        return True


def _whitened(panel: Panel, line: Floats) -> Floats:
    """The shocks of an AR(1) fit about a line, with jumps cut short, and zero in the gaps."""
    white = panel.tamed - (panel.tamed @ line.T / dot(line, line)) @ line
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


def _neighbours(values: Floats, width: int, skipped: int = 1) -> Floats:
    """Sums over the frequencies below each one and above it, but for zero and the very next."""
    count = values.shape[-1]
    sums = np.cumsum(values, axis=-1)
    offsets = np.array([-skipped - width - 1, -skipped - 1, skipped, skipped + width])
    ends = (np.arange(count) + offsets[:, None]).clip(0, count - 1)
    return np.stack([sums[..., ends[i + 1]] - sums[..., ends[i]] for i in (0, 2)])


def _background(power: Floats, width: int, skipped: int = 1) -> Floats:
    """The level of a periodogram around each frequency, from means of logarithms.

    These hardly feel a line. At the edge of a filter's band, the higher side counts.
    """
    counts = _neighbours(np.ones(power.shape[1]), width, skipped)[:, None]
    sums = _neighbours(np.log(power + 1e-12), width, skipped)
    level = sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    side = (sums / np.maximum(counts, 1) - 2 / np.sqrt(counts + 1e-6)).max(axis=0)
    return np.exp(np.maximum(level, side) + np.euler_gamma)


def _surprise(ratio: Floats, witnesses: Floats | int) -> Floats:
    """At an exponential variable over the mean of so many others: Fisher's F."""
    return witnesses * np.log1p(ratio / witnesses)
