"""Sensors that don't report the signal itself."""

import attrs
import numpy as np
from attrs.validators import ge, gt, le, lt
from numpy.random import Generator

from netsim import Floats, Graph, Observation, Observer, Signal, parameter
from netsim_plugins.observers.all_nodes import AllNodes


@attrs.frozen(kw_only=True)
class Distortion(Observer):
    """Bend what another observer sees, as prices, counts, alarms and loads are bent.

    Each series is first standardised over all the recordings. The steps then follow in the order
    of the parameters. Those from ``skew`` on touch only ``share`` of the series.
    """

    type_name = "distortion"

    probe: Observer = parameter(AllNodes(), "The observer whose series are distorted.")
    common: float = parameter(0.0, "Typical size of hidden series that are added to all.", ge(0))
    factors: int = parameter(1, "Number of those. The first adds with one sign.", ge(1), le(100))
    delay: int = parameter(0, "They reach each series up to so many rows late.", ge(0), le(1000))
    bursts: float = parameter(
        0.0, "Standard deviation of the logarithm of their shocks' size.", ge(0), le(3)
    )
    volatility: float = parameter(
        0.0, "Standard deviation of the logarithm of a slow factor on them all.", ge(0), le(3)
    )
    memory: float = parameter(
        0.9, "Lag-1 autocorrelation of the hidden series and the factor.", ge(0), lt(1)
    )
    levels: float = parameter(0.0, "Typical size of a level that each recording adds.", ge(0))
    alike: float = parameter(0.0, "Correlation of that level between series.", ge(0), le(1))
    share: float = parameter(1.0, "Share of the series that the rest applies to.", ge(0), le(1))
    skew: float = parameter(0.0, "Report exp(skew · y), which has spikes.", ge(0), le(5))
    counts: float | None = parameter(None, "Report Poisson counts with this mean.", gt(0), le(1e6))
    floor: float | None = parameter(None, "Raise lower values to this quantile.", gt(0), lt(1))
    binary: bool = parameter(
        False, "Report only whether a value is above the floor, or the median."
    )
    cumulative: bool = parameter(False, "Report running totals, which wander.")

    def observe(self, signal: Signal, graph: Graph, rng: Generator) -> Observation:
        seen = self.probe.observe(signal, graph, rng)
        recordings = seen.recordings()
        values = np.concatenate(recordings)
        values = (values - np.nanmean(values, axis=0)) / (np.nanstd(values, axis=0) + 1e-300)
        rows, n = values.shape
        for factor in range(self.factors if self.common else 0):
            loadings = rng.normal(0, 0.5, n) if factor else rng.uniform(0.3, 1.7, n)
            hidden = self._slow(rows + self.delay, rng, self.bursts)[:, 0]
            times = np.arange(rows)[:, None] + rng.integers(self.delay + 1, size=n)
            values += self.common * loadings * hidden[times]
        if self.volatility:
            values *= np.exp(self.volatility * self._slow(rows, rng))
        lengths = [len(each) for each in recordings]
        if self.levels:
            own, shared = rng.normal(size=(len(lengths), n)), rng.normal(size=(len(lengths), 1))
            levels = np.sqrt(1 - self.alike) * own + np.sqrt(self.alike) * shared
            values += self.levels * levels.repeat(lengths, axis=0)
        touched = rng.random(values.shape[1]) < self.share
        values[:, touched] = self._bent(values[:, touched], rng)
        parts = iter(np.split(values, np.cumsum(lengths)))
        return seen.transformed(lambda _: next(parts))

    def _slow(self, rows: int, rng: Generator, bursts: float = 0.0) -> Floats:
        from scipy.signal import lfilter

        kicks = rng.standard_normal((rows, 1))
        kicks *= np.exp(bursts * rng.standard_normal((rows, 1)) - bursts**2)
        kicks[1:] *= np.sqrt(1 - self.memory**2)
        return lfilter([1], [1, -self.memory], kicks, axis=0)

    def _bent(self, values: Floats, rng: Generator) -> Floats:
        missing = np.isnan(values)
        values = np.where(missing, 0, values)
        if self.skew or self.counts:
            values = np.exp((self.skew or 1) * values.clip(-6, 6))
        if self.counts:
            values = rng.poisson(self.counts * values / values.mean(axis=0)).astype(float)
        if self.floor or self.binary:
            floor = np.quantile(values, self.floor or 0.5, axis=0)
            values = 1.0 * (values > floor) if self.binary else np.maximum(values, floor)
        if self.cumulative:
            values = (values - values.mean(axis=0)).cumsum(axis=0)
        return np.where(missing, np.nan, values)
