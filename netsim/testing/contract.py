"""What every component promises, whatever its kind."""

# ruff: noqa: NPY002
import random
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import attrs
import cloudpickle
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from netsim.components.discovery import check_class
from netsim.errors import InputError, NetsimWarning
from netsim.interfaces import Component
from netsim.testing.kinds import CALLS, Breach, require
from netsim.testing.specimen import Specimen
from netsim.trial.boundary import checked_graph
from netsim.trial.conduct import GLOBAL_RANDOMNESS, WRITES_TO_INPUT, global_random_state

_SEEDS = (1, 2, 3)


def check_component(
    component: Component | type[Component], *, graph: Any = None, series: ArrayLike | None = None
) -> None:
    """Raise ``AssertionError``, naming the breach, unless a component keeps its contract.

    It must be a frozen, documented attrs class that can be pickled; return a well-formed result,
    which is the same for the same seed; draw no global random numbers; and change neither its
    inputs nor itself.

    A class is tried with its defaults. The inputs come from a connected graph of 30 nodes,
    labelled from 0; a component that needs others may be given its own ``graph``, or its own
    ``series`` of ``time × nodes``.

    >>> from netsim.testing import check_component
    >>> check_component(netsim.component("policy", "metropolis"))
    """
    __tracebackhide__ = True
    cls = component if isinstance(component, type) else type(component)
    given = None if graph is None else checked_graph(graph)

    def result(of: Component, seed: int) -> Any:
        return _result(of, Specimen.made(of, seed, given, series), seed)

    try:
        instance = _declared(cls, component)
        # This first call is not watched, since a library may draw global numbers as it is imported.
        of_copy = result(_pickled(instance), _SEEDS[0])
        with _no_global_randomness():
            results = [[result(instance, seed) for seed in _SEEDS] for _ in range(2)]
        require(
            results[0] == results[1],
            "it gave different results for the same seed; draw only from rng, and keep no state",
        )
        require(of_copy == results[0][0], "a pickled copy of it gave another result")
    except (Breach, InputError) as error:
        raise AssertionError(f"{cls.__name__}: {error}") from error.__cause__


def _declared(cls: type[Component], component: Any) -> Component:
    try:
        check_class(cls)
        instance = cls() if component is cls else component
    except TypeError as error:
        raise Breach(f"it cannot be made: {error}") from None
    require(bool((cls.__doc__ or "").strip()), "it has no docstring, which netsim describe shows")
    try:
        instance.type_name = cls.type_name
    except attrs.exceptions.FrozenInstanceError:
        return instance
    except AttributeError:
        pass
    raise Breach("it is not frozen; use @attrs.frozen(kw_only=True)")


def _pickled(component: Component) -> Component:
    try:
        return cloudpickle.loads(cloudpickle.dumps(component))
    except Exception as error:
        raise Breach(f"it cannot be pickled, so no worker could run it: {error}") from None


def _result(component: Component, specimen: Specimen, seed: int) -> Any:
    """Call the component, and give a snapshot of what it returns."""
    inputs, itself = _snapshot(specimen.contents()), _snapshot(component)
    with warnings.catch_warnings(action="ignore", category=NetsimWarning):
        try:
            result = CALLS[component.kind](component, specimen, np.random.default_rng(seed))
        except ValueError as error:
            if "read-only" not in str(error):
                raise
            raise Breach(WRITES_TO_INPUT) from error
    for name, after in _snapshot(specimen.contents()).items():
        require(after == inputs[name], f"it changed the {name} that it was given; copy it first")
    require(_snapshot(component) == itself, "it changed its own parameters")
    return _snapshot(result)


@contextmanager
def _no_global_randomness() -> Iterator[None]:
    saved = np.random.get_state(), random.getstate()
    # A fresh state shows up even a component that seeds the global one, and so ends as it began.
    np.random.seed()
    random.seed()
    before = global_random_state()
    try:
        yield
        require(before == global_random_state(), GLOBAL_RANDOMNESS)
    finally:
        np.random.set_state(saved[0])
        random.setstate(saved[1])


def _snapshot(value: Any) -> Any:
    """A copy that ``==`` compares exactly, and in which NaN equals itself."""
    if sparse.issparse(value):
        value = value.toarray() if value.shape[0] < 1000 else sparse.find(value)
    if isinstance(value, np.ndarray):
        return value.shape, repr(value.tolist()) if value.dtype == object else value.tobytes()
    if attrs.has(type(value)):
        value = attrs.asdict(value, recurse=False)
    if isinstance(value, Mapping):
        return {key: _snapshot(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_snapshot(each) for each in value]
    return repr(value)
