"""The course that every recording follows from its start, such as a response to a stimulus."""

import numpy as np
from numpy.typing import NDArray

from netsim.preparation.panel import Mask
from netsim.preparation.pooling import likeness, normal_surprise, pooled, sharing, sure
from netsim.values.arrays import Floats

_FEWEST_RECORDINGS = 3
_FEWEST_ROWS = 4
_KEPT = 3.0  # The surprise at a cosine that is part of a course, once there is one.


def common_course(recordings: list[Floats]) -> tuple[Floats, Mask]:
    """Each series' course, and which series have one. The recordings have mean zero.

    Recordings are independent, so their spread about their mean judges it, whatever their memory.
    The course is made of the cosines that stand out. The whole mean would take noise with it.
    """
    lengths = [each.shape[1] for each in recordings]
    n, count = len(recordings[0]), len(recordings)
    rows = sorted(lengths)[-min(_FEWEST_RECORDINGS, count)]
    if count < _FEWEST_RECORDINGS or rows < _FEWEST_ROWS:
        return np.zeros((n, 0)), np.zeros(n, bool)
    total, counts, squares = np.zeros((3, n, rows))
    for start in range(0, count, 64):
        batch = np.full((len(recordings[start : start + 64]), n, rows), np.nan)
        for place, each in zip(batch, recordings[start : start + 64], strict=True):
            place[:, : each.shape[1]] = each[:, :rows]
        counts += (~np.isnan(batch)).sum(axis=0)
        total += np.nan_to_num(batch, copy=False).sum(axis=0)
        squares += (_cosines(batch) ** 2).sum(axis=0)
    shared = _cosines(total) ** 2 / count
    spread = ((squares - shared) / (count - 1))[:, 1:]
    beside = np.pad(spread, [(0, 0), (1, 1)], "reflect")
    spread = np.maximum(spread, (beside[:, :-2] + spread + beside[:, 2:]) / 3)
    spread += 1e-12 * shared.max(axis=1, keepdims=True) + 1e-300
    freedom = count - 1
    surprise = normal_surprise((freedom - 0.5) * np.log1p(shared[:, 1:] / spread / freedom))

    alike = likeness(np.nan_to_num(np.hstack([np.diff(each) for each in recordings[:64]])))
    clear = (surprise.max(axis=0) > sure(n * rows)) | (pooled(surprise, alike) > sure(rows))
    found = np.zeros(n, bool)
    for term in np.flatnonzero(clear):
        found |= sharing(surprise[:, term], alike)
    kept = np.pad(found[:, None] & (clear | (surprise > _KEPT)), [(0, 0), (1, 1)])
    course = np.fft.irfft(_mirrored_spectrum(total / np.maximum(counts, 1)) * kept)[:, :rows]
    return course, found


def _mirrored_spectrum(values: Floats) -> NDArray[np.complex128]:
    return np.fft.rfft(np.concatenate([values, values[..., ::-1]], axis=-1))


def _cosines(values: Floats) -> Floats:
    """The discrete cosine transform, without loading scipy."""
    rows = values.shape[-1]
    half_step = np.exp(-0.5j * np.pi * np.arange(rows) / rows)
    return (_mirrored_spectrum(values)[..., :rows] * half_step).real
