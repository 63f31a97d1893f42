"""The signal on a network, and what is measured of it."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import attrs
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from netsim.errors import InputError
from netsim.values.arrays import Floats, Indices, Labels
from netsim.values.covariance import streamed_covariances

if TYPE_CHECKING:
    from netsim.values.observation import Observation

NO_INPUTS = "this signal has no known inputs"


class InputMoments(NamedTuple):
    """What a regression of the probed nodes ``y`` on the inputs ``z`` needs, from the same rows."""

    variances: Floats
    """Of each node."""
    cross: Floats
    """``E[y zᵀ]``, nodes × inputs."""
    inputs: Floats
    """``E[z zᵀ]``."""


class Signal(ABC):
    """Values on the nodes over time, the same each time that they are read.

    A subclass gives ``labels``, ``samples`` and ``blocks``. It may override ``covariances`` and
    ``input_moments`` with faster ways.
    """

    @property
    @abstractmethod
    def labels(self) -> Labels:
        """The labels of all the nodes."""

    @property
    @abstractmethod
    def samples(self) -> float:
        """The number of time steps; ``inf`` if the covariances are the true ones."""

    @property
    def input_labels(self) -> Labels | None:
        """The labels of the inputs, if they are known."""
        return None

    @property
    def why_no_series(self) -> str | None:
        """If there are only covariances, the cause and the way out."""
        if math.isinf(self.samples):
            return "samples = inf gives only the true covariances; give a finite number of samples"
        return None

    def why_no_lag(self, lag: int) -> str | None:
        """If there is no covariance at this lag, the cause and the way out."""
        return None

    def has_gaps(self, nodes: Indices) -> bool:
        """Whether any value of these nodes is missing."""
        return False

    @abstractmethod
    def blocks(self, nodes: Indices) -> Iterator[Floats]:
        """Consecutive ``time × nodes`` arrays for the nodes at these positions."""

    def input_blocks(self) -> Iterator[Floats]:
        """The known inputs, as ``time × inputs`` arrays as long as those of ``blocks``."""
        raise InputError(NO_INPUTS)

    def covariances(self, probe: Probe, lag: int) -> list[Floats]:
        """``R_0 … R_lag`` of what ``probe`` measures. None of them may depend on ``lag``."""
        return streamed_covariances(probe.blocks(), lag)

    def input_moments(self, probe: Probe) -> InputMoments:
        """The second moments between what ``probe`` measures and the inputs."""
        together = map(np.hstack, zip(probe.blocks(), self.input_blocks(), strict=True))
        [joint], n = streamed_covariances(together, 0), len(probe.nodes)
        return InputMoments(joint.diagonal()[:n], joint[:n, n:], joint[n:, n:])

    def probe(
        self, nodes: ArrayLike, *, noise: float = 0.0, rng: Generator | None = None
    ) -> Observation:
        """Measure the nodes at these positions. Nothing is simulated until it is read.

        ``noise`` is the standard deviation of white Gaussian measurement noise, drawn from ``rng``.
        """
        from netsim.values.observation import Observation

        positions, n = np.asarray(nodes), len(self.labels)
        if positions.size < 2:
            raise InputError(f"at least two nodes must be probed, got {positions.size} of {n}")
        if positions.ndim != 1 or positions.dtype.kind not in "iu":
            raise TypeError("probe takes a list of node positions, as whole numbers")
        ordered = np.sort(positions)
        if ordered[0] < 0 or ordered[-1] >= n or (ordered[1:] == ordered[:-1]).any():
            raise InputError(f"probed positions must be distinct and from 0 to {n - 1}")
        if noise and rng is None:
            raise TypeError("probe needs rng to draw its noise")
        seed = int(rng.integers(2**63)) if noise and rng else 0
        return Observation(Probe(self, positions, noise, seed))


@attrs.define(eq=False)
class Probe:
    """Some nodes of a signal, seen through measurement noise of standard deviation ``noise``."""

    signal: Signal
    nodes: Indices
    noise: float = 0.0
    seed: int = 0
    _kept: list[Floats] | None = attrs.field(default=None, init=False)

    def blocks(self) -> Iterator[Floats]:
        """The measured series, noise included."""
        if self._kept is not None:
            return iter(self._kept)
        blocks = self.signal.blocks(self.nodes)
        if not self.noise:
            return blocks
        rng = np.random.default_rng(self.seed)
        return (block + self.noise * rng.standard_normal(block.shape) for block in blocks)

    def series(self) -> Floats:
        """All the blocks as one array. After this, ``blocks`` needs no new simulation."""
        blocks = list(self.blocks())
        series = np.concatenate(blocks, dtype=float)
        self._kept = blocks
        return series
