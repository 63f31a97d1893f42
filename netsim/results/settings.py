"""A study's resolved settings, as JSON, and what they say about which trials are the same."""

import json
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

from netsim import defaults
from netsim.fingerprints.content import value_digest
from netsim.fingerprints.source import framework_digest, source_digest
from netsim.parameters import values_of
from netsim.registry.catalogue import built_in
from netsim.scenario.fields import shown
from netsim.scenario.model import Scenario

Settings = dict[str, Any]
Identity = dict[str, Any]
"""All that determines the trials of one learner at one point, by dotted key."""


def settings_of(scenario: Scenario) -> Settings:
    """Each distinct component once, and for each point the one in each of its slots."""
    sources = {component: source_digest(component) for component in scenario.entries}
    position: dict[int, int] = {}
    components: list[Settings] = []
    points = []
    for point in scenario.points:
        for _, component in point.slots():
            if id(component) not in position:
                position[id(component)] = len(components)
                entry = scenario.entries[type(component)]
                components.append(
                    {
                        "kind": component.kind,
                        "type": component.type_name,
                        "plugin": entry.plugin.name,
                        "source": sources[type(component)],
                        "parameters": _as_json(values_of(component), scenario),
                    }
                )
        points.append({slot: position[id(component)] for slot, component in point.slots()})
    return {
        "seed": str(scenario.seed),
        "runs": scenario.runs,
        "keep_scores": scenario.keep_scores,
        "framework": framework_digest(),
        "defaults": [source_digest(type(each)) for each in default_components()],
        "folder": str(scenario.folder),
        "axes": {axis.dimension: axis.labels.tolist() for axis in scenario.axes},
        "learners": scenario.learners,
        "components": components,
        "points": points,
    }


def default_components() -> list[Any]:
    """What an estimator gets that names no clusterer or metric, nor the kind of its scores."""
    tables = {"clusterer": defaults.CLUSTERER, "metric": defaults.METRIC}
    return [built_in(kind, name) for kind, names in tables.items() for name in names.values()]


def _as_json(value: Any, scenario: Scenario) -> Any:
    if isinstance(value, Enum):
        return _as_json(value.value, scenario)
    if isinstance(value, Path):
        return {"file": _as_given(value, scenario.folder), "sha256": scenario.files[value]}
    if isinstance(value, dict):
        return {str(key): _as_json(each, scenario) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(each, scenario) for each in value]
    if isinstance(value, str | int | float | None):
        return value
    return {"object": type(value).__name__, "sha256": value_digest(value)}


def _as_given(path: Path, folder: Path) -> str:
    """Relative to the scenario if it was given so, so that the two can move together."""
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def identities(settings: Settings) -> Iterator[Identity]:
    """The identity of each learner at each point, learners fastest."""
    components = [
        {"type": each["type"], "source code": each["source"], **_by_content(each["parameters"])}
        for each in settings["components"]
    ]
    study = {key: settings[key] for key in ("seed", "keep_scores", "framework")}
    for point in settings["points"]:
        for learner in settings["learners"]:
            own = f"learners.{learner}."
            slots = [s for s in point if s.startswith(own) or not s.startswith("learners.")]
            identity = {f"{s}.{k}": v for s in slots for k, v in components[point[s]].items()}
            if not {f"{own}clusterer", f"{own}metrics.0"} <= point.keys():
                identity[f"{own}defaults.source code"] = settings["defaults"]
            yield {"learner": learner, **study, **identity}


def _by_content(value: Any) -> Any:
    """A file is the same wherever it is moved."""
    if isinstance(value, dict):
        return {
            key: _by_content(v)
            for key, v in value.items()
            if key != "file" or "sha256" not in value
        }
    return [_by_content(each) for each in value] if isinstance(value, list) else value


def key_of(identity: Identity) -> str:
    return json.dumps(identity, sort_keys=True)


def differences(old: Identity, new: Identity) -> list[str]:
    """How two identities differ, in words."""
    if old["learner"] != new["learner"]:
        return [f"the learner {old['learner']} is gone"]
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    retyped = tuple(key.removesuffix("type") for key in changed if key.endswith(".type"))
    return [
        _difference(key, old, new)
        for key in changed
        if key.endswith(".type") or not key.startswith(retyped)
    ]


def _difference(key: str, old: Identity, new: Identity) -> str:
    slot, _, last = key.rpartition(".")
    if key == "framework":
        return "netsim's own source code has changed"
    if last == "source code":
        return f"the source code of {old.get(f'{slot}.type', 'a default')} ({slot}) has changed"
    was, now = (each.get(key) for each in (old, new))
    if "sha256" in json.dumps([was, now]):
        return f"the contents of {key} have changed"
    was, now = ("unset" if x is None else x if key == "seed" else shown(x) for x in (was, now))
    return f"{key} was {was} and is now {now}"
