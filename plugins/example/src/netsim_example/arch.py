"""A signal whose size spreads over the network, while its sign stays random."""

import math
from collections.abc import Callable, Iterator

import attrs
import numpy as np
from attrs.validators import ge
from numpy.random import Generator

from netsim import Floats, Graph, InputError, Operator, SignalProcess, parameter

_BLOCK_VALUES = 2**18


@attrs.frozen(kw_only=True)
class Arch(SignalProcess):
    """A large move at one node raises the variance of those that it influences (network ARCH).

    ``y_t = sqrt(1 + A y_{t−1}²) · x_t``, entry by entry, where ``x`` is white Gaussian noise. No
    two values are correlated, so the covariances say nothing about the network.
    """

    type_name = "arch"

    samples: int = parameter(10_000, "Number of time steps.", ge(2))

    def simulate(
        self, operator: Operator, graph: Graph, rng: Generator
    ) -> Callable[[], Iterator[Floats]]:
        # These checks run at once, so a bad scenario is refused before its first trial.
        matrix, radius = operator.sparse, operator.spectral_radius
        if matrix.data.min(initial=0) < -1e-12:
            raise InputError("a variance cannot be negative, so A must have no negative entry")
        if radius > 0.9999:
            raise InputError("the variance does not settle unless A's spectral radius is below 1")
        # A start is forgotten as radius**t, once it has crossed the longest chain of followers.
        warm_up = math.ceil(20 / (1 - radius)) + min(graph.n, 1000)

        def blocks() -> Iterator[Floats]:
            from netsim_example.arch_kernel import scale_noise  # numba is slow to import.

            squares, rows = np.zeros(graph.n), max(_BLOCK_VALUES // graph.n, 1)
            for start in range(-warm_up, self.samples, rows):
                block = rng.standard_normal((min(rows, self.samples - start), graph.n))
                scale_noise(block, squares, matrix.indptr, matrix.indices, matrix.data)
                if start + len(block) > 0:
                    yield block[max(-start, 0) :]

        return blocks
