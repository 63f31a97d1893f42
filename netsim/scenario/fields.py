"""Turning one value of a scenario into one parameter, exactly, or saying why not."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import numpy as np

from netsim.errors import InputError, suggest
from netsim.parameters import Parameter
from netsim.scenario.document import Typed

_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Path: "the path of a file",
    dict: "a table",
}
_COMPARISONS = {"<": "below", "<=": "at most", ">": "above", ">=": "at least"}
_LISTS = (list, tuple, Sequence)


class _Mismatch(Exception):
    pass


def converted(key: str, value: Any, wanted: Any, folder: Path) -> Any:
    """``value`` as the type ``wanted``: ``1e5`` is a whole number, ``2.5`` and ``true`` are not."""
    try:
        return _convert(value, wanted, folder)
    except _Mismatch:
        message = f"{key} must be {accepted(wanted)}, got {shown(value)}"
        choices = [str(each) for option in options(wanted) for each in _choices(option)]
        if choices and (hint := suggest(str(value), choices)).endswith("?"):
            message += f"; {hint}"
        raise InputError(message) from None
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def rounded_if_whole(number: float) -> float:
    """An ``int`` if the number is whole but for rounding error, as 0.29 × 100 is."""
    whole = math.isfinite(number) and math.isclose(number, round(number), rel_tol=1e-14)
    return round(number) if whole else number


def validate(key: str, value: Any, parameter: Parameter) -> None:
    """Run a parameter's validators, and reword their complaint for the scenario's reader."""
    if parameter.field.validator is None:
        return
    try:
        parameter.field.validator(None, parameter.field, value)
    except AttributeError:
        return  # It looks at other parameters, so it runs when the component is made.
    except Exception as error:
        complaint = str(error.args[0]) if error.args else f"{shown(value)} is refused"
        if rule := re.fullmatch(rf"'{parameter.field.name}' must be (.*): .*", complaint):
            raise InputError(f"{key} must be {_in_words(rule[1])}, got {shown(value)}") from None
        raise InputError(f"{key}: {complaint}") from None


def limits(parameter: Parameter) -> list[str]:
    """What a parameter's validators ask, in words."""
    outer = parameter.field.validator
    validators = parameter.field.metadata.get("validators") or getattr(
        outer, "_validators", [outer]
    )
    rules = [re.fullmatch("<Validator for x (.*)>", repr(each)) for each in validators]
    return [_in_words(rule[1]) for rule in rules if rule]


def _in_words(rule: str) -> str:
    sign, _, bound = rule.partition(" ")
    return f"{_COMPARISONS[sign]} {bound}" if sign in _COMPARISONS else rule


def options(wanted: Any) -> tuple[Any, ...]:
    """The members of a union, or the type itself."""
    return get_args(wanted) if get_origin(wanted) in (Union, UnionType) else (wanted,)


def takes_formula(wanted: Any) -> bool:
    """Whether text in this parameter's place can only be a formula."""
    return {*options(wanted)} - {NoneType} <= {int, float}


def accepted(wanted: Any) -> str:
    """A type, in a scenario's words."""
    if len(members := options(wanted)) > 1:
        return " or ".join(accepted(each) for each in members if each not in (NoneType, object))
    origin, arguments = get_origin(wanted) or wanted, get_args(wanted)
    if choices := _choices(wanted):
        return " or ".join(map(shown, choices))
    if origin in _LISTS:
        size = (
            f" of {len(arguments)}" if origin is tuple and arguments[1:] not in ((), (...,)) else ""
        )
        return f"a list{size}, each {accepted(arguments[0])}" if arguments else "a list"
    return _NAMES.get(origin, "any value" if wanted is Any else getattr(origin, "__name__", ""))


def shown(value: Any) -> str:
    """A value as TOML writes it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, str | Path):
        return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {shown(each)}" for key, each in value.items()) + "}"
    return shown(value.value) if isinstance(value, Enum) else str(value)


def _choices(wanted: Any) -> list[Any]:
    if isinstance(wanted, type) and issubclass(wanted, Enum):
        return [each.value for each in wanted]
    return list(get_args(wanted)) if get_origin(wanted) is Literal else []


def _convert(value: Any, wanted: Any, folder: Path) -> Any:
    origin, arguments = get_origin(wanted) or wanted, get_args(wanted)
    number = isinstance(value, int | float) and not isinstance(value, bool)
    if len(members := options(wanted)) > 1:
        for member in members:
            try:
                return _convert(value, member, folder)
            except _Mismatch:
                continue
    elif wanted is Any:
        return str(value) if isinstance(value, Typed) else value
    elif wanted is object:  # Something in memory, such as a data frame, in place of a file.
        if not isinstance(value, int | float | str | dict | list):
            return value
    elif choices := _choices(wanted):
        for alike in (str, str.lower):
            for choice in choices:
                if alike(shown(choice)) == alike(shown(value)):
                    return choice if origin is Literal else wanted(choice)
    elif wanted is int:
        if number and isinstance(whole := rounded_if_whole(value), int):
            return whole
    elif wanted is float:
        if number and not math.isnan(value):
            return float(rounded_if_whole(value))
    elif wanted is str:
        if isinstance(value, str | datetime.date):
            return str(value)
    elif wanted is Path:
        if isinstance(value, str | Path):
            return _existing_file(value, Path.cwd() if isinstance(value, Typed) else folder)
    elif origin in _LISTS:
        return _convert_list(value, origin, arguments or (Any, ...), folder)
    elif origin in (dict, Mapping):
        if isinstance(value, dict):
            inner = arguments[1] if arguments else Any
            return {key: _convert(each, inner, folder) for key, each in value.items()}
    elif not isinstance(origin, type) or isinstance(value, origin):
        return value
    raise _Mismatch


def _convert_list(value: Any, origin: Any, arguments: tuple[Any, ...], folder: Path) -> Any:
    if isinstance(value, np.ndarray) and object not in options(arguments[0]):
        value = value.tolist()
    items = value if isinstance(value, list | tuple) else [value]
    if origin is not tuple or arguments[-1] is ...:
        arguments = arguments[:1] * len(items)
    if len(arguments) != len(items):
        raise _Mismatch
    items = [_convert(each, wanted, folder) for each, wanted in zip(items, arguments, strict=True)]
    return items if origin is list else tuple(items)


def _existing_file(value: str | Path, folder: Path) -> Path:
    path = folder / Path(value).expanduser()
    if not path.is_file():
        raise InputError(f"{path} is a folder" if path.is_dir() else f"there is no file {path}")
    return path
