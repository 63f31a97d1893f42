"""Making components of names and tables, with every error found at once."""

from pathlib import Path
from typing import Any, get_origin

import attrs

from netsim.components import formulas
from netsim.components.catalogue import Catalogue, Entry
from netsim.components.conversion import converted, shown, takes_formula, validate
from netsim.components.discovery import Plugin, check_class
from netsim.components.tables import FORMER, Table, as_table, merged, plain
from netsim.errors import InputError, suggest
from netsim.interfaces import INTERFACES, Component
from netsim.parameters import LISTS, Parameter, options, parameters_of

_DEEPEST = 20


def component(kind: str, name: Any, /, **parameters: Any) -> Any:
    """Look a component up by its kind and name, and check its parameters as a scenario would.

    A parameter that is itself a component may be a name, a table or an instance.

    >>> netsim.component("policy", "laplacian", rho=0.9, lambda_=1)
    Laplacian(rho=0.9, lambda_=1.0)
    >>> netsim.component("policy", "laplacian", rho=1.2)
    Traceback (most recent call last):
    netsim.errors.InputError: policy.rho must be below 1, got 1.2
    """
    if kind not in INTERFACES:
        raise InputError(f"there is no kind {kind!r}; {suggest(str(kind), INTERFACES)}")
    changes = {key.removesuffix("_"): plain(value) for key, value in parameters.items()}
    return Maker().made(kind, kind, as_table(name, kind) | changes)


@attrs.define
class Maker:
    """Finds classes and makes their instances. It keeps what it finds, and all the errors."""

    catalogue: Catalogue = attrs.Factory(Catalogue)
    folder: Path = attrs.Factory(Path.cwd)
    """What paths are relative to."""
    errors: list[str] = attrs.Factory(list)
    entries: dict[type[Component], Entry] = attrs.Factory(dict)
    formulas: set[str] = attrs.Factory(set)
    """The keys that a formula sets."""
    names_used: set[str] = attrs.Factory(set)
    """The names that formulas look up."""
    _found: dict[tuple[str, Any], Entry] = attrs.Factory(dict)
    _made: dict[Any, Component] = attrs.Factory(dict)

    def made(self, slot: str, kind: str, given: Any, default: Any = None) -> Any:
        """One component on its own. ``slot`` is what errors call it."""
        assembly = Assembly(self)
        assembly.declare(slot, kind, given, default)
        made = assembly.make(slot)
        self.raise_errors()
        return made

    def raise_errors(self) -> None:
        if self.errors:
            raise InputError("\n".join(dict.fromkeys(self.errors)))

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
        known = self.catalogue.entry_of(component) if kind in INTERFACES else None
        return known or Entry(component.type_name, component, Plugin(component.__module__, ""))

    def instance(self, component: type[Component], arguments: Table) -> Component:
        """One instance for all that agree, so that it is described and drawn from only once."""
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


def _key(slot: str, name: str) -> str:
    return f"{slot}.{name}" if slot else name


class Assembly:
    """Components whose formulas may name each other, so all are declared before any is made.

    Each has a slot: its dotted key, such as ``graph`` or ``observer.probe``.
    """

    def __init__(self, maker: Maker, free: Table | None = None) -> None:
        self.maker, self._free = maker, free or {}
        self._declared: dict[str, tuple[type[Component], Table]] = {}
        self._nested: dict[str, str | list[str]] = {}
        self._evaluating: list[str] = []

    def declare(self, slot: str, kind: str, given: Any, default: Any = None) -> Any:
        """Find the class for a name or table; ``None`` after an error.

        A table with no type changes the parameters of ``default``.
        """
        try:
            if slot.count(".") > _DEEPEST:
                raise InputError(f"{slot[:40]}…: components are nested too deeply")
            table = dict(merged(as_table(default, slot), as_table(given, slot)))
            if (name := table.pop("type", None)) is None:
                raise InputError(f"{slot} needs a type; `netsim list {kind}` shows them")
            try:
                component = self.maker.find(kind, name)
            except InputError as error:
                raise InputError(f"{slot}: {error}") from None
        except InputError as error:
            self.maker.errors.append(str(error))
            return None
        declared, stale = parameters_of(component), self._stale(kind, table.pop(FORMER, {}), table)
        for key in [key for key in table if key not in declared and key not in stale]:
            problem = f"{_key(slot, key)} is not a parameter of {component.type_name}"
            self.maker.errors.append(f"{problem}; {suggest(key, declared)}")
        self._declared[slot] = component, table
        for key, parameter in declared.items():
            if parameter.nests:
                self._declare_nested(_key(slot, key), parameter, table)
        return component

    def _declare_nested(self, slot: str, parameter: Parameter, table: Table) -> None:
        default = None if parameter.required else parameter.default
        if parameter.nests is None or (given := table.get(parameter.key, default)) is None:
            return
        if any(get_origin(each) in LISTS for each in options(parameter.type)):
            self._nested[slot] = self.declare_each(slot, parameter.nests.kind, given)
        else:
            self._nested[slot] = slot
            self.declare(slot, parameter.nests.kind, given, default)

    def declare_each(self, slot: str, kind: str, given: Any) -> list[str]:
        """Declare a list of components, or one in place of a list, and give their slots."""
        items = given if isinstance(given, list | tuple) else [given]
        slots = [f"{slot}.{index}" for index in range(len(items))]
        for each, item in zip(slots, items, strict=True):
            self.declare(each, kind, item)
        return slots

    def _stale(self, kind: str, former: Table, table: Table) -> list[str]:
        """The parameters that were only there for the type that this table had before."""
        try:
            declared = parameters_of(self.maker.find(kind, former.get("type")))
        except InputError:
            return []
        return [key for key in former if key in declared and table[key] is former[key]]

    def make(self, slot: str) -> Any:
        """The component at ``slot``; ``None`` after errors, all of which are kept."""
        if slot not in self._declared:
            return None
        (component, table), errors = self._declared[slot], self.maker.errors
        whole, arguments = True, {}
        for key, parameter in parameters_of(component).items():
            try:
                if key in table or parameter.required or _key(slot, key) in self._nested:
                    arguments[parameter.field.alias] = self._value(slot, parameter)
            except InputError as error:
                whole = False
                errors.extend(error.args)
        try:
            return self.maker.instance(component, arguments) if whole else None
        except Exception as error:
            cause = error if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
            errors.append(f"{slot} ({component.type_name}): {cause}" if slot else str(cause))
            return None

    def _value(self, slot: str, parameter: Parameter) -> Any:
        component, table = self._declared[slot]
        key, given = _key(slot, parameter.key), table.get(parameter.key)
        if (nested := self._nested.get(key)) is not None:
            made = [self.make(each) for each in ([nested] if isinstance(nested, str) else nested)]
            if None in made:
                raise InputError()  # Its errors are known already.
            value = made[0] if isinstance(nested, str) else made
        elif parameter.key in table:
            value = self._evaluated(key, given) if takes_formula(parameter.type) else given
        elif parameter.required:
            raise InputError(f"{key} is missing, and {component.type_name} needs it")
        else:
            return parameter.default
        try:
            value = converted(key, value, parameter.type, self.maker.folder)
            validate(key, value, parameter)
        except InputError as error:
            if key not in self.maker.formulas or '"' not in shown(given):
                raise
            hint = "; wrap it in round()" if "whole number" in str(error) else ""
            raise InputError(f"{error} from {shown(given)}{hint}") from None
        return value

    def _evaluated(self, key: str, given: Any) -> Any:
        """The value, with each formula in it worked out."""
        if isinstance(given, list | tuple):
            return [self._evaluated(key, each) for each in given]
        if not isinstance(given, str):
            return given
        if key in self._evaluating:
            raise InputError(f"{key} depends on itself")
        self.maker.formulas.add(key)
        self._evaluating.append(key)
        try:
            return formulas.evaluate(given, self._look_up)
        except InputError as error:
            raise InputError(f"{key} = {shown(given)[:320]}: {error}") from None
        finally:
            self._evaluating.pop()

    def _look_up(self, name: str) -> Any:
        self.maker.names_used.add(name)
        if name in self._free:
            return self._free[name]
        known = [*self._free]
        for slot, (component, table) in self._declared.items():
            for key, parameter in parameters_of(component).items():
                if parameter.nests:
                    continue
                known.append(_key(slot, key))
                if name == known[-1]:
                    if (value := self._value(slot, parameter)) is None:
                        raise InputError(f"{name} is not set")
                    return value
                outer, _, last = name.rpartition(".")
                if outer == known[-1] and isinstance(table.get(key), dict) and last in table[key]:
                    return table[key][last]
        raise KeyError(suggest(name, known))
