"""Settings as nested tables, as TOML gives them, and changes that are laid over them."""

import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from netsim.errors import InputError
from netsim.interfaces import Component
from netsim.parameters import values_of

Table = dict[str, Any]
FORMER = "(former)"
"""Where a table whose type alone was changed keeps its former self."""


class Typed(str):
    """Text from outside the scenario. As a path, it is relative to the working directory."""


def read_assignment(assignment: str) -> tuple[str, Any]:
    """Read ``key=value`` from a command line. A value that is not TOML is text."""
    key, equals, value = map(str.strip, assignment.partition("="))
    if not (key and equals):
        raise InputError(f"expected key=value, as in graph.n=500, got {assignment!r}")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value
    except RecursionError:
        raise InputError(f"the value of {key} is nested too deeply") from None


def plain(value: Any, text: type[str] | None = None) -> Any:
    """The value as TOML would give it. A component becomes a table whose type is its class."""
    if isinstance(value, Component) and attrs.has(type(value)):
        return {"type": type(value), **values_of(value)}
    if isinstance(value, Mapping) and not hasattr(value, "dims"):  # An xarray dataset is data.
        return {str(key): plain(each, text) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(each, text) for each in value]
    if isinstance(value, np.generic):
        return plain(value.item(), text)
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    return text(value) if text and isinstance(value, str) else value


def leaves(table: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every value under its dotted key, whether the dots were quoted or not."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def with_items(values: list[Any]) -> list[Any]:
    """The values, followed by the items of those that are lists or tables, however deep."""
    for value in (values := list(values)):
        if isinstance(value, dict | list | tuple):
            values += value.values() if isinstance(value, dict) else value
    return values


def nested(table: Table, name: str = "") -> Table:
    """The table with its quoted dotted keys made into tables, as unquoted ones are."""
    result: Table = {}
    for key, value in table.items():
        if name == "learners" and "." in key and isinstance(value, dict) and "estimator" in value:
            raise InputError(f"a learner's name cannot hold a dot, got {key!r}")
        *path, last = [key] if name == "cases" and isinstance(value, dict) else key.split(".")
        inner = result
        for part in path:
            inner[part] = as_table(inner.get(part), part)
            inner = inner[part]
        value = nested(value, last) if isinstance(value, dict) else value
        both = isinstance(value, dict) and isinstance(inner.get(last), dict)
        inner[last] = inner[last] | value if both else value
    return result


def as_table(value: Any, key: str) -> Table:
    """A component's table, or the name that is short for it, as a new table."""
    if value is None:
        return {}
    if isinstance(value, Component):
        return dict(plain(value))
    if isinstance(value, str | type):
        return {"type": value}
    if not isinstance(value, dict):
        raise InputError(f"{key} must be a name or a table, got {value!r}")
    return dict(value)


def merged(base: Any, change: Any) -> Any:
    """``change`` laid over ``base``. A table with ``type`` replaces; one without changes."""
    if (
        not isinstance(change, dict)
        or "type" in change
        or not isinstance(base, dict | str | type | Component)
    ):
        return change
    table = as_table(base, "")
    return table | {key: merged(table.get(key), value) for key, value in change.items()}


def assigned(base: Any, path: Sequence[str], value: Any, key: str = "") -> Any:
    """``base`` with ``value`` at ``path``. Setting ``type`` alone keeps the parameters.

    A number in the path is a place in a list, from 0; the place after the last adds an item.
    """
    if not path:
        return merged(base, value)
    if path[0].isdecimal() and isinstance(base, list | tuple):
        if (at := int(path[0])) > len(base):
            raise InputError(f"{key} has {len(base)} items, counted from 0, and so no item {at}")
        item = assigned([*base, None][at], path[1:], value, f"{key}.{at}")
        return [*base[:at], item, *base[at + 1 :]]
    table, (first, *rest) = as_table(base, key), path
    if list(path) == ["type"]:
        return table | {"type": value, FORMER: table}
    return table | {first: assigned(table.get(first), rest, value, f"{key}.{first}".lstrip("."))}


def overridden(earlier: Table, later: Table) -> Table:
    """Two layers of changes by dotted key as one, without those that the later ones undo."""

    def undoes(key: str, value: Any, old: str) -> bool:
        if not isinstance(value, dict) or "type" in value:
            return f"{old}.".startswith(f"{key}.")
        return any(undoes(f"{key}.{name}", inner, old) for name, inner in value.items())

    kept = {old: x for old, x in earlier.items() if not any(undoes(*y, old) for y in later.items())}
    return kept | {key: merged(kept.get(key), value) for key, value in later.items()}
