"""Compiling a system's plain functions, so that the stepping loop can call them.

The loop reaches a rule through a pointer. So the loop is compiled once for all systems, each rule
is compiled alone, and both are kept on disk.
"""

import hashlib
import inspect
import marshal
import math
import pickle
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError
from numba.extending import overload_method

from netsim.dynamics import coupling, elementary_kernel
from netsim.dynamics.coupling import Coupling
from netsim.dynamics.elementary_kernel import OPTIONS
from netsim.errors import InputError

ROWS = types.float64[:, ::1]
COUPLING = numba.typeof(Coupling.of(np.eye(1)))
RULE = types.void(types.float64, ROWS, COUPLING, ROWS, ROWS, ROWS)

_AS_SERIES = {name: getattr(elementary_kernel, name) for name in ("exp", "tanh", "sin", "cos")}
_MATH = ModuleType("math")
vars(_MATH).update(vars(math) | _AS_SERIES)
_INLINED = OPTIONS | {"forceinline": True}
_OWN_SOURCE = b"".join(
    Path(str(file)).read_bytes()
    for file in (__file__, coupling.__file__, elementary_kernel.__file__)
)


@overload_method(types.NamedTuple, "apply", jit_options=_INLINED, strict=False)
def _apply(self: Any, values: Any, out: Any) -> Any:
    return Coupling.apply if self == COUPLING else None


@overload_method(types.NamedTuple, "onto", jit_options=_INLINED, strict=False)
def _onto(self: Any, k: Any, values: Any) -> Any:
    return Coupling.onto if self == COUPLING else None


@cache
def compiled_rule(rule: Any) -> Any:
    """A drift, update, diffusion or output, as machine code."""
    function, digest = getattr(rule, "py_func", rule), hashlib.sha256(_OWN_SOURCE)
    if not inspect.isfunction(function) or function.__code__.co_argcount != len(RULE.args):
        raise InputError(
            "a system's rule must be a plain function of (t, state, coupling, constants, scratch, "
            f"out), got {getattr(rule, '__name__', rule)}"
        )
    copy = _compilable(function, digest, set())
    # numba notices a change to a function's own file only. This name holds all that goes into it.
    copy.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
    on_disk = Path(function.__code__.co_filename).is_file()
    try:
        return numba.cfunc(RULE, cache=on_disk, **OPTIONS)(copy)
    except NumbaError as error:
        raise InputError(f"numba cannot compile {function.__name__}: {error}") from None


def _compilable(function: Any, digest: Any, callers: set[Any]) -> Any:
    """A copy that calls the series in place of ``math``'s functions, and compiled helpers."""
    if function in callers:
        raise InputError(f"{function.__name__} calls itself, which a system's rule cannot do")
    code = function.__code__
    # Version 2 of the format has no back references, which vary from one process to the next.
    digest.update(marshal.dumps((code, repr(function.__defaults__)), 2))

    def stand_in(value: Any) -> Any:
        value = getattr(value, "py_func", value)
        if inspect.isfunction(value) and not value.__module__.startswith("numpy"):
            return numba.njit(**_INLINED)(_compilable(value, digest, callers | {function}))
        if inspect.ismodule(value):
            return _MATH if value is math else value
        if inspect.isbuiltin(value) and value.__module__ == "math":
            return getattr(_MATH, value.__name__)
        digest.update(pickle.dumps(value))
        return value

    names = {
        name: stand_in(function.__globals__[name])
        for name in code.co_names
        if name in function.__globals__
    }
    cells = tuple(type(each)(stand_in(each.cell_contents)) for each in function.__closure__ or ())
    # Loading from the cache imports a function's module, and a plugin file's cannot be imported.
    names["__name__"] = __name__
    return FunctionType(code, names, None, function.__defaults__, cells)
