"""Hashes that change when a file, a value or a component's code does."""

import ast
import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, which is read again only if it was touched."""
    status = path.stat()
    return _file_digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _file_digest(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def value_digest(value: object) -> str:
    """The SHA-256 of an object in memory, such as a data frame."""
    import cloudpickle

    return hashlib.sha256(cloudpickle.dumps(value)).hexdigest()


def framework_digest() -> str:
    """Of the parts of netsim itself that a trial's numbers pass through."""
    root = Path(__file__).parent
    patterns = ("values/*.py", "readers/**/*.py", "runner/trial.py", "runner/boundary.py")
    return _combine(file_digest(path) for each in patterns for path in sorted(root.glob(each)))


def source_digest(component: type) -> str:
    """Of a class's module and all that it imports from its own package.

    A class from a notebook or a script has no such module, so its code and what that names count.
    """
    file = getattr(sys.modules.get(component.__module__), "__file__", None)
    if not file or component.__module__ == "__main__" or "<locals>" in component.__qualname__:
        return _combine(_contents(component, component.__module__, set()))
    path = Path(file)
    root = path.parents[component.__module__.count(".") + (path.stem == "__init__")]
    package = component.__module__.partition(".")[0]
    found, unread = {path}, [path]
    while unread:
        source = unread.pop()
        imported = set(_imported_files(source, root, package, file_digest(source))) - found
        found |= imported
        unread += imported
    return _combine(map(file_digest, sorted(found)))


def _combine(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


@cache
def _imported_files(source: Path, root: Path, package: str, version: str) -> list[Path]:
    modules: list[Path] = []
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [root.joinpath(*alias.name.split(".")) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = source.parents[node.level - 1] if node.level else root
            module = start.joinpath(*(node.module or "").split("."))
            modules += [module, *(module / alias.name for alias in node.names)]
    own = [module for module in modules if module.is_relative_to(root / package)]
    files = (file for each in own for file in (each.with_suffix(".py"), each / "__init__.py"))
    return [file for file in files if file.is_file()]


def _contents(value: Any, module: str, seen: set[int]) -> Iterator[str]:
    """What determines how a value behaves, following the code of ``module`` but of no library."""
    if isinstance(value, property):
        value = value.fget
    value = inspect.unwrap(value) if callable(value) and not isinstance(value, type) else value
    if isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names}"
        yield from _contents(value.co_consts, module, seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, set | frozenset):
        yield from sorted(map(repr, value))
    elif isinstance(value, tuple | list | dict):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _contents(each, module, seen)
    elif inspect.isfunction(value) or isinstance(value, type):
        yield value.__qualname__
        if value.__module__ == module and id(value) not in seen:
            seen.add(id(value))
            yield from _contents(_parts(value), module, seen)
    else:
        try:
            yield hashlib.sha256(pickle.dumps(value)).hexdigest()
        except (pickle.PicklingError, TypeError, AttributeError):
            yield type(value).__qualname__


def _parts(definition: Any) -> list[Any]:
    if isinstance(definition, type):
        members = vars(definition).items()
        own = [v for k, v in members if not k.startswith(("__", "_abc")) or "post_init" in k]
        return [*definition.__bases__, *own]
    named = [definition.__globals__.get(name) for name in _names(definition.__code__)]
    enclosed = [cell.cell_contents for cell in definition.__closure__ or ()]
    return [
        definition.__code__,
        definition.__defaults__,
        definition.__kwdefaults__,
        named,
        enclosed,
    ]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
