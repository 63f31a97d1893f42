"""What only several recordings show: a course that all follow, and slopes in brief ones."""

import numpy as np
from numpy.typing import NDArray

from netsim.preparation.fit import polynomials
from netsim.preparation.panel import Mask, dot
from netsim.preparation.pooling import likeness, normal_surprise, pooled, sharing, sure
from netsim.values.arrays import Floats

_FEWEST_RECORDINGS = 3
_FEWEST_ROWS = 4
_FEWEST_FOR_A_SLOPE = 10
_WALK = 8.0  # How much more a random walk slopes than it bends.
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


def remove_own_slopes(recordings: list[Floats], n: int) -> Mask:
    """Take a line out of each recording, in place, in the series that slope more than they bend.

    Gives those series. The recordings have mean zero.
    """
    recordings = [each for each in recordings if each.shape[1] >= _FEWEST_FOR_A_SLOPE]
    if (count := len(recordings)) < _FEWEST_RECORDINGS:
        return np.zeros(n, bool)
    lengths = [each.shape[1] for each in recordings]
    shapes = {k: np.linalg.qr(polynomials(np.arange(k), 4).T)[0][:, 1:] for k in set(lengths)}
    energy, total = np.zeros((n, 4)), np.zeros(n)
    for each in map(np.nan_to_num, recordings):
        energy += (each @ shapes[each.shape[1]]) ** 2
        total += dot(each, each)
    slopes, bends = energy[:, 0], energy[:, 1:].mean(axis=1) + 1e-12 * total + 1e-300
    noise = (total - energy.sum(axis=1)) / (np.mean(lengths) - 5)
    # A slow series bends more than its noise does, and slopes more again.
    usual = bends * (bends / np.maximum(noise, 1e-3 * bends)).clip(1, _WALK)
    # Fisher's z, half the logarithm of an F ratio, is about normal.
    normal = np.log(np.maximum(slopes / usual, 1)) / np.sqrt(2 / count + 2 / (3 * count))
    surprise = normal_surprise(normal**2)
    if surprise.max() < sure(n) and pooled(surprise, 1) < sure(1):
        return np.zeros(n, bool)
    found = sharing(surprise, 1)
    for each in recordings:
        line = shapes[each.shape[1]][:, 0]
        weights = np.nan_to_num(each[found]) @ line / (~np.isnan(each[found]) @ line**2 + 1e-9)
        each[found] -= np.outer(weights, line)
    return found


def _mirrored_spectrum(values: Floats) -> NDArray[np.complex128]:
    return np.fft.rfft(np.concatenate([values, values[..., ::-1]], axis=-1))


def _cosines(values: Floats) -> Floats:
    """The discrete cosine transform, without loading scipy."""
    rows = values.shape[-1]
    half_step = np.exp(-0.5j * np.pi * np.arange(rows) / rows)
    return (_mirrored_spectrum(values)[..., :rows] * half_step).real
