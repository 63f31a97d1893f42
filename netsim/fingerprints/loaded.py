"""The code that a class has in memory, with the functions and values that it names."""

import dis
import inspect
import sys
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, MethodType, ModuleType
from typing import Any

import attrs

from netsim.fingerprints.syntax import OURS, Reach, is_library

_JUMPS = {*dis.hasjrel, *dis.hasjabs}
_IMMUTABLE = str | bytes | int | float | complex | None


def file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    is_source = file and file.endswith(".py") and Path(file).is_file()
    return Path(str(file)).absolute() if is_source and module != "__main__" else None


def may_be_edited(module: str) -> bool:
    """Whether it is a user's own module, rather than a library's or netsim's."""
    path = file_of(module)
    return not (path is None or module.partition(".")[0] in OURS or is_library(path))


def reach_of(definition: Any) -> Reach | None:
    """The syntax that a class or function rests on, if it stands in a file under its own name."""
    module, name = definition.__module__, definition.__qualname__.partition(".")[0]
    if (path := file_of(module)) is None or "<locals>" in definition.__qualname__:
        return None
    reach = Reach(path, module, name)
    return reach if reach.defines(path, name) else None


@attrs.define
class Definitions:
    """Walks what determines how a value behaves, through the code of its author's modules."""

    module: str
    with_data: bool
    """Whether lists, arrays and other objects count, which may change as a program runs."""
    _seen: dict[int, Any] = attrs.Factory(dict)

    def contents(self, value: Any) -> Iterator[str]:
        if isinstance(value, _IMMUTABLE):
            yield repr(value)
        elif isinstance(value, tuple):
            yield f"({len(value)}"
            for each in value:
                yield from self.contents(each)
        elif id(value) not in self._seen:
            self._seen[id(value)] = value
            yield from self.contents(self._parts(value))

    def _parts(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            # By instruction, so that neither a docstring nor the breaks of lines count.
            steps = [each for each in dis.get_instructions(value) if each.opname != "NOP"]
            return tuple(
                (x.opname, None if x.opcode in _JUMPS else x.argval) for x in steps
            ), tuple(
                sum(x.offset < each.argval for x in steps)
                for each in steps
                if each.opcode in _JUMPS
            )
        if isinstance(value, frozenset):
            return tuple(sorted(map(repr, value)))
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, property):
            return (value.fget,)
        if isinstance(value, partial):
            return value.func, value.args, tuple(value.keywords.items())
        if isinstance(value, cached_property):
            return (value.func,)
        if isinstance(value, classmethod | staticmethod | MethodType):
            return value.__func__, getattr(value, "__self__", None)
        if isinstance(value, type) or inspect.isfunction(value):
            if not self.is_own(value.__module__):
                return str(value.__module__).partition(".")[0], value.__qualname__, _wrapped(value)
            if self.with_data and value.__module__ != self.module and (reach := reach_of(value)):
                # A file's own data counts as it is written there, not as a program leaves it.
                inner = Definitions(value.__module__, with_data=False)
                return *reach.texts, *inner.contents(value)
            return _class_parts(value) if isinstance(value, type) else self._function_parts(value)
        return type(value), _wrapped(value), self._data(value) if self.with_data else None

    def is_own(self, module: str) -> bool:
        return module == self.module or may_be_edited(str(module))

    def _function_parts(self, function: Any) -> tuple[Any, ...]:
        loaded = list(_loads(function.__code__))
        names = [name for _, name in loaded]
        named = [function.__globals__.get(name) for is_global, name in loaded if is_global]
        for each in named:  # It grows, to reach ``package.module.function``.
            if isinstance(each, ModuleType) and self.is_own(each.__name__):
                members = (vars(each).get(name) for name in names)
                named += [x for x in members if not any(x is other for other in named)]
        enclosed = (cell.cell_contents for cell in function.__closure__ or ())
        keywords = (function.__kwdefaults__ or {}).values()
        return function.__code__, function.__defaults__, *keywords, *named, *enclosed

    def _data(self, value: Any) -> Any:
        if isinstance(value, set):
            return tuple(sorted(map(repr, value)))
        if isinstance(value, list | dict):
            return tuple(value.items() if isinstance(value, dict) else value)
        if _wrapped(value):
            return None
        if self.is_own(type(value).__module__):
            return (value.__getstate__(),)
        from netsim.fingerprints.values import value_digest

        return value_digest(value, self)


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


def _loads(code: CodeType) -> Iterator[tuple[bool, str]]:
    """Each name that the code reads, and whether it does so as a global or as an attribute."""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_ATTR", "LOAD_METHOD"):
            yield step.opname in ("LOAD_GLOBAL", "LOAD_NAME"), step.argval
        elif isinstance(step.argval, CodeType):
            yield from _loads(step.argval)
