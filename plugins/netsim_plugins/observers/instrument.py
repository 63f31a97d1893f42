"""A sensor with the limits and faults of real ones."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, le, lt
from numpy.random import Generator, default_rng

from netsim import Floats, Graph, InputError, Observation, Observer, Signal, parameter
from netsim_plugins.observers import sensing
from netsim_plugins.observers.all_nodes import AllNodes
from netsim_plugins.observers.named_nodes import NamedNodes
from netsim_plugins.observers.noise import noise_parameter
from netsim_plugins.observers.random_subset import RandomSubset

Fault = Literal["season", "trend", "shift", "outliers", "missing"]
_FAULTS = ("relative_noise", "band", "season", "trend", "shift", "outliers", "missing")
_LARGEST = 10**6
_DRAWS: dict[Fault, Callable[..., Any]] = {
    "season": sensing.cycles,
    "trend": sensing.trends,
    "shift": sensing.shifts,
    "outliers": sensing.spikes,
    "missing": sensing.stretches,
}


@attrs.frozen(kw_only=True)
class Instrument(Observer):
    """Measure what another observer probes, as a real sensor would.

    In this order, each recording is smoothed, averaged and sampled; given a season, a trend, a
    level shift and noise; band-passed; and given outliers and gaps.

    ``smooth`` and ``average`` count the signal's samples, and ``period``, ``band`` and ``gap``
    count those that are kept. Sizes are in standard deviations of each sampled series, but for
    ``noise``, which is in the signal's units.
    """

    type_name = "instrument"

    probe: Observer = parameter(AllNodes(), "The observer that chooses the nodes.")
    every: int = parameter(1, "Keep one sample in this many.", ge(1))
    average: bool | int = parameter(
        False, "Average the samples since the last one kept; or a number of latest samples.", ge(0)
    )
    smooth: float = parameter(
        0.0, "Width of the response: calcium's time constant, or fmri's peak.", ge(0), le(10_000)
    )
    response: Literal["calcium", "fmri"] = parameter(
        "calcium", "Smooth with an exponential decay, or with the haemodynamic response."
    )
    heterogeneity: float = parameter(
        0.0, "Nodes differ in smooth, by factors from 1 / (1 + this) to 1 + this.", ge(0), le(10)
    )
    band: tuple[float, float] | None = parameter(
        None, "Lowest and highest frequency to pass, from 0 to 0.5 cycles for each sample."
    )
    noise: float = noise_parameter()
    relative_noise: float = parameter(0.0, "Size of further white noise.", ge(0), le(_LARGEST))
    missing: float = parameter(0.0, "Share of the cells that are missing.", ge(0), lt(1))
    gap: int = parameter(1, "Length of each missing stretch.", ge(1), le(_LARGEST))
    outliers: float = parameter(0.0, "Share of the cells that are outliers.", ge(0), le(1))
    outlier_size: float = parameter(10.0, "Their typical size.", gt(0), le(_LARGEST))
    season: float = parameter(0.0, "Amplitude of a cycle.", ge(0), le(_LARGEST))
    period: float = parameter(24.0, "Its length.", ge(2), le(1e9))
    season_shape: Literal["sine", "weekend"] = parameter(
        "sine", "A sine, or a dip for two sevenths of each period."
    )
    trend: float = parameter(0.0, "Range of a trend over a recording.", ge(0), le(_LARGEST))
    trend_shape: Literal["straight", "curved"] = parameter("straight", "A line, or a random cubic.")
    shift: float = parameter(0.0, "Size of one level shift in a recording.", ge(0), le(_LARGEST))
    shared: tuple[Fault, ...] = parameter(
        ("season",), "The faults that strike all nodes together. The rest are drawn for each node."
    )

    def __attrs_post_init__(self) -> None:
        if self.band is not None and not 0 <= self.band[0] < self.band[1] <= 0.5:
            raise InputError(
                "band must be a lower and a higher frequency from 0 to 0.5, in cycles for each "
                f"sample that is kept, got {list(self.band)}; divide hertz by the sampling rate"
            )

    def observe(self, signal: Signal, graph: Graph, rng: Generator) -> Observation:
        sampled = self.every > 1 or self._window > 1 or self.smooth > 0
        faulty = any(getattr(self, name) for name in _FAULTS)
        if not (sampled or faulty):
            if not self.noise:
                return self.probe.observe(signal, graph, rng)
            # A probe that adds the noise itself needs no series, and holds none in memory.
            if isinstance(self.probe, AllNodes | NamedNodes | RandomSubset):
                noisy = attrs.evolve(self.probe, noise=math.hypot(self.noise, self.probe.noise))
                return noisy.observe(signal, graph, rng)
        if why := signal.why_no_series:
            raise InputError(f"the instrument works on the series itself, and {why}")
        seen = self.probe.observe(signal, graph, rng)
        # Each part has its own stream, so that sweeping one leaves the others as they were.
        streams = {name: default_rng(rng.integers(2**63)) for name in (*_FAULTS, "smooth")}
        if sampled:
            spread = streams["smooth"].uniform(-1, 1, len(seen.labels))
            widths = self.smooth * (1 + self.heterogeneity) ** spread
            seen = seen.transformed(partial(self._sampled, widths))
        if faulty or self.noise:
            seen = seen.transformed(partial(self._spoiled, _deviations(seen), streams))
        return seen

    @property
    def _window(self) -> int:
        return self.every if self.average is True else int(self.average)

    def _sampled(self, widths: Floats, values: Floats) -> Floats:
        if len(values) < 2 * self.every:
            raise InputError(
                f"every = {self.every:,} keeps under two of a recording's {len(values):,} samples; "
                "lower it, or raise signal.samples"
            )
        if self.smooth > len(values):
            raise InputError(
                f"smooth = {self.smooth:g} is wider than a recording of {len(values):,} samples; "
                "lower it, or raise signal.samples"
            )
        if self.smooth:
            response = sensing.fmri if self.response == "fmri" else sensing.calcium
            values = sensing.across_gaps(lambda x: sensing.smoothed(x, response, widths), values)
        if self._window > 1:
            values = sensing.across_gaps(lambda x: sensing.averaged(x, self._window), values)
        return values[self.every - 1 :: self.every]

    def _spoiled(self, deviations: Floats, streams: dict[str, Generator], values: Floats) -> Floats:
        rows, n = values.shape

        def drawn(fault: Fault, *settings: object) -> Floats:
            return _DRAWS[fault](rows, 1 if fault in self.shared else n, *settings, streams[fault])

        if self.season:
            values += self.season * deviations * drawn("season", self.period, self.season_shape)
        if self.trend:
            values += self.trend * deviations * drawn("trend", self.trend_shape)
        if self.shift:
            values += self.shift * deviations * drawn("shift")
        if self.noise or self.relative_noise:
            size = np.hypot(self.noise, self.relative_noise * deviations)
            values += size * streams["relative_noise"].standard_normal(values.shape)
        if band := self.band:
            values = sensing.across_gaps(lambda x: sensing.band_passed(x, *band), values)
        if self.outliers:
            values += self.outlier_size * deviations * drawn("outliers", self.outliers)
        if self.missing:
            values = np.where(drawn("missing", self.missing, self.gap), np.nan, values)
        return values


def _deviations(seen: Observation) -> Floats:
    """Each series' standard deviation over all the recordings, with its gaps left out."""
    values = np.concatenate(seen.recordings())
    present = ~np.isnan(values)
    count = present.sum(axis=0).clip(1)
    centred = np.where(present, values - values.sum(axis=0, where=present) / count, 0)
    return np.sqrt(np.einsum("tk,tk->k", centred, centred) / count)
