"""What an instrument does to a recording of ``time × nodes``: its filters and its faults."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from netsim import Floats

_ORDER = 4


def calcium(time: Floats) -> Floats:
    """An instant rise and an exponential decay, with a time constant of 1."""
    return np.exp(-time)


def fmri(time: Floats) -> Floats:
    """The canonical haemodynamic response, two gamma densities, with its peak moved to time 1."""
    seconds = 5 * time
    return np.exp(-seconds) * (
        seconds**5 / math.factorial(5) - seconds**15 / math.factorial(15) / 6
    )


def smoothed(values: Floats, response: Callable[[Floats], Floats], widths: Floats) -> Floats:
    """Each column convolved with the response, at its own width. Before the start lies its mean."""
    from scipy import fft

    # The haemodynamic response is 0 at time 0, so under a sample wide it would be all undershoot.
    widths = widths.clip(1 if response is fmri else 1e-3)
    weights = response(np.arange(math.ceil(16 * widths.max()) + 1)[:, None] / widths)
    weights = (weights / weights.sum(axis=0))[: len(values)]
    mean, length = values.mean(axis=0), fft.next_fast_len(len(values) + len(weights), real=True)
    spectrum = fft.rfft(values - mean, length, axis=0) * fft.rfft(weights, length, axis=0)
    return mean + fft.irfft(spectrum, length, axis=0)[: len(values)]


def averaged(values: Floats, window: int) -> Floats:
    """The mean of each row and the ``window − 1`` before it, or of as many as there are."""
    mean = values.mean(axis=0)
    totals = np.cumsum(values - mean, axis=0)
    totals[window:] = totals[window:] - totals[:-window]
    return mean + totals / np.arange(1, len(values) + 1).clip(max=window)[:, None]


def band_passed(values: Floats, low: float, high: float) -> Floats:
    """A Butterworth filter run forwards and backwards, on the recording mirrored at its ends."""
    from scipy import fft

    warped = np.tan(np.pi * np.arange(len(values)) / (2 * len(values))) ** (2 * _ORDER)
    gain = np.ones(len(values))
    if low > 0:
        gain *= warped / (warped + math.tan(math.pi * low) ** (2 * _ORDER))
    if high < 0.5:
        gain /= 1 + warped / math.tan(math.pi * high) ** (2 * _ORDER)
    return fft.idct(gain[:, None] * fft.dct(values, axis=0), axis=0)


def across_gaps(filter_: Callable[[Floats], Floats], values: Floats) -> Floats:
    """Filter with each missing value at its column's mean, and leave it missing."""
    gaps = np.isnan(values)
    if not gaps.any():
        return filter_(values)
    mean = np.nansum(values, axis=0) / (~gaps).sum(axis=0).clip(1)
    return np.where(gaps, np.nan, filter_(np.where(gaps, mean, values)))


def cycles(rows: int, columns: int, period: float, shape: str, rng: Generator) -> Floats:
    """From −1 to 1, each at its own phase. A weekend is a dip for two sevenths of the period."""
    turns = np.arange(rows)[:, None] / period + rng.random(columns)
    return np.sin(2 * np.pi * turns) if shape == "sine" else np.where(turns % 1 < 2 / 7, -1.0, 1.0)


def trends(rows: int, columns: int, shape: str, rng: Generator) -> Floats:
    """With a range of 1 and a random sign. A curved one is a random cubic."""
    time = np.linspace(-1, 1, rows)
    powers = 1 if shape == "straight" else 3
    curves = np.polynomial.legendre.legvander(time, powers)[:, 1:] @ rng.normal(
        size=(powers, columns)
    )
    return curves / np.ptp(curves, axis=0)


def shifts(rows: int, columns: int, rng: Generator) -> Floats:
    """One step of 1, up or down, within the middle three fifths of the recording."""
    after = np.arange(rows)[:, None] >= rows * rng.uniform(0.2, 0.8, columns)
    return after * rng.choice([-1.0, 1.0], columns)


def spikes(rows: int, columns: int, share: float, rng: Generator) -> Floats:
    """0, but for a share of the cells, which are from ½ to 1½ in size and of either sign."""
    hit, values = rng.random((rows, columns)) < share, np.zeros((rows, columns))
    values[hit] = rng.uniform(0.5, 1.5, hit.sum()) * rng.choice([-1, 1], hit.sum())
    return values


def stretches(rows: int, columns: int, share: float, gap: int, rng: Generator) -> NDArray[np.bool_]:
    """Stretches of ``gap`` rows, which may overlap, and cover about this share of the cells."""
    begins = rng.random((rows + gap, columns)) < 1 - (1 - share) ** (1 / gap)
    begun = np.cumsum(begins, axis=0)
    return begun[gap:] > begun[:-gap]
