"""Finding the files that a result used, and a scenario that names them and gives its trials."""

from __future__ import annotations

import ast
import json
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import attrs

from netsim.components.tables import plain, with_items
from netsim.errors import InputError
from netsim.fingerprints.syntax import OURS, own_files
from netsim.publishing.resolved import from_settings, from_text, stored_tables, texts_in
from netsim.results.identity import identities
from netsim.results.migration import current_settings, with_current_hashes
from netsim.results.storage import is_search
from netsim.runner.rebuilding import Rebuilder
from netsim.runner.tuning import every_choice
from netsim.scenario.coordinates import outline_of
from netsim.scenario.load import load_scenario
from netsim.scenario.model import Scenario
from netsim.search.curves import Curves, Question

if TYPE_CHECKING:
    import xarray as xr

_OWN_NAMES = (
    *("readme.md", "scenario.toml", "settings.json", "requirements.txt", "report.html"),
    *("original.nc", "sha256sums", "wheels", "results", ".venv"),
)


class Sources:
    """The files that a result used, where they are now, and where each goes in the folder."""

    def __init__(self, results: xr.Dataset, scenario: Path | None, with_data: bool) -> None:
        self._results, self.with_data, self._named = results, with_data, bool(scenario)
        self._rebuilder = Rebuilder(results, scenario)
        self._said = texts_in(stored_tables(results))
        self.settings = self._rebuilder.settings
        values = with_items([each["parameters"] for each in self.settings["components"]])
        files = (x for x in values if isinstance(x, dict) and {"file", "sha256"} <= x.keys())
        self.hashes: dict[str, str] = {each["file"]: each["sha256"] for each in files}
        self.places: dict[str, str] = {}
        for name, digest in sorted(self.hashes.items(), key=lambda x: not _stays(x[0])):
            base = f"data/{PurePosixPath(name).name}"
            choices = (name, base, f"data/{digest[:12]}/{PurePosixPath(name).name}")
            free = (x for x in choices if _stays(x) and x not in self.places.values())
            if (place := next(free, None)) is None:
                raise InputError(f"these results name a file {name!r}, which no folder can hold")
            self.places[name] = place

        self._unchecked: list[str] = []
        self._data = dict(self._found_data())
        self._plugins = self._rebuilder.plugins if scenario else list(self._found_plugins())

    def _found_data(self) -> Iterator[tuple[str, Path]]:
        for name, digest in self.hashes.items():
            try:
                yield self.places[name], self._rebuilder.file(name, digest, self._said)
            except InputError as error:
                if self.with_data:
                    raise
                self._unchecked.append(str(error))

    def _found_plugins(self) -> Iterator[Path]:
        """With no scenario named, a plugin file is found by its hash, and never run."""
        for name, digest in json.loads(self._results.attrs.get("plugin_files", "{}")).items():
            path = self._rebuilder.file(name, digest, self._said)
            if _imports_a_neighbour(path):
                raise InputError(
                    f"{name} imports files of its own, of which these results hold no hash: "
                    "name the scenario, with --scenario"
                )
            self._unchecked.append(f"only --scenario lets netsim run {name}")
            yield path

    def copied(self) -> dict[str, Path]:
        """By their places, the files to copy."""
        copies = dict(self._data) if self.with_data else {}
        for plugin in self._plugins:
            roots = [plugin.absolute().parent, *map(Path, filter(None, sys.path)), Path.cwd()]
            for path in own_files(plugin.absolute()) if self._named else [plugin.absolute()]:
                root = next(each for each in roots if path.is_relative_to(each))
                place = path.relative_to(root).as_posix()
                if copies.setdefault(place, path).read_bytes() != path.read_bytes():
                    raise InputError(f"the plugins have two files named {place}; rename one")
        return copies

    def scenario_text(self) -> tuple[str, list[str]]:
        """The first form of the scenario that describes the stored trials, and notes on it."""
        results, plugins = self._results, [each.name for each in self._plugins]
        # In format 1, [data] was not prepared unless it said so. Today its text would be.
        outdated = results.attrs["format_version"] == 1 and "data" in self.settings["points"][0]
        if stored_tables(results) and not outdated:
            text = from_text(results, self.places, plugins)
            if self._unchecked or not (causes := self._differences(text)):
                return text, self._notes()
            if is_search(results):
                raise InputError(f"this search cannot be repeated here: {'; '.join(causes)}")
        if is_search(results):
            raise InputError("this search was given a dict; to export one, give it a TOML file")
        text = from_settings(results, self.settings, self.places, plugins)
        if not self._unchecked and (causes := self._differences(text)):
            raise InputError(f"these results cannot be repeated here: {'; '.join(causes)}")
        notes = self._notes()
        if "cases" in (tables := tomllib.loads(text)) and [*tables["cases"]] != self.settings[
            "axes"
        ].get("case"):
            notes.append("scenario.toml has a case for each point of the original sweep")
        return text, notes

    def _notes(self) -> list[str]:
        return [f"scenario.toml was not checked against the results: {x}" for x in self._unchecked]

    def _differences(self, text: str) -> list[str]:
        """Why this scenario would not give the stored trials. It runs no plugin that it names."""
        tables = _with_paths(tomllib.loads(text), self._data)
        for table in (tables, *tables.get("set", ())):
            for key in [key for key in table if key.partition(".")[0] == "plugins"]:
                del table[key]
        try:
            scenario = load_scenario(tables | {"plugins": self._plugins})
            self._rebuilder.refuse_unvouched(scenario)
            tried = _as_stored(scenario, self._results)
        except InputError as error:
            return [each.removeprefix("scenario: ") for each in str(error).splitlines()]
        stored = current_settings(with_current_hashes(self._results.attrs, scenario.entries))
        if scenario.runs != stored["runs"]:
            return ["the number of runs differs"]
        possible = {each.key: each for each in outline_of(tried).identities}
        for was in identities(stored):
            if was.key not in possible:
                return min((x.differences(was, set()) for x in possible.values()), key=len) or [
                    "its metrics differ"
                ]
        return []


def _as_stored(scenario: Scenario, results: xr.Dataset) -> Scenario:
    """The points among which are those of the result's settings."""
    if not is_search(results):
        return every_choice(scenario) if scenario.tunings else scenario
    asked = {key: plain(results.attrs.get(key)) for key in attrs.fields_dict(Question)}
    curves = Curves(scenario, Question.checked(**asked))
    return curves.grid([curves.start(place) for place in curves.places])


def _imports_a_neighbour(plugin: Path) -> bool:
    """Told without opening the neighbour."""
    nodes = list(ast.walk(ast.parse(plugin.read_bytes())))
    modules = [x.name for each in nodes if isinstance(each, ast.Import) for x in each.names]
    modules += [each.module or "" for each in nodes if isinstance(each, ast.ImportFrom)]
    names = {each.partition(".")[0] for each in modules} - set(OURS)
    return any((plugin.parent / f"{x}{end}").exists() for x in names for end in (".py", ""))


def _stays(name: str) -> bool:
    """Whether a file of this name lies inside the folder, and replaces nothing of the export's."""
    parts = PurePosixPath(name).parts
    inside = bool(parts) and not {"..", "/"} & {*parts} and not {"\\", ":", "\n"} & {*name}
    return inside and parts[0].lower() not in _OWN_NAMES and not name.startswith("~")


def _with_paths(value: Any, paths: dict[str, Path]) -> Any:
    if isinstance(value, dict):
        return {key: _with_paths(each, paths) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_paths(each, paths) for each in value]
    return paths.get(value, value) if isinstance(value, str) else value
