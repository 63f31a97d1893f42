"""Declaring a component's parameters, and reading the declarations back."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

import attrs

Validator = Callable[[Any, Any, Any], Any]


def parameter(default: Any, doc: str, *validators: Validator) -> Any:
    """Declare a parameter by its default, its description and its attrs validators.

    A default of ``...`` makes it required. The validators never see ``None``, which stands for a
    parameter that was left out.
    """
    return attrs.field(
        default=attrs.NOTHING if default is ... else default,
        validator=attrs.validators.optional(list(validators)),
        metadata={"doc": doc, "validators": validators},
    )


def whole_or_inf(instance: Any, field: Any, value: float) -> None:
    """a whole number or inf"""
    if value != math.inf and not float(value).is_integer():
        raise ValueError(f"'{field.name}' must be a whole number or inf: {value}")


@attrs.frozen
class Parameter:
    """One parameter of a component, under the key that a scenario uses for it."""

    key: str
    type: Any
    field: Any

    @property
    def required(self) -> bool:
        return self.field.default is attrs.NOTHING

    @property
    def default(self) -> Any:
        default = self.field.default
        return default.factory() if hasattr(default, "factory") else default

    @property
    def doc(self) -> str:
        return str(self.field.metadata.get("doc", ""))


def parameters_of(component: Any) -> dict[str, Parameter]:
    """A component class's parameters by key. The field ``lambda_`` has the key ``lambda``."""
    return _parameters_of(component)


@cache
def _parameters_of(component: Any) -> dict[str, Parameter]:
    hints = get_type_hints(component)
    declared = [
        Parameter(field.alias.removesuffix("_"), hints.get(field.name, Any), field)
        for field in attrs.fields(component)
        if field.init
    ]
    return {each.key: each for each in declared}


def values_of(component: Any) -> dict[str, Any]:
    """A component's parameter values by key."""
    declared = parameters_of(type(component)).items()
    return {key: getattr(component, each.field.name) for key, each in declared}
