"""Making the components of one point from its tables."""

from pathlib import Path
from typing import Any

import attrs

from netsim.errors import InputError, suggest
from netsim.interfaces import Component
from netsim.parameters import Parameter, parameters_of
from netsim.registry.catalogue import Catalogue, Entry
from netsim.registry.discovery import Plugin, check_class
from netsim.scenario import formulas
from netsim.scenario.document import FORMER, Table, as_table
from netsim.scenario.fields import converted, shown, takes_formula, validate


@attrs.define
class Findings:
    """What the points of one scenario share, and what is found while they are made."""

    catalogue: Catalogue
    folder: Path
    errors: list[str]
    entries: dict[type[Component], Entry] = attrs.Factory(dict)
    formulas: set[str] = attrs.Factory(set)
    names_used: set[str] = attrs.Factory(set)
    _found: dict[tuple[str, Any], Entry] = attrs.Factory(dict)
    _made: dict[Any, Component] = attrs.Factory(dict)

    def find(self, kind: str, name: Any) -> type[Component]:
        """The class that a table's ``type`` names, or is."""
        if not isinstance(name, str | type):
            raise InputError(f"a type must be a name, got {shown(name)}")
        if (kind, name) not in self._found:
            is_name = isinstance(name, str)
            entry = self.catalogue.find(kind, str(name)) if is_name else self._given(kind, name)
            self._found[kind, name] = entry
            self.entries.setdefault(entry.component, entry)
        return self._found[kind, name].component

    def _given(self, kind: str, component: Any) -> Entry:
        try:
            check_class(component)
        except TypeError as error:
            raise InputError(str(error)) from None
        if component.kind != kind:
            raise InputError(f"{component.__name__} is of the kind {component.kind}, not {kind}")
        known = (each for each in self.catalogue.entries() if each.component is component)
        return next(known, Entry(component.type_name, component, Plugin(component.__module__, "")))

    def make(self, component: type[Component], arguments: Table) -> Component:
        """One instance for all the points that agree, so that it is described only once."""
        key = component, _name(arguments)
        if key not in self._made:
            self._made[key] = _steady(component(**arguments))
        return self._made[key]


def _steady(component: Any) -> Any:
    """A component is made again from its values, to sweep or replay it, and must not change."""
    converted = [field for field in attrs.fields(type(component)) if field.converter and field.init]
    again = attrs.evolve(component) if converted else component
    for field in converted:
        if repr(getattr(again, field.name)) != repr(getattr(component, field.name)):
            raise InputError(f"the converter of {field.name} must leave its own result unchanged")
    return component


def _name(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return tuple(map(_name, value))
    if isinstance(value, dict):
        return tuple((key, _name(each)) for key, each in value.items())
    return repr(value) if isinstance(value, str | int | float | Path | None) else id(value)


class Slots:
    """The components of one point. All are declared before any is made: formulas cross them."""

    def __init__(self, findings: Findings, free: Table) -> None:
        self._findings, self._free = findings, free
        self._declared: dict[str, tuple[type[Component], Table]] = {}
        self._evaluating: list[str] = []

    def declare(self, slot: str, kind: str, given: Any, default: Any = None) -> Any:
        """Find the class for the table at the key ``slot``; ``None`` after an error."""
        try:
            table = as_table(given, slot)
            name = table.pop("type", default)
            if name is None:
                raise InputError(f"{slot} needs a type; `netsim list {kind}` shows them")
            try:
                component = self._findings.find(kind, name)
            except InputError as error:
                raise InputError(f"{slot}: {error}") from None
        except InputError as error:
            self._findings.errors.append(str(error))
            return None
        declared, stale = parameters_of(component), self._stale(kind, table.pop(FORMER, {}), table)
        for key in [key for key in table if key not in declared and key not in stale]:
            problem = f"{slot}.{key} is not a parameter of {component.type_name}"
            self._findings.errors.append(f"{problem}; {suggest(key, declared)}")
        self._declared[slot] = component, table
        return component

    def _stale(self, kind: str, former: Table, table: Table) -> list[str]:
        """The parameters that were only there for the type that this table had before."""
        try:
            declared = parameters_of(self._findings.find(kind, former.get("type")))
        except InputError:
            return []
        return [key for key in former if key in declared and table[key] is former[key]]

    def make(self, slot: str) -> Any:
        """The component at ``slot``; ``None`` after errors, all of which are reported."""
        if slot not in self._declared:
            return None
        (component, table), errors = self._declared[slot], self._findings.errors
        before, arguments = len(errors), {}
        for key, parameter in parameters_of(component).items():
            try:
                if key in table or parameter.required:
                    arguments[parameter.field.alias] = self._value(slot, parameter)
            except InputError as error:
                errors.append(str(error))
        try:
            return self._findings.make(component, arguments) if len(errors) == before else None
        except Exception as error:
            cause = error if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
            errors.append(f"{slot} ({component.type_name}): {cause}")
            return None

    def _value(self, slot: str, parameter: Parameter) -> Any:
        component, table = self._declared[slot]
        key = f"{slot}.{parameter.key}"
        if parameter.key not in table:
            if parameter.required:
                raise InputError(f"{key} is missing, and {component.type_name} needs it")
            return parameter.default
        value = given = table[parameter.key]
        if isinstance(given, str) and takes_formula(parameter.type):
            value = self._evaluate(key, given)
        try:
            value = converted(key, value, parameter.type, self._findings.folder)
            validate(key, value, parameter)
        except InputError as error:
            if key not in self._findings.formulas or not isinstance(given, str):
                raise
            hint = "; wrap it in round()" if "whole number" in str(error) else ""
            raise InputError(f"{error} from {shown(given)}{hint}") from None
        return value

    def _evaluate(self, key: str, formula: str) -> float:
        if key in self._evaluating:
            raise InputError(f"{key} depends on itself")
        self._findings.formulas.add(key)
        self._evaluating.append(key)
        try:
            return formulas.evaluate(formula, self._look_up)
        except InputError as error:
            raise InputError(f"{key} = {shown(formula)}: {error}") from None
        finally:
            self._evaluating.pop()

    def _look_up(self, name: str) -> Any:
        self._findings.names_used.add(name)
        if name in self._free:
            return self._free[name]
        known = [*self._free]
        for slot, (component, table) in self._declared.items():
            for key, parameter in parameters_of(component).items():
                known.append(f"{slot}.{key}")
                if name == known[-1]:
                    if (value := self._value(slot, parameter)) is None:
                        raise InputError(f"{name} is not set")
                    return value
                outer, _, last = name.rpartition(".")
                if outer == known[-1] and isinstance(table.get(key), dict) and last in table[key]:
                    return table[key][last]
        raise KeyError(suggest(name, known))
