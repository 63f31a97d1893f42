"""Random bits and normal variates, in loops that compile to vector code.

A path is bound by its random numbers, and numpy draws them one at a time. The logarithm and the
sines are written out as series, because a call to the C library would keep the loop scalar.
"""

import numpy as np
from numba import float32 as f32
from numba import int32, uint64
from numpy.typing import NDArray

from netsim.compiling import compiled

_compiled = compiled(fastmath=True, error_model="numpy")


@_compiled
def sfc64(streams: NDArray[np.uint64], draws: int) -> NDArray[np.uint64]:
    """The next ``draws`` words of each of many streams of numpy's ``SFC64``, draws × streams.

    Each column of ``streams`` is a state, which moves on.
    """
    words = np.empty((draws, streams.shape[1]), np.uint64)
    a, b, c, counter = streams[0], streams[1], streams[2], streams[3]
    for draw in range(draws):
        row = words[draw]
        for i in range(len(row)):
            old_b, old_c, count = b[i], c[i], counter[i]
            row[i] = word = a[i] + old_b + count
            a[i] = old_b ^ (old_b >> uint64(11))
            b[i] = old_c + (old_c << uint64(3))
            c[i] = (old_c << uint64(24) | old_c >> uint64(40)) + word
            counter[i] = count + uint64(1)
    return words


@_compiled
def _log(x: np.float32) -> np.float32:
    """``log(2^e m) = e log 2 + 2 artanh((m − 1) / (m + 1))``, with ``m`` from √½ to √2."""
    bits = np.float32(x).view(np.int32)
    exponent = int32(int32(bits - 0x3F3504F3) >> 23)
    mantissa = np.int32(bits - (exponent << 23)).view(np.float32)
    s = (mantissa - f32(1)) / (mantissa + f32(1))
    q = s * s
    series = f32(2) + q * (f32(2 / 3) + q * (f32(2 / 5) + q * (f32(2 / 7) + q * f32(2 / 9))))
    return f32(exponent) * f32(0.6931471805599453) + s * series


@_compiled
def _cos_sin(turn: np.float32) -> tuple[np.float32, np.float32]:
    """The cosine and sine of ``turn``, from −π/2 to π/2, by Taylor's series."""
    q = turn * turn
    cos = f32(1 / 40320) - q * (f32(1 / 3628800) - q * f32(1 / 479001600))
    cos = f32(1) - q * (f32(1 / 2) - q * (f32(1 / 24) - q * (f32(1 / 720) - q * cos)))
    sin = f32(1 / 5040) - q * (f32(1 / 362880) - q * f32(1 / 39916800))
    return cos, turn * (f32(1) - q * (f32(1 / 6) - q * (f32(1 / 120) - q * sin)))


@_compiled
def box_muller(words: NDArray[np.int32]) -> NDArray[np.float32]:
    """One normal variate for each of an even number of random 32-bit words.

    A pair of words gives 39 bits to the radius, which so reaches 7.4, and 25 to the angle.
    """
    half = len(words) // 2
    normals = np.empty(2 * half, np.float32)
    radial, angular, first, second = words[:half], words[half:], normals[:half], normals[half:]
    for i in range(half):
        high, low = int32(radial[i] & 0x7FFFFFFF), int32(angular[i] & 0xFF)
        first[i] = _log(f32(high) * f32(2.0**-31) + f32(int32(2 * low + 1)) * f32(2.0**-40))
    for i in range(half):  # Two short chains of dependent steps run faster than one long one.
        radius = np.sqrt(abs(f32(2) * first[i]))
        radius = -radius if radial[i] < 0 else radius
        cos, sin = _cos_sin(f32(int32(angular[i] >> 7 | 1)) * f32(np.pi * 2.0**-25))
        first[i], second[i] = radius * cos, radius * sin
    return normals
