"""The signal that ``var`` gives."""

import math
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import attrs
import numpy as np
from numpy.random import SFC64, Generator
from numpy.typing import NDArray

from netsim import Floats, Indices, InputError, Operator, Probe, Signal, record
from netsim_plugins.signals.autoregression.decay import Decay
from netsim_plugins.signals.autoregression.moments import draw_covariances, is_long_enough
from netsim_plugins.signals.autoregression.path import Noise, steady_path
from netsim_plugins.signals.autoregression.spectral_density import (
    bands_for,
    require_matrices,
    spectra,
)
from netsim_plugins.signals.autoregression.steady_state import true_covariances


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Autoregression(Signal):
    """``y_t = A y_{t−1} + x_t``, where ``innovations(rng)`` is the source of ``x``.

    ``common`` is the variance of a further innovation, which all the nodes share.
    """

    applies_noise = True

    operator: Operator
    decay: Decay
    innovations: Callable[[Generator], Noise]
    common: float
    moments: bool
    max_lag: int
    seed: int
    _labels: NDArray[Any]
    rows: float
    recordings: int

    @property
    def labels(self) -> NDArray[Any]:
        return self._labels

    @property
    def samples(self) -> float:
        return self.rows * self.recordings

    @property
    def lengths(self) -> tuple[int, ...] | None:
        several = self.recordings > 1 and math.isfinite(self.rows)
        return (int(self.rows),) * self.recordings if several else None

    @property
    def why_no_series(self) -> str | None:
        if self.moments and math.isfinite(self.samples):
            return 'sampler = "moments" draws only the covariances; set sampler = "path"'
        return super().why_no_series

    def why_no_lag(self, lag: int) -> str | None:
        """If there is no covariance at this lag, the cause and the way out."""
        if self.moments and math.isfinite(self.samples) and lag > self.max_lag:
            return (
                f'sampler = "moments" draws covariances up to lag {self.max_lag}; '
                'raise max_lag, or set sampler = "path"'
            )
        return None

    def blocks(self, nodes: Indices) -> Iterator[Floats]:
        if math.isinf(self.samples):
            raise InputError(f"there is no series: {self.why_no_series}")
        rng = Generator(SFC64(self.seed))
        paths = (
            steady_path(*self._system, int(self.rows), nodes, self.innovations, rng)
            for _ in range(self.recordings)
        )
        return chain.from_iterable(paths)

    def covariances(self, probe: Probe, lag: int) -> list[Floats]:
        if math.isinf(self.samples):
            true = true_covariances(*self._system, probe.nodes, lag)
            _add_measurement_noise(true[0], probe)
            return list(true)
        if self.moments:
            if why := self.why_no_lag(lag):
                raise InputError(f"there is no covariance at lag {lag}: {why}")
            drawn = self._draw_moments(probe)
            record("moments_drawn", drawn is not None)
            if drawn is not None:
                return list(drawn[: lag + 1])
        return super().covariances(probe, lag)

    @property
    def _system(self) -> tuple[Operator, Decay, float]:
        return self.operator, self.decay, self.common

    def _draw_moments(self, probe: Probe) -> Floats | None:
        """The sample covariances, unless the path is too short for them to be drawn without it."""
        bands = bands_for(*self._system, self.max_lag)
        if bands is None or not is_long_enough(bands, self.samples, len(probe.nodes)):
            return None
        require_matrices(2 * (len(bands.shares) + self.max_lag + 1), probe.nodes)
        true = spectra(*self._system, probe.nodes, bands)
        _add_measurement_noise(true, probe)
        return draw_covariances(true, bands, self.samples, Generator(SFC64(self.seed)))


def _add_measurement_noise(matrices: NDArray[Any], probe: Probe) -> None:
    """White noise adds its variance to the diagonal of ``R_0``, and of the spectrum everywhere."""
    if probe.noise:
        diagonal = np.arange(len(probe.nodes))
        matrices[..., diagonal, diagonal] += probe.noise**2
