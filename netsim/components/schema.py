"""What a parameter accepts, in JSON Schema (draft 7, which editors of TOML read)."""

import math
import re
from collections.abc import Iterable, Mapping
from enum import EnumType
from operator import attrgetter
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from netsim.components.conversion import takes_formula
from netsim.parameters import LISTS, Parameter, options

Schema = dict[str, Any]

_TYPES: dict[Any, Any] = {
    bool: "boolean",
    int: "integer",
    float: ["number", "null"],  # JSON has no inf, so an editor makes it null.
    str: "string",
    Path: "string",
}
_BOUNDS = {"<": "exclusiveMaximum", "<=": "maximum", ">": "exclusiveMinimum", ">=": "minimum"}


def parameter_schema(parameter: Parameter) -> Schema:
    """Of a parameter that is not a component: its type, bounds, default and description."""
    schema = type_schema(parameter.type, takes_formula(parameter.type))
    for each in parameter.field.metadata.get("validators", [parameter.field.validator]):
        if hasattr(each, "compare_op") and _is_json(each.bound):
            schema[_BOUNDS[each.compare_op]] = each.bound
    if not parameter.required and _is_json(parameter.default):
        schema["default"] = parameter.default
    return schema | {"description": parameter.doc.replace("``", "`")}


def _is_json(value: Any) -> bool:
    return math.isfinite(value) if isinstance(value, float) else type(value) in (int, bool, str)


def type_schema(wanted: Any, formula: bool = False) -> Schema:
    """With ``formula``, text may stand for a number."""
    members = [each for each in options(wanted) if each not in (NoneType, object)]
    if len(members) != 1:
        return any_of(type_schema(each, formula) for each in members) if members else {}
    [wanted] = members
    origin, arguments = get_origin(wanted) or wanted, get_args(wanted)
    if origin is Literal:
        return one_of_names(arguments)
    if isinstance(wanted, EnumType):
        return one_of_names(map(attrgetter("value"), wanted))
    if origin in LISTS:
        item = type_schema(arguments[0], formula) if arguments else {}
        if origin is tuple and arguments[1:] not in ((), (...,)):
            items = [type_schema(each, formula) for each in arguments]
            return {"type": "array", "items": items, "minItems": len(items), "maxItems": len(items)}
        return one_or_list(item)
    if origin in (dict, Mapping):
        inner = type_schema(arguments[1]) if arguments else {}
        return {"type": "object", "additionalProperties": inner}
    if wanted not in _TYPES:
        return {}
    types = _TYPES[wanted]
    return {"type": [*([types] if wanted is int else types), "string"] if formula else types}


def one_or_list(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}


def any_of(schemas: Iterable[Schema]) -> Schema:
    distinct = list({repr(each): each for each in schemas}.values())
    return dict(distinct[0]) if len(distinct) == 1 else {"anyOf": distinct}


def one_of_names(names: Iterable[Any]) -> Schema:
    """The list is what an editor offers. The pattern lets any letter case pass, as netsim does."""
    listed = list(names)
    texts = "|".join(in_any_case(each) for each in listed if isinstance(each, str))
    loosely = [{"type": "string", "pattern": f"^({texts})$"}] * bool(texts)
    return any_of([{"enum": listed}, *loosely])


def in_any_case(name: str) -> str:
    return "".join(f"[{x.lower()}{x.upper()}]" if x.isalpha() else literal(x) for x in name)


def literal(text: str) -> str:
    """A pattern for this text. Python would escape more than JavaScript's patterns allow."""
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)
