"""Calling components, and noticing a plugin that changes its inputs or draws global numbers.

The built-ins are held to the same promises by their tests, and are spared the checks.
"""

# ruff: noqa: NPY002
import pickle
import random
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar
from weakref import WeakSet

import attrs
import numpy as np
from scipy import sparse

from netsim.errors import InputError
from netsim.fingerprints.code import is_built_in
from netsim.interfaces import Component
from netsim.logbook import Logbook
from netsim.parameters import parameters_of, with_nested
from netsim.scores.scores import Scores
from netsim.values.graph import Graph
from netsim.values.observation import Observation
from netsim.values.operator import Operator
from netsim.values.signal import Probe, Signal

Result = TypeVar("Result")

GLOBAL_RANDOMNESS = "it uses the global random state; draw from rng, and give networkx seed=rng"
WRITES_TO_INPUT = "it writes to an input, which is read-only; copy the array first"

# Classes that seed the global state before they draw from it, or that only imported a library.
_repeatable: WeakSet[type] = WeakSet()


@attrs.define
class Caller:
    """Calls components. ``at_work`` is the last, and so the one to name if something raises."""

    at_work: Any = None

    def call(self, component: Component, step: Callable[[], Result], *given: Any) -> Result:
        """Take a component's step. ``given`` are the graph and operator that it must not change."""
        self.at_work = component
        if _is_trusted(component):
            return step()
        saved = [
            _Saved(each) for each in given if each is not None and getattr(each, "formed", True)
        ]
        try:
            result = step() if type(component) in _repeatable else _repeatably(component, step)
        except ValueError as error:
            if "read-only" not in str(error):
                raise
            raise InputError(WRITES_TO_INPUT) from error
        finally:  # Other trials share these, so they are put right whatever happens.
            changed = [each.name for each in saved if each.restore()]
        if changed:
            raise InputError(f"it changed the {changed[0]} that it was given; copy it first")
        return result

    def blame(self, error: BaseException, origins: Mapping[tuple[str, str], str]) -> str:
        """An error on one line, after the component at work and its plugin, if it is in one."""
        kind, name = self.at_work.kind, self.at_work.type_name
        who = kind if kind == name else f"{kind} {name}"
        if origin := origins.get((kind, name)):
            who += f" (from {origin})"
        what = "" if isinstance(error, InputError) else f" raised {type(error).__name__}"
        return f"{who}{what}: {' '.join(str(error).splitlines())}"


def _is_trusted(component: Component) -> bool:
    its_class: Any = type(component)
    if not _nests(its_class):
        return is_built_in(its_class)
    return all(is_built_in(type(each)) for _, each in with_nested("", component))


@cache
def _nests(component: type) -> bool:
    return any(each.nests for each in parameters_of(component).values())


def global_random_state() -> Any:
    return pickle.dumps(np.random.get_state(legacy=False)), random.getstate()


def _repeatably(component: Component, step: Callable[[], Result]) -> Result:
    before, result = global_random_state(), step()
    if (after := global_random_state()) != before:
        # Another thread may have drawn, or a library for a start that doesn't matter.
        with Logbook():
            again = step()
            if global_random_state() == after:
                _repeatable.add(type(component))
            elif not _alike(_numbers(result), _numbers(again)):
                raise InputError(GLOBAL_RANDOMNESS)
    return result


def _numbers(result: Any) -> list[Any]:
    """Arrays that differ wherever two results of a step do."""
    if isinstance(result, Graph | Operator):
        return list(sparse.find(result.adjacency if isinstance(result, Graph) else result.sparse))
    if isinstance(result, Signal):
        result = Observation(Probe(result, np.arange(min(len(result.labels), 200))))
    if isinstance(result, Observation):
        whole = not result._probe.signal.why_no_series and result.samples < 1e5
        return [result._probe.nodes, result.series() if whole else result.covariance()]
    if isinstance(result, Scores):
        return [result.values, result.strength, [] if result.p_values is None else result.p_values]
    return list(result.values()) if isinstance(result, Mapping) else [result.selected]


def _alike(first: list[Any], second: list[Any]) -> bool:
    for one, other in zip(first, second, strict=True):
        one, other = np.asarray(one, float), np.asarray(other, float)
        rounding = 1e-12 * np.abs(one[np.isfinite(one)]).max(initial=0)
        if one.shape != other.shape or not np.allclose(one, other, 1e-7, rounding, equal_nan=True):
            return False
    return True


class _Saved:
    """A copy of the arrays of a graph or an operator."""

    def __init__(self, value: Graph | Operator) -> None:
        self.name = type(value).__name__.lower()
        self._matrix = value.adjacency if isinstance(value, Graph) else value.matrix
        self._parts = [each.copy() for each in self._current()]
        self._attributes: Any = getattr(value, "attributes", {})
        self._named = dict(self._attributes)
        self._by_node: list[Any] = [getattr(value, "labels", None), *self._named.values()]
        self._node_copies = [np.copy(each) for each in self._by_node]

    def _current(self) -> tuple[Any, ...]:
        return self._matrix.data, self._matrix.indices, self._matrix.indptr

    def restore(self) -> bool:
        """Undo any change, and tell whether there was one."""
        now = self._attributes
        if changed := now.keys() != self._named.keys() or any(
            now[k] is not x for k, x in self._named.items()
        ):
            now.clear()
            now.update(self._named)
        for array, copy in zip(self._by_node, self._node_copies, strict=True):
            if isinstance(array, np.ndarray) and array.tobytes() != copy.tobytes():
                array[...], changed = copy, True
        pairs = zip(self._current(), self._parts, strict=True)
        if any(np.asarray(part).tobytes() != before.tobytes() for part, before in pairs):
            old = sparse.csr_array(tuple(self._parts), self._matrix.shape)
            changed |= bool((old.copy() != self._matrix).nnz)  # scipy may only have sorted it.
            vars(self._matrix).clear()
            vars(self._matrix).update(vars(old))
        return changed
