"""White noise of zero mean and unit variance, in single precision."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from netsim import Floats

_STREAMS = 128


class Innovations:
    """A source of independent variates. ``freedom`` is that of Student's t."""

    def __init__(self, distribution: str, freedom: float, rng: Generator) -> None:
        from netsim_plugins.signals.autoregression import noise_kernel

        self._kernel, self._distribution, self._freedom = noise_kernel, distribution, freedom
        self._streams = rng.bit_generator.random_raw((4, _STREAMS))

    def __call__(self, count: int) -> Floats:
        """The next variates, of which ``count`` is even."""
        match self._distribution:
            case "gaussian":
                return self._kernel.box_muller(self._words(count))
            case "uniform":
                return self._words(count).astype(np.float32) * (math.sqrt(3) / 2**31)
            case "laplace":
                return np.log(self._uniform(count) / self._uniform(count)) * math.sqrt(0.5)
            case _:
                # Student's t by Bailey's polar method, with ν − 2 for ν to give unit variance.
                excess = np.exp(-2 / self._freedom * np.log(self._uniform(count))) - 1
                radius = np.sqrt((self._freedom - 2) * np.abs(excess))
                return radius * np.cos(math.pi * self._uniform(count))

    def _words(self, count: int) -> NDArray[np.int32]:
        draws = math.ceil(count / (2 * _STREAMS))
        return self._kernel.sfc64(self._streams, draws).ravel().view(np.int32)[:count]

    def _uniform(self, count: int) -> Floats:
        """On ``(0, 1]``, and finest near 0, from where the tails come."""
        return (np.abs(self._words(count).astype(np.float32)) + 0.5) * 2.0**-31
