"""``exp``, ``tanh``, ``sin`` and ``cos`` as series, which compile to vector code.

A call to the C library keeps a loop over the nodes scalar, and then takes most of its time. Each of
these is within 10⁻¹² of the library's answer: relatively for ``exp``, and absolutely for the others
while the angle is below 1,000.
"""

import math
from typing import Any

import numpy as np
from numba import njit

# Regrouping would undo the reductions of range, and a run that blows up must keep its NaN.
OPTIONS: dict[str, Any] = {"fastmath": {"contract", "nsz"}, "error_model": "numpy"}
INLINED: dict[str, Any] = OPTIONS | dict.fromkeys(
    ("forceinline", "no_cpython_wrapper", "no_cfunc_wrapper"), True
)
_inlined = njit(**INLINED)

# Adding this to a number rounds it to a whole one, and leaves that in the sum's lowest bits.
_ROUNDER = 1.5 * 2.0**52


@_inlined
def exp(x: float) -> float:
    """``2^j e^r``, with ``|r| ≤ ½ log 2``. It stays between 10⁻³⁰⁴ and 10³⁰⁴."""
    bounded = -700.0 if x < -700.0 else (700.0 if x > 700.0 else x)
    rounded = bounded * (1 / math.log(2)) + _ROUNDER
    r = bounded - (rounded - _ROUNDER) * math.log(2)
    q = r * r
    even = 1 + q * (1 / 2 + q * (1 / 24 + q * (1 / 720 + q * (1 / 40320 + q * (1 / 3628800)))))
    odd = 1 + q * (1 / 6 + q * (1 / 120 + q * (1 / 5040 + q * (1 / 362880))))
    power = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return (even + r * odd) * power


@_inlined
def tanh(x: float) -> float:
    return 1 - 2 / (exp(2.0 * x) + 1)


@_inlined
def _sine_of_turns(turns: float) -> float:
    """Taylor's series, on the quarter turn either side of 0 that has the same sine."""
    near = turns - ((turns + _ROUNDER) - _ROUNDER)
    folded = 0.5 - near if near > 0.25 else (-0.5 - near if near < -0.25 else near)
    r = 2 * math.pi * folded
    q = r * r
    late = 1 / 6227020800 - q * (1 / 1307674368000 - q * (1 / 355687428096000))
    middle = 1 / 5040 - q * (1 / 362880 - q * (1 / 39916800 - q * late))
    return r * (1 - q * (1 / 6 - q * (1 / 120 - q * middle)))


@_inlined
def sin(x: float) -> float:
    return _sine_of_turns(x * (0.5 / math.pi))


@_inlined
def cos(x: float) -> float:
    return _sine_of_turns(x * (0.5 / math.pi) + 0.25)
