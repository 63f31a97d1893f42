"""Declaring a component's parameters, and reading the declarations back."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import attrs

from netsim.interfaces import Component

LISTS = (list, tuple, Sequence)
Validator = Callable[[Any, Any, Any], Any]


def parameter(default: Any, doc: str, *validators: Validator) -> Any:
    """Declare a parameter by its default, its description and its attrs validators.

    A default of ``...`` makes it required. The validators never see ``None``, which stands for a
    parameter that was left out. A parameter whose type is a kind of component, or a tuple of
    them, is given in a scenario by name or by table.

    >>> @attrs.frozen(kw_only=True)
    ... class Twice(netsim.Observer):
    ...     type_name = "twice"
    ...     gain: float = netsim.parameter(2.0, "What to multiply by.", attrs.validators.gt(0))
    ...     probe: netsim.Observer = netsim.parameter(..., "Chooses the nodes.")
    """
    return attrs.field(
        default=attrs.NOTHING if default is ... else default,
        validator=attrs.validators.optional(list(validators)),
        metadata={"doc": doc, "validators": validators},
    )


def whole_or_inf(instance: Any, field: Any, value: float) -> None:
    """A validator for a count that may be infinite, such as a signal's ``samples``.

    >>> samples = netsim.parameter(1000, "Number of time steps.", netsim.whole_or_inf)
    """
    if value != math.inf and not float(value).is_integer():
        raise ValueError(f"'{field.name}' must be a whole number or inf: {value}")


@attrs.frozen
class Parameter:
    """One parameter of a component, under the key that a scenario uses for it."""

    key: str
    type: Any
    field: Any
    nests: type[Component] | None
    """The class that its value, or each of its items, must be of, if that is a component."""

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
        Parameter(field.alias.removesuffix("_"), hint, field, _nested(hint))
        for field in attrs.fields(component)
        if field.init
        for hint in [hints.get(field.name, Any)]
    ]
    return {each.key: each for each in declared}


def options(wanted: Any) -> tuple[Any, ...]:
    """The members of a union, or the type itself."""
    return get_args(wanted) if get_origin(wanted) in (Union, UnionType) else (wanted,)


def _nested(wanted: Any) -> type[Component] | None:
    for each in options(wanted):
        inner = get_args(each)[0] if get_origin(each) in LISTS else each
        if isinstance(inner, type) and issubclass(inner, Component) and hasattr(inner, "kind"):
            return inner
    return None


def with_nested(slot: str, component: Any) -> Iterator[tuple[str, Any]]:
    """A component and all that nest in it, by dotted key, as ``observer.probe``."""
    yield slot, component
    for key, each in parameters_of(type(component)).items():
        if each.nests and isinstance(value := getattr(component, each.field.name), list | tuple):
            for index, item in enumerate(value):
                yield from with_nested(f"{slot}.{key}.{index}", item)
        elif each.nests and isinstance(value, Component):
            yield from with_nested(f"{slot}.{key}", value)


def own_values(component: Any) -> dict[str, Any]:
    """A component's parameter values by key, but for those that are components."""
    declared = parameters_of(type(component))
    return {key: value for key, value in values_of(component).items() if not declared[key].nests}


def values_of(component: Any) -> dict[str, Any]:
    """A component's parameter values by key."""
    declared = parameters_of(type(component)).items()
    return {key: getattr(component, each.field.name) for key, each in declared}
