"""Keeping what was computed from a graph or an operator, for the trials that share it."""

from collections.abc import Callable
from copy import deepcopy
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


def _equal(one: Any, other: Any) -> bool:
    """Several times faster than numpy's test, on a few nodes."""
    one, other = np.asarray(one), np.asarray(other)
    return (one.dtype, one.shape, one.tobytes()) == (other.dtype, other.shape, other.tobytes())


def reused(function: Function) -> Function:
    """Keep the last result for each first argument, for as long as that argument lives.

    The result is given again while the other arguments, numbers or arrays, are equal. So the
    function must draw, record and warn of nothing, and its result is shared. A result that
    refers to the first argument would keep both alive for ever.
    """
    last: WeakKeyDictionary[Any, tuple[Any, Any]] = WeakKeyDictionary()

    @wraps(function)
    def wrapper(owner: Any, *arguments: Any) -> Any:
        if not (known := last.get(owner)) or not all(map(_equal, known[0], arguments)):
            known, arguments = None, deepcopy(arguments)
            last.pop(owner, None)  # The old result must not add to the memory of the new one.
            known = last[owner] = arguments, function(owner, *arguments)
        return known[1]

    return cast(Function, wrapper)
