"""The inputs ``z``: independent, of unit variance, and white in time."""

import math
from collections.abc import Iterator
from functools import partial

import attrs
import numpy as np
from numpy.random import SFC64, Generator

from netsim import Floats, Indices, Innovations, Signal

# The share of time steps at which a sparse input is active.
_ACTIVE = 0.1


@attrs.frozen(kw_only=True, eq=False)
class Excitation(Signal):
    """``width`` independent white series, in blocks of ``rows`` time steps."""

    distribution: str
    width: int
    rows: int
    seed: tuple[int, ...]
    _samples: float

    @property
    def labels(self) -> Indices:
        return np.arange(self.width)

    @property
    def samples(self) -> float:
        return self._samples

    def blocks(self, nodes: Indices | None = None) -> Iterator[Floats]:
        rng = Generator(SFC64(self.seed))
        draw = (
            partial(_sparse, rng)
            if self.distribution == "sparse"
            else Innovations(self.distribution, math.inf, rng)
        )
        whole = nodes is None or np.array_equal(nodes, self.labels)
        for start in range(0, int(self.samples), self.rows):
            count = min(self.rows, int(self.samples) - start) * self.width
            values = draw(count + count % 2)[:count].reshape(-1, self.width)
            yield (values if whole else values[:, nodes]).astype(float)


def _sparse(rng: Generator, count: int) -> Floats:
    """Zero or exponential: the tail of an exponential variate is again exponential."""
    excess = rng.standard_exponential(count) + math.log(_ACTIVE)
    return np.maximum(excess, 0) / math.sqrt(2 * _ACTIVE - _ACTIVE**2)
