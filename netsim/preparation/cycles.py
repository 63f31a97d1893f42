"""Finding the cycles of a panel: those of the calendar, spectral lines, and their harmonics."""

import numpy as np

from netsim.preparation.fit import Terms
from netsim.preparation.lines import Lines
from netsim.preparation.panel import Mask, Panel
from netsim.preparation.periods import Cycle, Cycles, Wave, having
from netsim.preparation.pooling import pooled, sharing, sure
from netsim.preparation.spectra import ALL, Spectra

_FEWEST_TURNS = 1.9
_MOST_WAVES = 150
_MOST_ROUNDS = 8


def cycle_terms(cycles: Cycles, panel: Panel) -> Terms:
    n, rows = panel.values.shape
    functions = np.reshape([wave.functions() for wave, _ in cycles], (-1, rows))
    used = np.array([series for _, series in cycles], bool).reshape(-1, n)
    return Terms(functions, used.repeat(2, axis=0).T)


def find_cycles(panel: Panel, calendar: list[Cycle], folded: Cycles) -> Cycles:
    """Take out what stands out, and look again, since a strong line hides its neighbours."""
    spectra, found = Spectra(panel), Cycles()
    lines = Lines(panel, spectra)
    expected = [Wave(cycle, harmonic) for cycle in calendar for harmonic in cycle.harmonics]
    for (cycle, *_), series in folded:
        dated = [each for each in calendar if abs(each.period - cycle.period) < 0.2]
        waves = [Wave(dated[0] if dated else cycle, harmonic) for harmonic in cycle.harmonics]
        # The first wave is tried again, as other series may have it more weakly.
        expected = waves + [x for x in expected if x.cycle is not waves[0].cycle]
        spectra.remove(waves[0], series)
        spectra.update(series)
        found.append((waves[0], series))
        expected.append(waves[0]._replace(growing=True))
    for _ in range(_MOST_ROUNDS):
        before, tried, expected = len(found), expected, []
        for wave in tried:
            if (series := _showing(wave, spectra, len(tried), having(wave.cycle, found))).any():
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


def _showing(wave: Wave, spectra: Spectra, among: int, having: Mask) -> Mask:
    """The series that have a wave which is one among so many that were expected.

    ``having`` marks those that are known to have its cycle.
    """
    nowhere = np.zeros(spectra.n, bool)
    if wave.frequency * spectra.rows < _FEWEST_TURNS:
        return nowhere
    if having.any() and not wave.growing:
        among = 1  # A cycle that is there is likely to have harmonics.
    surprise = spectra.judge(spectra.regress(wave.functions(), ALL)[0], wave)
    clear = surprise > sure(among * spectra.n)
    if not (clear.any() or pooled(surprise, spectra.alike) > sure(among)):
        return nowhere
    series = sharing(surprise, spectra.alike)
    return series & (having | clear) if having.any() and not series.all() else series


def _as_harmonic(line: Cycle, found: Cycles, rows: int) -> Wave:
    """The line as a harmonic of a longer cycle that was found, or else by itself."""
    for cycle in (wave.cycle for wave, _ in found):
        if cycle.period > 1.5 * line.period and cycle.includes(line, rows):
            return Wave(cycle, round(cycle.period / line.period))
    return Wave(line)
