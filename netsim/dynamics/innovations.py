"""White noise of zero mean and unit variance, in single precision."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from netsim.values.arrays import Floats

_STREAMS = 128


class Innovations:
    """A source of independent variates, several times faster than numpy's.

    ``distribution`` is ``"gaussian"``, ``"uniform"``, ``"laplace"`` or ``"student_t"``, which has
    ``freedom`` degrees of freedom. Each has zero mean and unit variance. Call it for more variates.

    >>> draw = netsim.Innovations("laplace", None, np.random.default_rng(0))
    >>> round(float(draw(100_000).var()), 1)
    1.0
    """

    def __init__(self, distribution: str, freedom: float | None, rng: Generator) -> None:
        from netsim.dynamics import noise_kernel

        self._kernel, self._distribution, self._freedom = noise_kernel, distribution, freedom
        self._streams = rng.bit_generator.random_raw((4, _STREAMS))

    def __call__(self, count: int) -> Floats:
        """The next ``count`` variates."""
        match self._distribution:
            case "gaussian":
                return self._kernel.box_muller(self._words(count + count % 2))[:count]
            case "uniform":
                return self._words(count).astype(np.float32) * (math.sqrt(3) / 2**31)
            case "laplace":
                return np.log(self.chances(count) / self.chances(count)) * math.sqrt(0.5)
            case "student_t" if freedom := self._freedom:
                # Bailey's polar method, with ν − 2 for ν to give unit variance.
                excess = np.exp(-2 / freedom * np.log(self.chances(count))) - 1
                radius = np.sqrt((freedom - 2) * np.abs(excess))
                return radius * np.cos(math.pi * self.chances(count))
        raise ValueError(
            "distribution must be gaussian, uniform, laplace, or student_t with its degrees of "
            f"freedom, got {self._distribution!r}"
        )

    def chances(self, count: int) -> Floats:
        """Uniform on ``(0, 1]``, and finest near 0, from where tails and rare events come."""
        return (np.abs(self._words(count).astype(np.float32)) + 0.5) * 2.0**-31

    def _words(self, count: int) -> NDArray[np.int32]:
        draws = math.ceil(count / (2 * _STREAMS))
        return self._kernel.sfc64(self._streams, draws).ravel().view(np.int32)[:count]
