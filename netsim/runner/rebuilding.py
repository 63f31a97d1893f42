"""Making the scenario of one point again from a result's stored settings."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from netsim.errors import InputError, NetsimWarning
from netsim.fingerprints.content import file_digest, value_digest
from netsim.fingerprints.source import source_digest
from netsim.registry.catalogue import catalogue_of
from netsim.scenario.document import Table, assigned, read_document
from netsim.scenario.fields import converted
from netsim.scenario.load import Source


class Rebuilder:
    """Checks the hash of each file and class on the way. ``scenario`` is where to find them."""

    def __init__(self, settings: Table, plugin_files: dict[str, str], scenario: Source | None):
        self._settings, self._plugin_files = settings, plugin_files
        self._document = None if scenario is None else read_document(scenario)
        self._folders = [Path(settings["folder"])]
        self._given: list[Any] = []
        if self._document:
            self._folders.insert(0, self._document.folder)
            self._given = list(_values_in(self._document.tables))

    def tables(self, point: int) -> Table:
        tables: Table = {"plugins": self._plugins()}
        for slot, position in self._settings["points"][point].items():
            table = self._table(slot, self._settings["components"][position])
            path = slot.split(".")
            if path[-1].isdigit():
                tables["learners"][path[1]].setdefault("metrics", []).append(table)
            else:
                tables = assigned(tables, path, table)
        return tables

    def _plugins(self) -> list[Path]:
        if not self._plugin_files:
            return []
        if self._document is None:
            raise InputError(
                f"these results used {', '.join(self._plugin_files)}, and a result file never "
                "makes netsim run a file: name the scenario, with scenario= or --scenario"
            )
        listed = self._document.tables.get("plugins", [])
        paths = converted("plugins", listed, list[Path], self._document.folder)
        by_digest = {file_digest(path): path for path in paths}
        for name, digest in self._plugin_files.items():
            if digest not in by_digest and name not in [path.name for path in paths]:
                raise InputError(f"these results used {name}, which the scenario's plugins lack")
            if digest not in by_digest:
                raise InputError(f"the plugin file {name} has changed since these results")
        return [by_digest[digest] for digest in self._plugin_files.values()]

    def _table(self, slot: str, stored: Table) -> Table:
        parameters = {key: self._value(slot, value) for key, value in stored["parameters"].items()}
        if slot == "data":
            return parameters
        component = self._class(stored, f"{stored['plugin']}:{stored['type']}")
        if source_digest(component) != stored["source"]:
            change = f"the code of {stored['type']} has changed"
            if any(Path(file).stem == stored["plugin"] for file in self._plugin_files):
                raise InputError(f"{change} since these results")
            warnings.warn(f"{change}, so the replay may differ", NetsimWarning, stacklevel=4)
        return {"type": component, **parameters}

    def _class(self, stored: Table, name: str) -> type:
        for each in self._given:
            if isinstance(each, type) and getattr(each, "type_name", None) == stored["type"]:
                return each
        try:
            return catalogue_of(self._plugins()).find(stored["kind"], name).component
        except InputError:
            raise InputError(
                f"these results used {stored['type']}, from {stored['plugin']}: install it, or "
                "give the dict that holds it as scenario="
            ) from None

    def _value(self, slot: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._value(slot, each) for each in value]
        if not isinstance(value, dict):
            return value
        if "sha256" not in value:
            return {key: self._value(slot, each) for key, each in value.items()}
        if "file" not in value:
            for each in self._given:
                if value_digest(each) == value["sha256"]:
                    return each
            raise InputError(f"{slot} used a {value['object']}: give the same dict as scenario=")
        paths = [folder / value["file"] for folder in self._folders]
        present = [path for path in paths if path.is_file()]
        for path in present:
            if file_digest(path) == value["sha256"]:
                return path
        if present:
            raise InputError(f"{present[0]} has changed since these results")
        raise InputError(f"these results used {paths[0]}, which is not there")


def _values_in(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values_in(each)
    else:
        yield value
