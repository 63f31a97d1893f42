"""The signal on a network, and what is measured of it."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar, NamedTuple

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
    """What a regression of the probed nodes ``y`` on the inputs ``z`` needs, from the same rows.

    >>> netsim.InputMoments(np.ones(3), np.zeros((3, 2)), np.eye(2)).cross.shape
    (3, 2)
    """

    variances: Floats
    """Of each node."""
    cross: Floats
    """``E[y zᵀ]``, nodes × inputs."""
    inputs: Floats
    """``E[z zᵀ]``."""


class Signal(ABC):
    """Values on the nodes over time, the same each time that they are read.

    A subclass gives ``labels``, ``samples`` and ``blocks``. It may override ``covariances`` and
    ``input_moments`` with faster ways. netsim adds an observer's measurement noise to what those
    give, unless the class sets ``applies_noise`` to say that they include ``probe.noise``.

    >>> class Ramp(netsim.Signal):
    ...     labels, samples = np.array(["a", "b"]), 4
    ...
    ...     def blocks(self, nodes):
    ...         yield np.arange(8.0).reshape(4, 2)[:, nodes]
    >>> Ramp().probe([1, 0]).series()[0]
    array([1., 0.])
    """

    applies_noise: ClassVar[bool] = False

    @property
    @abstractmethod
    def labels(self) -> Labels:
        """The labels of all the nodes."""

    @property
    @abstractmethod
    def samples(self) -> float:
        """The number of time steps; ``inf`` if the covariances are the true ones."""

    @property
    def lengths(self) -> tuple[int, ...] | None:
        """The rows of each recording, if there are several. ``blocks`` runs through them all."""
        return None

    @property
    def prepared(self) -> bool:
        """Whether it is settled what to take out of the series, so that no estimator should."""
        return False

    @property
    def offsets(self) -> Floats | None:
        """The means that were taken out of the recordings, ``recordings × nodes``, if any were."""
        return None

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
        return streamed_covariances(probe.blocks(), lag, self.lengths)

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
    """Some nodes of a signal, seen through measurement noise of standard deviation ``noise``.

    It is what a ``Signal``'s ``covariances`` and ``input_moments`` are asked about.

    >>> probe = netsim.Probe(netsim.ArraySignal(np.eye(3)), np.array([0, 2]))
    >>> next(probe.blocks()).shape
    (3, 2)
    """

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

    def covariances(self, lag: int) -> list[Floats]:
        """``R_0 … R_lag``, noise included."""
        if not self.noise or self.signal.applies_noise:
            return self.signal.covariances(self, lag)
        if not self.signal.why_no_series:
            return Signal.covariances(self.signal, self, lag)
        quiet = self.signal.covariances(Probe(self.signal, self.nodes), lag)
        noisy = [np.array(each, float) for each in quiet]
        noisy[0][np.diag_indices(len(self.nodes))] += self.noise**2
        if math.isfinite(self.signal.samples):
            for each, error in zip(noisy, self._sampling_errors(quiet), strict=False):
                each += error
        return noisy

    def input_moments(self) -> InputMoments:
        """The second moments with the known inputs, noise included."""
        if not self.noise or self.signal.applies_noise:
            return self.signal.input_moments(self)
        if not self.signal.why_no_series:
            return Signal.input_moments(self.signal, self)
        variances, cross, inputs = self.signal.input_moments(Probe(self.signal, self.nodes))
        error = self._against_noise(inputs, np.random.default_rng([self.seed, 1])).T
        return InputMoments(variances + self.noise**2, cross + error, inputs)

    def _sampling_errors(self, quiet: list[Floats]) -> Iterator[Floats]:
        """What a finite record of the noise ``e`` adds to ``R_0``, ``R_1`` and so on, by chance.

        The means of ``y_t e_{t−j}ᵀ`` are Gaussian, and follow one another over ``j`` as ``y`` does
        over time. That is drawn as a first-order autoregression, forwards and backwards.
        """
        rng = np.random.default_rng(self.seed)
        r0 = quiet[0] + self.noise**2 / 2 * np.eye(len(self.nodes))  # Half of e eᵀ goes each way.
        ahead = behind = self._against_noise(r0, rng)
        yield ahead + ahead.T
        forwards, backwards = (each @ np.linalg.pinv(r0) for each in (quiet[1], quiet[1].T))
        while True:
            ahead = forwards @ ahead + self._against_noise(r0 - forwards @ quiet[1].T, rng)
            behind = backwards @ behind + self._against_noise(r0 - backwards @ quiet[1], rng)
            yield ahead + behind.T

    def _against_noise(self, covariance: Floats, rng: Generator) -> Floats:
        """A draw of the mean of ``x eᵀ``, for an ``x`` of this covariance and the noise ``e``."""
        values, vectors = np.linalg.eigh(covariance)
        spread = self.noise * np.sqrt(values.clip(0) / self.signal.samples)
        return (vectors * spread) @ rng.standard_normal((len(values), len(self.nodes)))
