"""Hashes of the code that determines a trial."""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from types import CodeType, MethodType, ModuleType
from typing import Any

import attrs

from netsim.fingerprints.content import combined, file_digest
from netsim.fingerprints.imports import is_library, module_digest

PLUGIN_FILE = "netsim_plugin_file_"
"""How the name of a plugin file's module starts."""
_IMMUTABLE = str | bytes | int | float | complex | None


@cache
def framework_digest() -> str:
    """Of the parts of netsim itself that a trial's numbers pass through."""
    root = Path(__file__).parent.parent
    patterns = (
        "values/*.py",
        "readers/**/*.py",
        "measured/*.py",
        "runner/trial.py",
        "runner/boundary.py",
    )
    return combined(file_digest(path) for each in patterns for path in sorted(root.glob(each)))


def source_digest(component: type) -> str:
    """Of a class's module and its imports; or, in a notebook, of its code and what it names."""
    module = component.__module__
    if (path := _file_of(module)) is None or "<locals>" in component.__qualname__:
        return combined(_Definitions(module, with_data=True).contents(component))
    if module.startswith(PLUGIN_FILE):  # It is run afresh whenever it changes.
        return module_digest(path, module)
    if not _may_be_edited(module):
        return framework_digest() if module.startswith("netsim.") else _settled_digest(path, module)
    # The file may have changed since it was imported, so the code in memory counts too.
    loaded = _Definitions(module, with_data=False).contents(component)
    return combined([module_digest(path, module), *loaded])


_settled_digest = cache(module_digest)


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    is_source = file and file.endswith(".py") and Path(file).is_file()
    return Path(str(file)).absolute() if is_source and module != "__main__" else None


def _may_be_edited(module: str) -> bool:
    """Whether it is a user's own module, rather than a library's or netsim's."""
    path, is_ours = _file_of(module), module.partition(".")[0] in ("netsim", "netsim_plugins")
    return not (path is None or is_ours or is_library(path))


@attrs.define
class _Definitions:
    """Walks what determines how a value behaves, through the code of one module."""

    module: str
    with_data: bool
    """Whether lists, arrays and other objects count, which may change as a program runs."""
    _seen: dict[int, Any] = attrs.Factory(dict)

    def contents(self, value: Any) -> Iterator[str]:
        if isinstance(value, _IMMUTABLE):
            yield repr(value)
        elif isinstance(value, tuple):
            for each in value:
                yield from self.contents(each)
        elif id(value) not in self._seen:
            self._seen[id(value)] = value
            yield from self.contents(self._parts(value))

    def _parts(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, value.co_consts
        if isinstance(value, ModuleType):
            return self._elsewhere(value.__name__)
        if isinstance(value, property):
            return (value.fget,)
        if isinstance(value, partial):
            return value.func, value.args, tuple(value.keywords.items())
        if isinstance(value, cached_property):
            return (value.func,)
        if isinstance(value, classmethod | staticmethod | MethodType):
            return value.__func__, getattr(value, "__self__", None)
        if isinstance(value, type) or inspect.isfunction(value):
            if value.__module__ != self.module:
                return value.__qualname__, self._elsewhere(value.__module__), _wrapped(value)
            return _class_parts(value) if isinstance(value, type) else _function_parts(value)
        return type(value), _wrapped(value), self._data(value) if self.with_data else None

    def _elsewhere(self, module: str) -> str:
        path = _file_of(module)
        return module_digest(path, module) if path and _may_be_edited(module) else module

    def _data(self, value: Any) -> Any:
        if isinstance(value, set | frozenset):
            return tuple(sorted(map(repr, value)))
        if isinstance(value, list | dict):
            return tuple(value.items() if isinstance(value, dict) else value)
        if _wrapped(value):
            return None
        if type(value).__module__ == self.module:
            return (value.__getstate__(),)
        try:
            return hashlib.sha256(pickle.dumps(value)).digest()
        except (pickle.PicklingError, TypeError, AttributeError):
            return None


def _wrapped(value: Any) -> Any:
    """The function inside a decorator such as ``cache`` or ``njit``."""
    return inspect.getattr_static(value, "__wrapped__", None) if callable(value) else None


def _class_parts(definition: type) -> tuple[Any, ...]:
    members = [
        value
        for name, value in vars(definition).items()
        if inspect.isfunction(value) or not name.startswith(("__", "_abc"))
        if not getattr(getattr(value, "__code__", None), "co_filename", "").startswith("<attrs")
    ]
    defaults = [
        getattr(f.default, "factory", f.default) for f in getattr(definition, "__attrs_attrs__", ())
    ]
    # attrs keeps the cached properties of a slotted class behind its ``__getattr__``.
    cached = getattr(vars(definition).get("__getattr__"), "__defaults__", None) or ()
    hidden = [tuple(each.values()) for each in cached if isinstance(each, dict)]
    return *definition.__bases__, *members, *defaults, *hidden


def _function_parts(function: Any) -> tuple[Any, ...]:
    named = (function.__globals__.get(name) for name in _names(function.__code__))
    enclosed = (cell.cell_contents for cell in function.__closure__ or ())
    keywords = (function.__kwdefaults__ or {}).values()
    return function.__code__, function.__defaults__, *keywords, *named, *enclosed


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
