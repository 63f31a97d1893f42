"""Reading what earlier releases stored, in the terms of this one."""

from __future__ import annotations

import hashlib
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.components.catalogue import Catalogue
from netsim.errors import InputError
from netsim.fingerprints.code import code_of, is_built_in
from netsim.fingerprints.loaded import file_of
from netsim.fingerprints.syntax import files_digest
from netsim.fingerprints.values import value_digest
from netsim.measured.data import MeasuredData
from netsim.parameters import parameters_of
from netsim.results.identity import Settings, as_json
from netsim.scores.scores import Array
from netsim.scores.stored import PLAIN_KINDS, StoredScores

if TYPE_CHECKING:
    import xarray as xr

SQLITE = b"SQLite format 3\0"
"""How a journal of format 1 starts."""

_DEFAULTS_OF_FORMAT_1 = {
    "clusterer": {"edges": "modified_kmeans", "nodes": "top"},
    "metrics.0": {"edges": "edge_recovery", "nodes": "centrality_error"},
}


def current_settings(attributes: Mapping[str, Any]) -> Settings:
    """A result's settings. A parameter that a built-in has gained since is at its default."""
    try:
        settings = json.loads(attributes["settings"])
        if "numerics" not in settings:
            _from_format_1(settings)
        for each in settings["components"]:
            if each["code"].startswith("numerics") and (
                known := _built_in(each["kind"], each["type"])
            ):
                each["parameters"] = known["parameters"] | each["parameters"]
                each.setdefault("variables", known["variables"])
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
        raise InputError("these results have lost the settings that netsim gave them") from None
    return dict(settings)


@cache
def _built_in(kind: str, name: str) -> Settings | None:
    try:
        component = MeasuredData if kind == "data" else Catalogue().find(kind, name).component
    except InputError:
        return None
    declared = parameters_of(component).items()
    defaults = {key: each.default for key, each in declared if not (each.required or each.nests)}
    variables = [each.name for each in getattr(component, "variables", ())]
    return {"parameters": as_json(defaults, Path()), "variables": variables}


def _from_format_1(settings: Settings) -> None:
    settings["numerics"], components = 1, settings["components"]
    for each in components:
        built_in = each["plugin"].partition(".")[0] == "netsim"
        each["code"] = "numerics 1" if built_in else each["source"]
        if each["kind"] == "data":
            each["parameters"]["prepare"] = False
    for point in settings["points"]:
        for each in (components[position] for position in point.values() if "data" in point):
            if "detect_filters" in (_built_in(each["kind"], each["type"]) or {}).get(
                "parameters", ()
            ):
                each["parameters"].setdefault("detect_filters", False)
    for slot, by_kind in _DEFAULTS_OF_FORMAT_1.items():
        for kind, name in by_kind.items():
            for point in settings["points"]:
                for learner in settings["learners"]:
                    if f"learners.{learner}.{slot}" not in point:
                        point[f"learners.{learner}.defaults.{kind}.{slot}"] = len(components)
            default = {"kind": slot.removesuffix("s.0"), "type": name, "plugin": "netsim"}
            components.append(default | {"code": "numerics 1", "parameters": {}})


def with_current_hashes(attributes: Mapping[str, Any], used: Iterable[Any]) -> dict[str, Any]:
    """Format 1 hashed whole files and pickles. Restate those of these classes and objects."""
    import cloudpickle

    text = attributes.get("settings", "")
    for each in used if attributes.get("format_version") == 1 else ():
        if not isinstance(each, type):
            was = hashlib.sha256(cloudpickle.dumps(each)).hexdigest()
            text = text.replace(was, value_digest(each))
        elif not is_built_in(each) and (path := file_of(each.__module__)):
            settings, was = json.loads(text), files_digest(path, each.__module__)
            for stored in settings["components"]:
                if (stored["source"], stored["type"]) == (was, getattr(each, "type_name", None)):
                    stored["source"] = code_of(each)
            text = json.dumps(settings)
    return {**attributes, "settings": text}


def name_node_arrays(dataset: xr.Dataset) -> None:
    """Format 1 left it to their names to say what ``node_score`` and its like are."""
    for name, each in dataset.data_vars.items():
        if "node_score" in dataset and "node" in each.dims and name != "influence":
            each.attrs["array"] = str(name).removeprefix("node_")


def sqlite_attempts(path: Path) -> Iterator[tuple[dict[str, Any], list[dict[str, Any]]]]:
    """The fields of each outline in a journal of format 1, and those of its records."""
    import sqlite3

    with closing(sqlite3.connect(path)) as database:
        try:
            attempts = database.execute("SELECT id, layout FROM attempts").fetchall()
            for attempt, text in attempts:
                outline = json.loads(text)
                query = "SELECT id, head, numbers FROM records WHERE attempt = ?"
                rows = database.execute(query, [attempt]).fetchall()
                learners = len(outline["coords"]["learner"]["data"])
                yield outline, [_sqlite_records(database, learners, *row) for row in rows]
        except (sqlite3.Error, ValueError, EOFError):
            return  # What is damaged is done again.


def _sqlite_records(database: Any, learners: int, row: int, head: str, blob: bytes) -> Any:
    point, learner, names, notes, kept = json.loads(head)
    runs, status, *numbers = np.frombuffer(blob, "<f8").reshape(-1, len(notes))
    parts = database.execute("SELECT content FROM parts WHERE record = ? ORDER BY rowid", [row])
    stream, scores = io.BytesIO(b"".join(part for (part,) in parts)), {}
    for at, (listed, labels, inputs) in ((at, each) for at, each in enumerate(kept) if each):
        arrays = {name: np.load(stream) for name in listed}
        dims = ("node",) if arrays["score"].ndim == 1 else ("target", "source")
        named = {
            name: Array(
                ("node", "input") if name == "influence" else dims, x, "bool" * (name == "selected")
            )
            for name, x in arrays.items()
        }
        scores[at] = StoredScores(
            PLAIN_KINDS[dims], named, labels, {"input": inputs} if inputs else {}
        )
    return {
        "row": np.full(len(runs), point * learners + learner),
        "run": runs.astype(int),
        "status": status.astype(np.int8),
        "texts": notes,
        "note": np.arange(len(runs)),
        "numbers": dict(zip(names, numbers, strict=True)),
        "scores": scores,
    }
