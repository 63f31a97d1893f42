"""One path of ``y_t = A y_{t−1} + x_t``, a block at a time.

A block is cut into stretches of time, which run side by side in lanes. Each lane but the first
starts from zero, so it lacks only the free response to the state that the lane before it ends in.
That response is added afterwards, and followed through as many lanes as it takes to sink below
rounding. By linearity the result is the one path that a plain recursion gives on the same noise.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from scipy import sparse

from netsim import Floats, Indices, Operator
from netsim_plugins.signals.autoregression.common_noise import common_columns
from netsim_plugins.signals.autoregression.decay import Decay
from netsim_plugins.signals.autoregression.steady_state import dense_steady_columns

Noise = Callable[[int], Floats]
"""Gives that many innovations."""

_SINGLE_PRECISION_VARIANCE = 1000
_BLOCK_VALUES = 2**25
_CACHED_VALUES = 2**16
_FAST_MODES_STEPS = 10_000


def steady_path(
    operator: Operator,
    decay: Decay,
    common: float,
    samples: int,
    nodes: Indices,
    innovations: Callable[[Generator], Noise],
    rng: Generator,
) -> Iterator[Floats]:
    """``samples`` steps in steady state, as ``time × nodes`` blocks.

    ``common`` is the variance of the innovation that all the nodes share.
    """
    noise = innovations(rng)
    if common:  # From a stream of its own, so that the nodes' own noise stays the same.
        noise = _with_common(noise, innovations(rng.spawn(1)[0]), common, operator.n)
    start: Floats = np.zeros(operator.n)
    skipped = decay.steps
    if skipped > max(_FAST_MODES_STEPS, operator.n**2 // 10):
        # Modes too slow to wait for are sums of so many innovations that they are Gaussian.
        every = np.arange(operator.n)
        steady = dense_steady_columns(operator, decay, every)
        if common:
            steady += common * common_columns(operator, decay)(every)
        start = rng.multivariate_normal(start, steady, check_valid="ignore", method="eigh")
        skipped = _FAST_MODES_STEPS
    single = decay.variance * (1 + common) <= _SINGLE_PRECISION_VARIANCE
    lanes = Lanes(operator.sparse, nodes, np.float32 if single else np.float64)
    # Longer lanes make the free responses a smaller part of the work, and the blocks larger.
    longest = max(32, min(_BLOCK_VALUES // (lanes.count * operator.n), 1024))
    length, time = min(math.ceil(64 / (1 - operator.spectral_radius)), longest), -skipped
    while time < samples:
        block, start = lanes.run(start, noise, min(length, -((time - samples) // lanes.count)))
        if time + len(block) > 0:
            yield block[max(-time, 0) : samples - time]
        time += len(block)


def _with_common(own: Noise, shared: Noise, variance: float, n: int) -> Noise:
    """Noise laid out as steps × nodes × lanes, to which each step of a lane adds one value."""
    from netsim_plugins.signals.autoregression.path_kernel import LANES

    def noise(count: int) -> Floats:
        values = own(count).reshape(-1, n, LANES)
        values += math.sqrt(variance) * shared(count // n).reshape(-1, 1, LANES)
        return values.ravel()

    return noise


class Lanes:
    """Runs the recursion on all nodes, and keeps the values at ``nodes``."""

    def __init__(self, matrix: sparse.csr_array, nodes: Indices, dtype: type) -> None:
        from netsim_plugins.signals.autoregression import path_kernel

        self.count, self._advance = path_kernel.LANES, path_kernel.advance
        # Unsigned indices need no test for wrapping, and fixed types need one compilation.
        rows = matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32)
        self._matrix = *rows, matrix.data.astype(dtype)
        self._nodes, self._dtype = np.array(nodes, np.uint32), dtype
        self._chunk = min(max(1, _CACHED_VALUES // (self.count * matrix.shape[0])), 16)

    def run(self, start: Floats, noise: Noise, length: int) -> tuple[Floats, Floats]:
        """The ``count × length`` steps that follow ``start``, and the state at their end."""
        seen: Floats = np.zeros((length, len(self._nodes), self.count), self._dtype)
        state: Floats = np.zeros((len(start), self.count), self._dtype)
        state[:, 0] = start
        for steps in self._chunks(seen):
            drive: Floats = noise(len(steps) * state.size).astype(self._dtype, copy=False)
            self._advance(*self._matrix, state, drive.reshape(-1, *state.shape), self._nodes, steps)
        end = state[:, -1].copy()
        while self._pass_on(state, seen):
            end += state[:, -1]
        return seen.reshape(-1, self.count).T.copy().reshape(-1, len(self._nodes)), end

    def _pass_on(self, state: Floats, seen: Floats) -> bool:
        """Add the free response to each lane's end to the next lane. Does any reach that end?"""
        state[:, 1:], state[:, 0] = state[:, :-1], 0
        for steps in self._chunks(seen):
            if np.abs(state).max() < np.finfo(self._dtype).eps:
                return False
            rest: Floats = np.zeros((len(steps), *state.shape), self._dtype)
            self._advance(*self._matrix, state, rest, self._nodes, steps)
        return True

    def _chunks(self, seen: Floats) -> Iterator[Floats]:
        return (seen[first : first + self._chunk] for first in range(0, len(seen), self._chunk))
