"""The hash of a value in memory, such as a data frame."""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import attrs
import numpy as np

from netsim.fingerprints.loaded import Definitions


def value_digest(value: Any, code: Definitions | None = None) -> str:
    """The SHA-256 of what an object in memory holds. An equal copy has the same.

    A function or a class in it counts by its code, which ``code`` walks.
    """
    digest = hashlib.sha256()
    for part in _contents(value, code or Definitions("__main__", with_data=True)):
        digest.update(part.encode() if isinstance(part, str) else part)
    return digest.hexdigest()


def _contents(value: Any, code: Definitions) -> Iterator[Any]:
    def is_a(library: str, *names: str) -> bool:
        loaded = sys.modules.get(library)
        return bool(loaded) and isinstance(value, tuple(getattr(loaded, x) for x in names))

    parts: Any
    if isinstance(value, np.ndarray) and value.dtype.kind != "O":
        yield f"{value.dtype}{value.shape}"
        yield np.ascontiguousarray(np.ma.filled(value)).ravel().view(np.uint8).data
        return
    if isinstance(value, str | int | float | None):
        yield f"{value!r},"
        return
    if is_a("pandas", "DataFrame", "Series"):
        axes = [part for axis in value.axes for part in (list(axis.names), axis.to_numpy())]
        parts = [*axes, getattr(value, "name", None) if value.ndim == 1 else None, value.to_numpy()]
    elif is_a("xarray", "Dataset", "DataArray"):
        parts = [value.to_dict(data="array")]
    elif is_a("networkx", "Graph"):
        parts = [value.is_directed(), list(value.nodes(data=True)), list(value.edges(data=True))]
    elif is_a("scipy.sparse", "sparray", "spmatrix"):
        parts = [value.shape, *sys.modules["scipy.sparse"].find(value)]
    elif isinstance(value, np.ndarray):
        parts = [value.shape, *(x if isinstance(x, float) else str(x) for x in value.flat)]
    elif inspect.isroutine(value) or isinstance(
        value, type | partial
    ):  # A pickle has only its name.
        parts = list(code.contents(value))
    elif attrs.has(type(value)):
        parts = [type(value).__name__, *attrs.astuple(value, recurse=False)]
    elif isinstance(value, list | tuple | dict):
        parts = value.items() if isinstance(value, dict) else value
    else:
        with suppress(pickle.PicklingError, TypeError, AttributeError):
            yield pickle.dumps(value)
        parts = list(code.contents(value)) if code.is_own(type(value).__module__) else []
    yield "["
    for each in parts:
        yield from _contents(each, code)
    yield "]"
