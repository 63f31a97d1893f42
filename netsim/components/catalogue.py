"""Looking components up by kind and name."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from netsim.components.discovery import Plugin, file_plugin, installed_plugins
from netsim.errors import InputError, NetsimWarning, suggest
from netsim.interfaces import Component


@attrs.frozen
class Entry:
    """A component class and its plugin. ``name`` is the shortest that selects it."""

    name: str
    component: type[Component]
    plugin: Plugin

    @property
    def qualified(self) -> str:
        return f"{self.plugin.name}:{self.component.type_name}"


class Catalogue:
    """The components that one scenario can name.

    A plain name goes to a built-in first, then to one of the scenario's own files, then to an
    installed package. Packages are not even imported while the first two answer, so installing one
    cannot change a scenario that doesn't name it.
    """

    def __init__(self, files: Sequence[Plugin] = ()) -> None:
        self._files = files

    def _tiers(self) -> Iterator[Sequence[Plugin]]:
        yield installed_plugins(built_in=True)
        yield self._files
        yield installed_plugins(built_in=False)

    def find(self, kind: str, name: str) -> Entry:
        """The component of this kind that ``name``, or ``package:name``, selects, in any case."""
        for tier in self._tiers():
            found = [
                entry
                for entry in _entries(tier)
                if entry.component.kind == kind
                and name.lower() in (entry.name.lower(), entry.qualified.lower())
            ]
            if len(found) == 1:
                return attrs.evolve(found[0], name=name)
            if found:
                raise InputError(_clash(name, found))
        entries = self.entries()
        if others := [each.component.kind for each in entries if each.name == name]:
            raise InputError(f"{name!r} is of the kind {others[0]}, not {kind}")
        hint = suggest(name, (each.name for each in entries if each.component.kind == kind))
        raise InputError("; ".join([f"there is no {kind} named {name!r}", hint, *self.faults()]))

    def entry_of(self, component: type[Component]) -> Entry | None:
        """The entry of a class, if some plugin provides it."""
        entries = (each for tier in self._tiers() for each in _entries(tier))
        return next((each for each in entries if each.component is component), None)

    def entries(self) -> list[Entry]:
        """Every component. One that lost its plain name to another is ``package:name``."""
        listed: list[Entry] = []
        taken: list[tuple[str, str]] = []
        for tier in self._tiers():
            entries = _entries(tier)
            taken += [(each.component.kind, each.name) for each in entries]
            for each in entries:
                clashes = taken.count((each.component.kind, each.name)) > 1
                listed.append(attrs.evolve(each, name=each.qualified) if clashes else each)
        return listed

    def faults(self) -> list[str]:
        """What is wrong with each plugin that did not load."""
        return [plugin.fault for tier in self._tiers() for plugin in tier if plugin.fault]


def catalogue_of(files: list[Path]) -> Catalogue:
    """The built-ins, the components of these plugin files, and those of installed packages."""
    plugins = [file_plugin(path) for path in dict.fromkeys(files)]
    if faults := [plugin.fault for plugin in plugins if plugin.fault]:
        raise InputError("; ".join(faults))
    built_ins = {(e.component.kind, e.name) for e in _entries(installed_plugins(built_in=True))}
    for each in _entries(plugins):
        if (each.component.kind, each.name) in built_ins:
            message = f"{each.name!r} is a built-in; {each.plugin.title}'s is {each.qualified!r}"
            warnings.warn(message, NetsimWarning, stacklevel=2)
    return Catalogue(plugins)


def _entries(plugins: Iterable[Plugin]) -> list[Entry]:
    return [Entry(each.type_name, each, plugin) for plugin in plugins for each in plugin.components]


def _clash(name: str, found: list[Entry]) -> str:
    titles = dict.fromkeys(each.plugin.title for each in found)
    if len(titles) == 1:
        return f"the plugin {found[0].plugin.title} has several components named {name!r}"
    choices = " or ".join(repr(each.qualified) for each in found)
    return f"{name!r} is provided by {' and '.join(titles)}; write {choices}"
