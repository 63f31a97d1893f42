"""Finding lines in the spectrum, and telling a clock's from an oscillator's.

A clock keeps time, so its cycle is one sharp line. An oscillator that is pushed about by noise and
by its neighbours drifts in phase, which gives its peak shoulders. That is interaction, and stays.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from netsim.preparation.fit import polynomials
from netsim.preparation.panel import Mask, Panel
from netsim.preparation.periods import Cycle, Wave, steady_cycle, usual_period
from netsim.preparation.pooling import likeness, pooled, sharing, sure
from netsim.preparation.spectra import ALL, Spectra, background, ratio_surprise
from netsim.values.arrays import Floats, Indices

# In cycles over the record, from a line. The first six are its shoulders, and ten are near it.
_BESIDE = np.outer(np.arange(1, 9), [-1, 1]).ravel()
_SHOULDERS, _NEAR = 6, 10
_HIGHEST_SHOULDER = 4.0  # Times the background. Noise passes this once in 300,000.
_DRIFT = 2.5  # Standard errors.
_ON_THE_CALENDAR = 0.06  # Cycles over the record.
_PULL_OF_HARMONICS = 0.02  # On the place of a line, in the same unit.
_FEWEST_CALENDAR_TURNS = 6
_MOST_WITNESSES = 7


class Lines:
    def __init__(self, panel: Panel, spectra: Spectra) -> None:
        self._tamed, self._spectra, self._rows = panel.tamed, spectra, spectra.rows
        self._first, self._among_oscillators = True, False

    def search(self) -> Iterator[tuple[Cycle, Mask]]:
        """Lines, with the series that have them. Take each out before asking for the next.

        The highest peak of each series is tried, and failing those the highest of all together.
        """
        spectra = self._spectra
        heights, peaks = spectra.surprise.max(axis=1), spectra.surprise.argmax(axis=1)
        clear = np.flatnonzero(heights > sure(spectra.n * self._rows / 2))
        waiting, any_found = clear[np.argsort(-heights[clear])], False
        if waiting.size and self._first:
            self._first = False
            self._among_oscillators = self._mostly_drift(waiting[:_MOST_WITNESSES], peaks)
        while waiting.size:
            peak = peaks[waiting[0]]
            alike = waiting[np.abs(peaks[waiting] - peak) <= 1]
            if line := self._line(self._sharpened(peak, alike[:1]), alike[:_MOST_WITNESSES]):
                yield line
                any_found, waiting = True, waiting[1:][~line[1][waiting[1:]]]
            else:
                waiting = waiting[peaks[waiting] != peak]
        if any_found:
            return
        joint = pooled(spectra.surprise, spectra.alike)
        if joint[peak := joint.argmax()] > sure(self._rows / 2):
            witnesses = np.flatnonzero(sharing(spectra.surprise[:, peak], spectra.alike))
            witnesses = witnesses[np.argsort(-spectra.surprise[witnesses, peak])]
            if witnesses.size and (line := self._line(self._sharpened(peak, witnesses), witnesses)):
                yield line

    def _sharpened(self, peak: np.intp, series: Indices) -> float:
        """The frequency near a peak at which a sinusoid explains most, by successive parabolas."""
        frequency = peak / (2 * self._rows)
        for reach in np.array([0.25, 0.05, 0.005]) / self._rows:
            tried = frequency + reach * np.array([-1, 0, 1])
            waves = (Wave(steady_cycle(1 / each, self._rows)).functions() for each in tried)
            low, middle, high = (self._spectra.regress(each, series)[0].sum() for each in waves)
            bend = max(2 * middle - low - high, 1e-12 * middle + 1e-300)
            frequency += reach * np.clip((high - low) / bend / 2, -1.5, 1.5)
        return float(min(frequency, 0.5))

    def _line(self, frequency: float, witnesses: Indices) -> tuple[Cycle, Mask] | None:
        """The cycle that the witnesses show, the clearest first, if it is a clock's."""
        spectra, rows = self._spectra, self._rows
        wave = Wave(steady_cycle(1 / frequency, rows))
        functions, place = wave.functions(), spectra.place(wave)
        power, weights = spectra.regress(functions, ALL)
        left = spectra.without(functions, weights, ALL)
        if place <= _NEAR:  # Its own next harmonic is near, and is no sign of a resonance.
            second = wave._replace(harmonic=2).functions()
            left -= 2 * (left @ second.T) @ second / rows
        beside = self._beside(left, functions)
        level = spectra.background[:, place].copy()
        periodogram = np.abs(np.fft.rfft(left[witnesses])) ** 2 / rows
        level[witnesses] = background(periodogram, spectra.width + 4, skipped=5)[:, place]

        # A resonance stands out of the wider spectrum too, but not out of what is near it.
        sides = (np.abs(beside[:, :_NEAR]) ** 2).reshape(spectra.n, -1, 2).mean(axis=1)
        height = power / np.max([sides.mean(axis=1), 0.8 * sides.max(axis=1), level], axis=0)
        surprise, alike = ratio_surprise(height, _NEAR), max(spectra.alike, likeness(beside))
        alone = surprise[witnesses].max() > sure(spectra.n * spectra.width)
        if not (alone or pooled(surprise, alike) > sure(rows / 2)):
            return None
        drift = self._drift(wave, witnesses)
        if not (drift.mean() < 0 if self._among_oscillators else _vouched(drift < _DRIFT)):
            return None

        series = sharing(spectra.judge(power, wave), alike)
        sharp = (np.abs(beside[:, :_SHOULDERS]) ** 2).mean(axis=1) < _HIGHEST_SHOULDER * level
        period, apart = usual_period(frequency, rows)
        if _vouched(sharp[witnesses]):
            series &= sharp  # Another series may have a line of its own nearby.
            error = 0.39 * np.sqrt(level[witnesses[0]] / power[witnesses[0]])
            if apart > max(3.5 * error, _PULL_OF_HARMONICS):
                period = 1 / frequency
        # A cycle of the calendar may have shoulders, as its height varies with the weather.
        elif apart > _ON_THE_CALENDAR or rows < _FEWEST_CALENDAR_TURNS * period:
            return None
        return (steady_cycle(period, rows), series) if series.any() else None

    def _mostly_drift(self, series: Indices, peaks: Indices) -> bool:
        """Whether the highest peaks drift on the whole. A few turns don't show it in each."""
        drifts = []
        for one in series[:, None]:
            cycle = steady_cycle(1 / self._sharpened(peaks[one[0]], one), self._rows)
            drifts.append(self._drift(Wave(cycle), one)[0])
        return bool(np.sum(drifts) > (_DRIFT + 0.5) * np.sqrt(len(drifts)))

    def _drift(self, wave: Wave, series: Indices) -> Floats:
        """By how many standard errors what lies beside a line moves its phase more than its height.

        Noise that is merely added to a cycle moves both alike. Whitening would mix the two.
        """
        functions, pairs = wave.functions(), int(np.clip(self._spectra.place(wave) - 1, 2, 8))
        values = self._tamed[series]
        terms = np.vstack([functions, polynomials(np.arange(self._rows), 1)])
        weights = values @ terms.T @ np.linalg.pinv(terms @ terms.T)
        beside = self._beside(values - weights @ terms, functions)[:, : 2 * pairs]
        beside *= weights[:, :1] - 1j * weights[:, 1:2]
        below, above = beside[:, ::2].conj(), beside[:, 1::2]
        phase, height = (np.linalg.norm(x, axis=1) ** 2 for x in (above - below, above + below))
        return np.log((phase + 1e-12) / (height + 1e-12)) * np.sqrt(pairs / 2)

    def _beside(self, left: Floats, functions: Floats) -> Floats:
        """The Fourier coefficients right beside a line that has been taken out."""
        waves = (functions[0] + 1j * functions[1]) * self._offsets
        real, imaginary = np.split(left @ np.vstack([waves.real, waves.imag]).T, 2, axis=1)
        return real + 1j * imaginary

    @cached_property
    def _offsets(self) -> Floats:
        turns = np.outer(_BESIDE, np.arange(self._rows) / self._rows)
        return np.exp(2j * np.pi * turns) / np.sqrt(self._rows)


def _vouched(witnesses: Mask) -> bool:
    """Whether the clearest witness says so, or most do."""
    return bool(witnesses[0] or witnesses.mean() > 0.5)
