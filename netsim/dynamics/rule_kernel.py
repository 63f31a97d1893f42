"""Compiling a system's plain functions, so that the stepping loop can call them.

The loop reaches a rule through a pointer. So the loop is compiled once for all systems, each rule
is compiled alone, and both are kept on disk. What is compiled is a copy of the rule, in which the
helpers that it calls are compiled too, and ``math``'s slowest functions are replaced by series.
"""

import hashlib
import inspect
import math
import pickle
from collections.abc import Callable, Iterator
from numbers import Number
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError
from numba.extending import overload_method

from netsim.compiling import compiled_pointer
from netsim.dynamics import coupling, elementary_kernel
from netsim.dynamics.coupling import Coupling
from netsim.dynamics.elementary_kernel import INLINED, OPTIONS
from netsim.errors import InputError

ROWS = types.float64[:, ::1]
COUPLING = numba.typeof(Coupling.of(np.eye(1)))
RULE = types.void(types.float64, ROWS, COUPLING, ROWS, ROWS, ROWS)

_AS_SERIES = {
    getattr(math, name): getattr(elementary_kernel, name) for name in ("exp", "tanh", "sin", "cos")
}
_AS_METHOD: dict[str, Any] = {"jit_options": INLINED, "strict": False}
_OWN_FILES = __file__, coupling.__file__, elementary_kernel.__file__
_OWN_SOURCE = hashlib.sha256(b"".join(Path(str(file)).read_bytes() for file in _OWN_FILES)).digest()
_compiled: dict[str, Any] = {}


@overload_method(types.NamedTuple, "apply", **_AS_METHOD)
def _apply(self: Any, values: Any, out: Any) -> Any:
    return Coupling.apply if self == COUPLING else None


@overload_method(types.NamedTuple, "onto", **_AS_METHOD)
def _onto(self: Any, k: Any, values: Any) -> Any:
    return Coupling.onto if self == COUPLING else None


def compiled_rule(rule: Any) -> Any:
    """A drift, update, diffusion or output, as machine code."""
    function = getattr(rule, "py_func", rule)
    if not inspect.isfunction(function) or function.__code__.co_argcount != len(RULE.args):
        raise InputError(
            "a system's rule must be a plain function of (t, state, coupling, constants, scratch, "
            f"out), got {getattr(rule, '__name__', rule)}"
        )
    parts = [_OWN_SOURCE]
    build = _copier(function, parts, set())
    # numba notices a change to a function's own file only. This name holds all that goes into it.
    name = f"rule_{hashlib.sha256(b''.join(parts)).hexdigest()[:24]}"
    if name not in _compiled:
        # A function that was pickled for a worker keeps its file's name only among its globals.
        copy, file = build(), str(function.__globals__.get("__file__"))
        if Path(file).is_file():
            copy.__code__ = copy.__code__.replace(co_filename=file)
        copy.__qualname__ = name
        try:
            _compiled[name] = compiled_pointer(copy, RULE, **OPTIONS)
        except NumbaError as error:
            raise InputError(f"numba cannot compile {function.__name__}: {error}") from None
    return _compiled[name]


def _copier(function: Any, parts: list[bytes], callers: set[Any]) -> Callable[[], Any]:
    """What makes a copy of a function that names stand-ins. All that it names is added to parts."""
    code = function.__code__
    names = [name for each in _with_inner(code) for name in each.co_names]
    for each in _with_inner(code):
        constants = [value for value in each.co_consts if not inspect.iscode(value)]
        parts += each.co_code, repr((each.co_names, constants, function.__defaults__)).encode()

    def among(space: dict[str, Any], within: set[Any]) -> Callable[[], dict[str, Any]]:
        found = {name: stand_in(space[name], within) for name in names if name in space}
        return lambda: {name: build() for name, build in found.items()}

    def stand_in(value: Any, within: set[Any]) -> Callable[[], Any]:
        """A helper is compiled, and a function of ``math`` gives way to its series."""
        if inspect.isbuiltin(value):
            parts.append(value.__name__.encode())
            return lambda: _AS_SERIES.get(value, value)
        plain = getattr(value, "py_func", value)
        if inspect.isfunction(plain) and _is_users(plain.__module__) and plain not in within:
            build = _copier(plain, parts, within)
            return lambda: numba.njit(**INLINED)(build())
        if inspect.ismodule(value) and _is_users(value.__name__) and value not in within:
            members = among(vars(value), within | {value})
            return lambda: _module(value.__name__, members())
        is_constant = isinstance(value, Number | str | tuple | np.generic | np.ndarray)
        parts.append(pickle.dumps(value if is_constant else getattr(value, "__name__", "")))
        return lambda: value

    named = among(function.__globals__, callers | {function})
    cells = [
        stand_in(each.cell_contents, callers | {function}) for each in function.__closure__ or ()
    ]
    # Loading from the cache imports a function's module, and a plugin file's cannot be imported.
    return lambda: FunctionType(
        code,
        named() | {"__name__": __name__},
        argdefs=function.__defaults__,
        closure=tuple(CellType(build()) for build in cells),
    )


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _with_inner(inner)


def _is_users(module: str | None) -> bool:
    """Whether numba has no version of its own of what this module holds."""
    return (module or "").partition(".")[0] not in ("numpy", "numba", "random")


def _module(name: str, members: dict[str, Any]) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(members)
    return module
