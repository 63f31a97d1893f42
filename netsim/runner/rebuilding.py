"""Making one point again from a result's stored settings."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netsim.components.catalogue import catalogue_of
from netsim.components.conversion import converted
from netsim.components.tables import Table, assigned, with_items
from netsim.errors import InputError, NetsimWarning
from netsim.files import HASHED, file_digest
from netsim.fingerprints.code import code_of, is_built_in
from netsim.fingerprints.values import value_digest
from netsim.measured.data import MeasuredData
from netsim.results import identity
from netsim.results.migration import current_settings, with_current_hashes
from netsim.results.naming import labels_in
from netsim.scenario.document import Document, Given, read_document
from netsim.scenario.load import load_scenario
from netsim.scenario.model import Scenario
from netsim.trial.trial import Point

if TYPE_CHECKING:
    import xarray as xr


class Rebuilder:
    """Checks the hash of each file and class on the way. ``scenario`` is where to find them."""

    def __init__(self, dataset: xr.Dataset, scenario: Given | None) -> None:
        self._attributes, self._named = dataset.attrs, scenario is not None
        self._result_folder = Path(dataset.encoding.get("source", "result")).parent
        self._document: Document = read_document({} if scenario is None else scenario)
        self._given = with_items([self._document.tables])
        objects = [each for each in self._given if hasattr(each, "shape")]
        self.settings = current_settings(with_current_hashes(dataset.attrs, objects))
        self._labels = labels_in(dataset.learner) if "learner" in dataset.coords else {}
        self._vouched: set[Path] = set()

    def point(self, index: int, learners: list[str]) -> Point:
        """The point at this position, with these of its learners."""
        if (numerics := self.settings["numerics"]) != identity.NUMERICS:
            raise self._other_numbers("netsim", numerics, identity.NUMERICS)
        tables = point_tables(self.settings["points"][index], learners, self._table)
        for name in self._labels.keys() & set(learners):
            tables = assigned(tables, ["learners", name, "label"], self._labels[name])
        rebuilt = load_scenario(tables | {"plugins": self.plugins}, needs_learners=False)
        self.refuse_unvouched(rebuilt)
        return rebuilt.points[0]

    def refuse_unvouched(self, rebuilt: Scenario) -> None:
        for unvouched in rebuilt.files.keys() - self._vouched:
            raise InputError(f"these results name {unvouched.name} with no hash, so it is not read")

    def _other_numbers(self, what: str, was: Any, now: Any) -> InputError:
        version = json.loads(self._attributes.get("versions", "{}")).get("netsim", "unknown")
        return InputError(
            f"{what} now gives other numbers than in these results (numerics {now}, and they had "
            f"{was}); replay them with the netsim that made them, version {version}"
        )

    @cached_property
    def plugins(self) -> list[Path]:
        """The plugin files of the scenario that was named, if the results used any."""
        if not (used := json.loads(self._attributes.get("plugin_files", "{}"))):
            return []
        if not self._named:
            raise InputError(
                f"these results used {', '.join(used)}, and a result file never makes netsim run "
                "a file: name the scenario, with scenario= or --scenario"
            )
        paths = plugin_files(self._document)
        for name, digest in used.items():
            if not any(path.name == name or file_digest(path) == digest for path in paths):
                raise InputError(f"these results used {name}, which the scenario's plugins lack")
        return paths

    def _table(self, slot: str, position: int) -> Table:
        stored = self.settings["components"][position]
        component = MeasuredData if slot == "data" else self._class(stored)
        if (was := stored["code"]) != (now := code_of(component)):
            restated = current_settings(with_current_hashes(self._attributes, [component]))
            was = restated["components"][position]["code"]
        if was != now:
            if is_built_in(component):
                raise self._other_numbers(stored["type"], was.split()[-1], component.numerics)
            change = f"the code of {stored['type']} has changed"
            if any(path.stem == stored["plugin"] for path in self.plugins):
                raise InputError(f"{change} since these results")
            warnings.warn(f"{change}, so the replay may differ", NetsimWarning, stacklevel=4)
        return {"type": component, **self._value(slot, stored["parameters"])}

    def _class(self, stored: Table) -> Any:
        named = stored["kind"], stored["type"]
        for each in self._given:
            for x in (each, type(each)):
                if (
                    isinstance(x, type)
                    and (getattr(x, "kind", 0), getattr(x, "type_name", 0)) == named
                ):
                    return x
        catalogue = catalogue_of(self.plugins)
        for name in (f"{stored['plugin']}:{stored['type']}", stored["type"])[
            : 1 + bool(self.plugins)
        ]:
            with suppress(InputError):
                return catalogue.find(stored["kind"], name).component
        raise InputError(
            f"these results used {stored['type']}, from {stored['plugin']}: install it, or "
            "give the dict that holds it as scenario="
        )

    def _value(self, slot: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._value(slot, each) for each in value]
        if not isinstance(value, dict):
            return value
        if "sha256" not in value:
            return {key: self._value(slot, each) for key, each in value.items()}
        if "file" in value:
            return self.file(value["file"], value["sha256"])
        for each in self._given:
            if type(each).__name__ == value["object"] and value_digest(each) == value["sha256"]:
                return each
        raise InputError(f"{slot} used a {value['object']}: give the same dict as scenario=")

    def file(self, name: str, digest: str, hints: Sequence[str] = ()) -> Path:
        """Look beside the scenario, the result and here, and where this process last saw it.

        ``hints`` are further texts that may be its path.
        """
        folder, listed = self._document.folder, json.loads(self._attributes.get("data_files", "{}"))
        texts = (each for each in (*self._given, *hints) if isinstance(each, str))
        alike = (x for x in texts if x.endswith(Path(name).name))
        paths = [
            folder / name,
            *(folder / Path(each).expanduser() for each in alike),
            *(self._result_folder / each for each, known in listed.items() if known == digest),
            self._result_folder.parent / name,  # As results/ lies beside a scenario.
            Path(self.settings.get("folder", ""), name),
            *filter(None, [HASHED.get(digest)]),
        ]
        present = [path.absolute() for path in paths if path.is_file()]
        for path in present:
            if file_digest(path) == digest:
                self._vouched.add(path)
                return path
        if present:
            raise InputError(f"{present[0]} has changed since these results")
        raise InputError(
            f"these results used {name}, which is not here: work in its folder, or name the "
            "scenario, with scenario= or --scenario"
        )


def point_tables(
    slots: Mapping[str, int], learners: Sequence[str], table_at: Callable[[str, int], Table]
) -> Table:
    """One point as a scenario's tables. ``table_at`` gives that of a slot's stored component."""
    tables: Table = {}
    for slot, position in slots.items():
        path = slot.split(".")
        if path[0] == "learners" and path[1] not in learners:
            continue
        table = table_at(slot, position)
        if path[2:3] == ["defaults"]:
            continue  # They are checked, and will be chosen again.
        if path[2:] == ["metrics", "0"]:
            tables = assigned(tables, path[:-1], [])
        tables = assigned(tables, path, table)
    return tables


def plugin_files(document: Document) -> list[Path]:
    """The plugin files that a scenario lists, or that its ``[[set]]`` lists in their place."""
    stated = converted("set", document.tables.get("set", []), list[dict], document.folder)
    *_, last = [[], *(each["plugins"] for each in (document.tables, *stated) if "plugins" in each)]
    return converted("plugins", last, list[Path], document.folder)
