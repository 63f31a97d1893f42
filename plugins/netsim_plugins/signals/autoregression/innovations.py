"""White noise of zero mean and unit variance, in single precision."""

import math
from typing import Literal

import numpy as np
from numpy.random import Generator

from netsim import Floats

Distribution = Literal["gaussian", "uniform", "laplace", "student_t"]


def innovations(distribution: Distribution, freedom: float, rng: Generator, count: int) -> Floats:
    """An even ``count`` of variates. ``freedom`` is that of Student's t."""
    words = rng.bit_generator.random_raw(count // 2).view(np.int32)
    if distribution == "gaussian":
        from netsim_plugins.signals.autoregression.normal_kernel import box_muller

        return box_muller(words)
    uniform = words.astype(np.float32) * 2.0**-31  # From −1 to 1.
    if distribution == "uniform":
        return uniform * math.sqrt(3)
    exponential = rng.standard_exponential(count).astype(np.float32)
    if distribution == "laplace":
        return np.copysign(exponential * math.sqrt(0.5), uniform)
    # Bailey's polar method (1994), with ν − 2 in place of ν for a unit variance.
    return np.cos(math.pi * uniform) * np.sqrt((freedom - 2) * np.expm1(2 / freedom * exponential))
