"""The signal that ``graph_filter`` gives."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim import Floats, Indices, InputError, InputMoments, Probe, Signal, require_memory
from netsim_plugins.signals.filtered.excitation import Excitation
from netsim_plugins.signals.filtered.gain import Gain
from netsim_plugins.signals.filtered.moments import DrawnMoments


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Filtered(Signal):
    """``y = gain · inputs + noise · disturbance``, with no memory from one step to the next."""

    applies_noise = True

    gain: Gain
    inputs: Excitation
    disturbance: Excitation
    noise: float
    moments: bool
    _labels: NDArray[Any]
    _input_labels: NDArray[Any] | None

    @property
    def labels(self) -> NDArray[Any]:
        return self._labels

    @property
    def samples(self) -> float:
        return self.inputs.samples

    @property
    def input_labels(self) -> NDArray[Any] | None:
        return self._input_labels

    @property
    def why_no_series(self) -> str | None:
        if self.moments and math.isfinite(self.samples):
            return 'sampler = "moments" draws only the covariances; set sampler = "path"'
        return super().why_no_series

    def blocks(self, nodes: Indices) -> Iterator[Floats]:
        rows, disturbances = self.gain.rows(nodes), self.disturbance.blocks(nodes)
        for inputs in self.input_blocks():
            block = inputs @ rows.T
            if self.noise:
                block += self.noise * next(disturbances)
            yield block

    def input_blocks(self) -> Iterator[Floats]:
        if why := self.why_no_series:
            raise InputError(f"there is no series: {why}")
        return self.inputs.blocks()

    def covariances(self, probe: Probe, lag: int) -> list[Floats]:
        rows, noise = self.gain.rows(probe.nodes), math.hypot(self.noise, probe.noise)
        if math.isinf(self.samples):
            true = rows @ rows.T + noise**2 * np.eye(len(rows))
            return [true, *np.zeros((lag, *true.shape))]
        if self.moments:
            return self._drawn(rows, noise).covariances(lag)
        if noise or self.gain.inputs > len(rows):
            return super().covariances(probe, lag)
        # With no noise y is a function of z, so only the few inputs need be summed over time.
        lagged = self._input_covariances(lag)[1:] if lag else []
        return [rows @ each @ rows.T for each in (self._input_covariance, *lagged)]

    def input_moments(self, probe: Probe) -> InputMoments:
        rows, noise = self.gain.rows(probe.nodes), math.hypot(self.noise, probe.noise)
        if math.isinf(self.samples):
            return InputMoments((rows**2).sum(axis=1) + noise**2, rows, np.eye(self.gain.inputs))
        if self.moments:
            return self._drawn(rows, noise).input_moments()
        if noise:
            return InputMoments(*self._streamed(probe), self._input_covariance)
        cross = rows @ self._input_covariance
        return InputMoments((cross * rows).sum(axis=1), cross, self._input_covariance)

    def _streamed(self, probe: Probe) -> tuple[Floats, Floats]:
        """The nodes' variances and their covariances with the inputs, with no nodes × nodes."""
        shape = len(probe.nodes), self.gain.inputs
        mean, squares, input_mean, cross = map(np.zeros, (shape[0], shape[0], shape[1], shape))
        for block, inputs in zip(probe.blocks(), self.input_blocks(), strict=True):
            weights = np.full(len(block), 1 / self.samples)
            mean += weights @ block
            input_mean += weights @ inputs
            squares += np.einsum("ij,ij->j", block, block) / self.samples
            cross += block.T @ inputs / self.samples
        return squares - mean**2, cross - np.outer(mean, input_mean)

    @cached_property
    def _input_covariance(self) -> Floats:
        return self._input_covariances(0)[0]

    def _input_covariances(self, lag: int) -> list[Floats]:
        require_memory(16 * (lag + 1) * self.gain.inputs**2, f"{self.gain.inputs:,} inputs")
        return self.inputs.covariances(Probe(self.inputs, self.inputs.labels), lag)

    def _drawn(self, rows: Floats, noise: float) -> DrawnMoments:
        if self.input_labels is None and rows.shape[0] < rows.shape[1]:
            # Rotated Gaussian inputs are alike in law, and the probed nodes feel only a few.
            rows = np.transpose(np.linalg.qr(rows.T, mode="r"))
        return DrawnMoments(rows, noise, int(self.samples), self.inputs.seed)
