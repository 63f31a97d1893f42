"""Turning one value of a scenario into one parameter, exactly, or saying why not."""

import datetime
import math
from collections.abc import Mapping, Sequence
from enum import Enum
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import numpy as np

from netsim.components.tables import Typed
from netsim.errors import InputError, suggest
from netsim.interfaces import Component
from netsim.parameters import LISTS, Parameter, options, parameters_of, values_of, whole_or_inf

_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Path: "the path of a file",
    dict: "a table",
}
_COMPARISONS = {"<": "below", "<=": "at most", ">": "above", ">=": "at least"}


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
    """Run a parameter's validators, and word their complaint for the scenario's reader."""
    for validator in _validators(parameter) if value is not None else ():
        try:
            validator(None, parameter.field, value)
        except AttributeError:
            pass  # It looks at other parameters, so it runs when the component is made.
        except Exception as error:
            if rule := _rule(validator):
                raise InputError(f"{key} must be {rule}, got {shown(value)}") from None
            complaint = error.args[0] if error.args else f"{shown(value)} is refused"
            raise InputError(f"{key}: {complaint}") from None


def limits(parameter: Parameter) -> list[str]:
    """The bounds that a parameter's validators set, in words."""
    return [_rule(each) for each in _validators(parameter) if hasattr(each, "bound")]


def _validators(parameter: Parameter) -> Sequence[Any]:
    if (outer := parameter.field.validator) is None:
        return ()
    return parameter.field.metadata.get("validators", getattr(outer, "_validators", [outer]))


def _rule(validator: Any) -> str:
    """What ``whole_or_inf``, or one of attrs' ``lt``, ``le``, ``gt`` and ``ge``, asks."""
    if hasattr(validator, "compare_op"):
        return f"{_COMPARISONS[validator.compare_op]} {validator.bound}"
    return "a whole number or inf" if validator is whole_or_inf else ""


def takes_formula(wanted: Any) -> bool:
    """Whether text in this parameter's place, or in its list, can only be a formula."""
    return all(
        all(map(takes_formula, get_args(each) or [Any]))
        if get_origin(each) in LISTS
        else each in (int, float, NoneType, ...)
        for each in options(wanted)
    )


def accepted(wanted: Any) -> str:
    """A type, in a scenario's words."""
    if len(members := options(wanted)) > 1:
        return " or ".join(accepted(each) for each in members if each not in (NoneType, object))
    origin, arguments = get_origin(wanted) or wanted, get_args(wanted)
    if choices := _choices(wanted):
        return " or ".join(map(shown, choices))
    if origin in LISTS:
        size = (
            f" of {len(arguments)}" if origin is tuple and arguments[1:] not in ((), (...,)) else ""
        )
        return f"a list{size}, each {accepted(arguments[0])}" if arguments else "a list"
    if kind := getattr(origin, "kind", None):
        return f"{'an' if kind[0] in 'eo' else 'a'} {kind}"
    return _NAMES.get(origin, "any value" if wanted is Any else getattr(origin, "__name__", ""))


def shown(value: Any) -> str:
    """A value as TOML writes it."""
    if isinstance(value, Component):
        declared = parameters_of(type(value))
        changed = {k: v for k, v in values_of(value).items() if v != declared[k].default}
        return shown({"type": value.type_name, **changed} if changed else value.type_name)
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
    if number and isinstance(value, int) and abs(value) > 1e300:
        raise InputError("the number is too large")
    if len(members := options(wanted)) > 1:
        for member in members:
            try:
                return _convert(value, member, folder)
            except _Mismatch:
                continue
    elif wanted is Any:
        return str(value) if isinstance(value, Typed) else value
    elif wanted is object:  # Something in memory, such as a data frame, in place of a file.
        if not isinstance(value, int | float | str):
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
    elif origin in LISTS:
        return _convert_list(value, origin, arguments or (Any, ...), folder)
    elif origin in (dict, Mapping):
        if isinstance(value, dict):
            inner = arguments[1] if arguments else Any
            return {key: _convert(each, inner, folder) for key, each in value.items()}
    elif not isinstance(origin, type) or isinstance(value, origin):
        return value
    raise _Mismatch


def _convert_list(value: Any, origin: Any, arguments: tuple[Any, ...], folder: Path) -> Any:
    if isinstance(value, np.ndarray) and not {object, Path} & {*options(arguments[0])}:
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
