"""Noticing series that were band-passed or smoothed, and what their rows are then worth."""

import warnings
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from netsim import Floats, Indices, NetsimWarning, Observation, parameter

_SHORTEST_SEGMENT, _LONGEST_SEGMENT = 16, 512
_MOST_SEGMENTS = 24
_LINE_REACH = 3  # The taper spreads a line over this many frequencies on each side.


def detect_filters_parameter() -> Any:
    return parameter(True, "Allow for series that their spectra show to be band-passed or smooth.")


def note_filtered(what_follows: str) -> None:
    message = f"the series look band-passed or smoothed, so {what_follows}"
    warnings.warn(message, NetsimWarning, stacklevel=3)


class Spectra(NamedTuple):
    """Welch's estimates, with a taper that lets little leak into a filter's stop band."""

    power: Floats
    """Series × frequencies, with a mean of one for each series."""
    gain: Floats
    """The variance of each series' shocks given its last value, over that given its whole past.

    It is about 1 for most series, up to 10 for smooth dynamics, and hundreds behind a sharp filter.
    """

    @classmethod
    def of(cls, observation: Observation, columns: Indices | slice = slice(None)) -> Self | None:
        """``None`` if the recordings are too short to tell, or would have to be simulated anew."""
        if not observation.is_held:
            return None
        recordings = observation.recordings()
        lengths = [len(each) for each in recordings]
        length = min(sum(lengths) // 3, max(lengths), _LONGEST_SEGMENT)
        if length < _SHORTEST_SEGMENT:
            return None
        segments = [
            each[start : start + length]
            for each in recordings
            for start in range(0, len(each) - length + 1, length // 3)
        ]
        taper, power = np.blackman(length + 2)[1:-1, None], np.array(1e-200)
        for segment in segments[:: 1 + len(segments) // _MOST_SEGMENTS]:
            power = (
                power + np.abs(np.fft.rfft(taper * _bridged(segment[:, columns]), axis=0)).T ** 2
            )
        power = np.maximum(power / power.mean(axis=1, keepdims=True), 1e-12)
        return cls(power, _gain(power))

    @property
    def filtered(self) -> NDArray[np.bool_]:
        """Whether each series has a spectrum that its last value doesn't describe."""
        return self.gain > 2

    def independent_share(self, given: float = 0.0) -> Floats:
        """The share of its rows that each pair's correlation is worth, by Bartlett's formula.

        ``given`` is the number of other series held fixed, as a share of the rows. They take most
        from the frequencies where the series are strong, so each costs more than one row. For white
        series the result is ``1 − given``.
        """
        from scipy.optimize import brentq

        common, damping, crowding = self.power.mean(axis=0), 0.0, 0.0
        if given := min(given, 0.999):
            # A projection off many random series acts as (I + damping Σ)⁻¹ does.
            def taken(log_damping: float) -> Floats:
                return 1 - 1 / (1 + np.exp(log_damping) * common)

            root = brentq(lambda x: taken(x).mean() - given, -40, 60)
            damping, crowding = np.exp(root), np.mean(taken(root) ** 2) / given
        left = self.power / (1 + damping * common)
        left /= left.mean(axis=1, keepdims=True)
        return (1 - crowding) * left.shape[1] / (left @ left.T)


def _gain(power: Floats) -> Floats:
    """By Kolmogorov's formula. Lines are cut off first, since a cycle is no filter."""
    for extreme in (np.minimum, np.maximum):
        for _ in range(_LINE_REACH):
            wider = np.pad(power, [(0, 0), (1, 1)], "reflect")
            power = extreme(extreme(wider[:, :-2], wider[:, 2:]), power)
    power = power / power.mean(axis=1, keepdims=True)
    memory = power @ np.cos(np.linspace(0, np.pi, power.shape[1])) / power.shape[1]
    return (1 - memory**2) / np.exp(np.log(power).mean(axis=1))


def _bridged(segment: Floats) -> Floats:
    """About its mean, with straight lines across its gaps."""
    segment, rows = segment.copy(), np.arange(len(segment))
    for k in np.flatnonzero(np.isnan(segment.sum(axis=0))):
        known = rows[~np.isnan(segment[:, k])]
        segment[:, k] = np.interp(rows, known, segment[known, k]) if known.size else 0
    return segment - segment.mean(axis=0)
