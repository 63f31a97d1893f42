"""Finding the cycles of a panel: those of the calendar, spectral lines, and their harmonics."""

import numpy as np

from netsim.preparation.fit import Terms
from netsim.preparation.lines import Lines
from netsim.preparation.panel import Mask, Panel
from netsim.preparation.periods import Cycle, Wave
from netsim.preparation.pooling import likeness, normal_surprise, pooled, sharing, sure
from netsim.preparation.spectra import ALL, Spectra
from netsim.values.arrays import Floats

_FEWEST_TURNS = 1.9
_MOST_WAVES = 150
_MOST_ROUNDS = 8
_LEAST_SHARP_PERIOD = 10  # A shorter cycle has few harmonics, and each is tried.

Cycles = list[tuple[Wave, Mask]]
"""Each wave, with the series that have it."""


def cycle_terms(cycles: Cycles, panel: Panel) -> Terms:
    n, rows = panel.values.shape
    functions = np.reshape([wave.functions() for wave, _ in cycles], (-1, rows))
    used = np.array([series for _, series in cycles], bool).reshape(-1, n)
    return Terms(functions, used.repeat(2, axis=0).T)


def find_cycles(panel: Panel, calendar: list[Cycle]) -> Cycles:
    """Take out what stands out, and look again, since a strong line hides its neighbours."""
    spectra, found = Spectra(panel), Cycles()
    lines = Lines(panel, spectra)
    expected = [Wave(cycle, harmonic) for cycle in calendar for harmonic in cycle.harmonics]
    for _ in range(_MOST_ROUNDS):
        before, tried, expected = len(found), expected, []
        for wave in tried:
            # A cycle that is there is likely to have harmonics.
            likely = not wave.growing and _having(wave.cycle, found).any()
            if (series := _showing(wave, spectra, 1 if likely else len(tried))).any():
                spectra.remove(wave, series)
                found.append((wave, series))
            else:
                expected.append(wave)
        for cycle, series in lines.search() if len(found) == before else ():
            wave = _as_harmonic(cycle, found, spectra.rows)
            spectra.remove(wave, series)
            found.append((wave, series))
            if wave.cycle is cycle:
                expected += [Wave(cycle, harmonic) for harmonic in cycle.harmonics[1:]]
        if len(found) == before or len(found) >= _MOST_WAVES:
            break
        spectra.update(np.any([series for _, series in found[before:]], axis=0))
        expected += [wave._replace(growing=True) for wave, _ in found[before:] if not wave.growing]
    return found[:_MOST_WAVES]


def _showing(wave: Wave, spectra: Spectra, among: int) -> Mask:
    """The series that have a wave which is one among so many that were expected."""
    if wave.frequency * spectra.rows >= _FEWEST_TURNS:
        surprise = spectra.judge(spectra.regress(wave.functions(), ALL)[0], wave)
        if surprise.max() > sure(among * spectra.n) or pooled(surprise, spectra.alike) > sure(
            among
        ):
            return sharing(surprise, spectra.alike)
    return np.zeros(spectra.n, bool)


def _as_harmonic(line: Cycle, found: Cycles, rows: int) -> Wave:
    """The line as a harmonic of a longer cycle that was found, or else by itself."""
    for cycle in (wave.cycle for wave, _ in found):
        if cycle.period > 1.5 * line.period and cycle.includes(line, rows):
            return Wave(cycle, round(cycle.period / line.period))
    return Wave(line)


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
