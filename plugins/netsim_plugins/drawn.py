"""Components whose parameters are drawn anew in each trial."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import attrs
import numpy as np
from numpy.random import Generator

import netsim
from netsim import Graph, InputError, Observation, Operator, Signal, parameter

_TRIES = 30
_RANGES = ("uniform", "log_uniform")
_LEFT_OUT = object()
T = TypeVar("T")


def draw(given: Any, rng: Generator) -> Any:
    """The same settings, with a value in place of each range and each choice."""
    if isinstance(given, list | tuple):
        return [draw(each, rng) for each in given]
    if not isinstance(given, Mapping):
        return given
    table = dict(given)
    if rng.random() >= table.pop("chance", 1):
        return _LEFT_OUT
    if "one_of" in table:
        options = table.pop("one_of")
        odds = np.array(table.pop("odds", [1] * len(options)), float)
        if table or len(odds) != len(options) or not (odds >= 0).all() or not odds.any():
            raise InputError(f"one_of takes only chance, and odds for each option; got {given}")
        return draw(options[rng.choice(len(options), p=odds / odds.sum())], rng)
    if table.keys() & _RANGES:
        return _between(table, rng)
    drawn = {key: draw(table[key], rng) for key in sorted(table)}
    return {key: value for key, value in drawn.items() if value is not _LEFT_OUT}


def _laid_over(below: Any, above: Any) -> Any:
    if above is _LEFT_OUT:
        return below
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return above
    return below | {key: _laid_over(below.get(key), value) for key, value in above.items()}


def _between(table: dict[str, Any], rng: Generator) -> float:
    match list(table.items()):
        case [("uniform", [int(low), int(high)])] if low <= high:
            return int(rng.integers(low, high + 1))
        case [("uniform", [int() | float() as low, int() | float() as high])] if low <= high:
            return rng.uniform(low, high)
        case [("log_uniform", [int(low), int(high)])] if 0 < low <= high:
            return math.floor(low * ((high + 1) / low) ** rng.random())
        case [("log_uniform", [int() | float() as low, int() | float() as high])] if (
            0 < low <= high
        ):
            return low * (high / low) ** rng.random()
    raise InputError(f"a range is uniform or log_uniform = [low, high], with chance; got {table}")


def _changed(component: Any, values: Mapping[str, Any]) -> Any:
    """The component with these parameters, checked. A table changes a nested component."""
    values = dict(values)
    for key, value in values.items():
        nested = getattr(component, key, None)
        if isinstance(nested, netsim.Component) and isinstance(value, dict):
            values[key] = _changed(nested, value)
    return netsim.component(component.kind, component, **values)


def _base_parameter() -> Any:
    return parameter(..., "The component whose parameters are drawn.")


@attrs.frozen(kw_only=True)
class _Drawn(netsim.Component):
    base: Any
    ranges: dict[str, Any] = parameter(
        attrs.Factory(dict),
        "By parameter: a value, { uniform = [low, high] }, { log_uniform = [low, high] } or "
        "{ one_of = [...], odds = [...] }. Whole bounds give whole numbers. With chance, a draw is "
        "used only that often.",
    )
    defaults: dict[str, Any] = parameter(
        attrs.Factory(dict), "More ranges, which those override: what a scenario's cases share."
    )

    def _attempt(self, rng: Generator, use: Callable[[Any], T]) -> T:
        for _ in range(_TRIES):
            values = _laid_over(draw(self.defaults, rng), draw(self.ranges, rng))
            if not isinstance(values, dict):
                raise InputError("ranges and defaults must be tables of parameters")
            component = _changed(self.base, values)
            try:
                return use(component)
            except InputError as error:
                last = error
        raise InputError(f"{_TRIES} draws in a row were refused; the last: {last}")


@attrs.frozen(kw_only=True)
class DrawnGraph(_Drawn, netsim.GraphModel):
    """Draw a graph model's parameters for each trial."""

    type_name = "drawn"

    base: netsim.GraphModel = _base_parameter()

    def generate(self, rng: Generator) -> Any:
        return self._attempt(rng, lambda model: model.generate(rng))


@attrs.frozen(kw_only=True)
class DrawnPolicy(_Drawn, netsim.CombinationPolicy):
    """Draw a policy's parameters for each trial."""

    type_name = "drawn"

    base: netsim.CombinationPolicy = _base_parameter()

    def combine(self, graph: Graph, rng: Generator) -> Operator:
        return self._attempt(rng, lambda policy: policy.combine(graph, rng))


@attrs.frozen(kw_only=True)
class DrawnSignal(_Drawn, netsim.SignalProcess):
    """Draw a signal's parameters for each trial, and again if it blows up or stands still.

    To find that out, the whole signal is simulated at once and kept in memory.
    """

    type_name = "drawn"

    base: netsim.SignalProcess = _base_parameter()

    def simulate(self, operator: Operator, graph: Graph, rng: Generator) -> Signal:
        def simulated(process: netsim.SignalProcess) -> Signal:
            signal: Any = process.simulate(operator, graph, rng)
            if isinstance(signal, Signal):
                recordings = signal.probe(np.arange(graph.n)).recordings()
            else:
                recordings = [np.concatenate([*signal()]) if callable(signal) else signal]
            lengths = tuple(map(len, recordings))
            return netsim.ArraySignal(
                np.concatenate(recordings), labels=graph.labels, lengths=lengths
            )

        return self._attempt(rng, simulated)


@attrs.frozen(kw_only=True)
class DrawnObserver(_Drawn, netsim.Observer):
    """Draw an observer's parameters for each trial."""

    type_name = "drawn"

    base: netsim.Observer = _base_parameter()

    def observe(self, signal: Signal, graph: Graph, rng: Generator) -> Observation:
        return self._attempt(rng, lambda observer: observer.observe(signal, graph, rng))
