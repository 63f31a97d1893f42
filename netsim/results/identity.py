"""A study's resolved settings, as JSON, and the identity that they give each trial."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs

from netsim.components.catalogue import Entry
from netsim.components.conversion import shown
from netsim.files import combined, file_digest, name_within
from netsim.fingerprints.code import code_of
from netsim.fingerprints.values import value_digest
from netsim.parameters import own_values, parameters_of, values_of
from netsim.trial.trial import Point

NUMERICS = 1
"""Raised whenever netsim itself, outside any component, changes the numbers of a seed."""

Settings = dict[str, Any]

_METRIC = re.compile(r"(?:defaults\.[^.]+\.)?metrics\.\d+")


def described(points: Sequence[Point], entries: Mapping[Any, Entry], folder: Path) -> Settings:
    """Each distinct component once, and for each point the one in each of its slots."""
    codes = {component: code_of(component) for component in entries}
    position: dict[int, int] = {}
    components: list[Settings] = []
    slots = []
    for point in points:
        slots.append(by_slot := dict(point.slots()))
        for slot, each in by_slot.items():
            by_slot[slot] = position.setdefault(id(each), len(components))
            if by_slot[slot] == len(components):
                origin = {"plugin": entries[type(each)].plugin.name, "code": codes[type(each)]}
                components.append(description(each, folder) | origin)
    learners = [each.name for each in points[0].learners]
    settings = {"learners": learners, "components": components, "points": slots}
    apart = {"streams": [each.streams for each in points]} if points[0].streams else {}
    return {"numerics": NUMERICS, **settings, **apart}


def description(component: Any, folder: Path) -> Settings:
    """A nested component has a slot of its own, so here a list of them is empty."""
    own, declared = own_values(component), parameters_of(type(component))
    parameters: Settings = {
        key: as_json(value, folder) if key in own else None if value is None else []
        for key, value in values_of(component).items()
        if not (declared[key].nests and isinstance(value, declared[key].nests or ()))
    }
    variables = [each.name for each in getattr(component, "variables", ())]
    more = {"variables": variables} if component.kind == "metric" else {}
    return {"kind": component.kind, "type": component.type_name, "parameters": parameters, **more}


def as_json(value: Any, folder: Path) -> Any:
    """A file or an object is its hash. A file's name is kept, but never its absolute path."""
    if isinstance(value, Enum):
        return as_json(value.value, folder)
    if isinstance(value, Path):
        return {"file": name_within(folder, value), "sha256": file_digest(value)}
    if isinstance(value, dict):
        return {str(key): as_json(each, folder) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(each, folder) for each in value]
    if isinstance(value, str | int | float | None):
        return value
    return {"object": type(value).__name__, "sha256": value_digest(value)}


@attrs.frozen(slots=False)
class Identity:
    """All that determines the trials of one learner at one point.

    ``answer`` determines the scores and decisions, by dotted key. ``metrics`` and ``keep_scores``
    only say what is kept of them. Each metric maps to its variables, if those are known.
    """

    answer: dict[str, Any]
    metrics: dict[str, list[str] | None]
    metrics_key: list[str]
    """The same, but a kind's default counts by its code alone, as its clusterer does."""
    keep_scores: bool

    @cached_property
    def answer_key(self) -> str:
        return json.dumps(self.answer, sort_keys=True)

    @cached_property
    def key(self) -> str:
        return combined([self.answer_key, *self.metrics_key, str(self.keep_scores)])[:32]

    def differences(self, old: "Identity", held: set[str]) -> list[str]:
        """In words, why this would not give all of ``old``, whose variables are ``held``."""
        if old.answer["learner"] != self.answer["learner"]:
            return [f"the learner {old.answer['learner']} is gone"]
        was, now = old.answer, self.answer
        changed = [key for key in was | now if was.get(key) != now.get(key)]
        retyped = [key for key in changed if key.endswith(".type")]
        found = [
            _difference(key, was, now)
            for key in changed
            if not any(key != other and key.startswith(other[:-4]) for other in retyped)
        ]
        for metric, variables in old.metrics.items():
            if metric not in self.metrics and (variables is None or held.intersection(variables)):
                found.append(f"the metric {json.loads(metric)['.type']} is gone, or has changed")
        return found + ["keep_scores was true and is now false"] * (
            old.keep_scores > self.keep_scores
        )


def identities(settings: Settings) -> Iterator[Identity]:
    """The identity of each learner at each point, learners fastest."""
    components = [
        {"type": each["type"], "source code": each["code"], **_by_content(each["parameters"])}
        for each in settings["components"]
    ]
    study = {"seed": settings["seed"], "numerics": settings["numerics"]}
    for index, point in enumerate(settings["points"]):
        if "streams" in settings:
            study["streams"] = settings["streams"][index]
        for learner in settings["learners"]:
            own, answer = f"learners.{learner}.", {"learner": learner, **study}
            metrics: dict[str, dict[str, Any]] = {}
            for slot, position in point.items():
                if slot.startswith("learners.") and not slot.startswith(own):
                    continue
                values = components[position].items()
                if metric := slot.startswith(own) and _METRIC.match(slot, len(own)):
                    inner = {f"{slot[metric.end() :]}.{key}": value for key, value in values}
                    metrics.setdefault(slot[: metric.end()], {}).update(inner)
                elif slot.startswith(f"{own}defaults."):
                    # By code alone, so that a new built-in kind of scores changes no identity.
                    codes = {
                        *answer.get(f"{own}defaults.source code", ()),
                        dict(values)["source code"],
                    }
                    answer[f"{own}defaults.source code"] = sorted(codes)
                else:
                    answer |= {f"{slot}.{key}": value for key, value in values}
            variables, counted = {}, set()
            for slot, each in metrics.items():
                text = json.dumps(each, sort_keys=True)
                variables[text] = settings["components"][point[slot]].get("variables")
                counted.add(each[".source code"] if slot.startswith(f"{own}defaults.") else text)
            yield Identity(answer, variables, sorted(counted), settings["keep_scores"])


def _by_content(value: Any) -> Any:
    """A file is the same wherever it is moved, and a number whether or not it has a point."""
    if isinstance(value, dict):
        kept = (key for key in value if key != "file" or "sha256" not in value)
        return {key: _by_content(value[key]) for key in kept}
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return [_by_content(each) for each in value] if isinstance(value, list) else value


def _difference(key: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    slot, _, last = key.rpartition(".")
    was, now = old.get(key), new.get(key)
    if key == "numerics":
        return f"this netsim gives other numbers (numerics {now}, and they had {was})"
    if key == "streams":
        return "their point is gone from the sweep"
    if last == "source code":
        return f"the source code of {old.get(f'{slot}.type', 'a default')} ({slot}) has changed"
    if "sha256" in json.dumps([was, now]):
        return f"the contents of {key} have changed"
    if was is False and last in ("prepare", "detect_filters"):
        return f"{key} was false and is now true (to keep them, add --set {key}=false)"
    was, now = ("unset" if x is None else x if key == "seed" else shown(x) for x in (was, now))
    return f"{key} was {was} and is now {now}"
