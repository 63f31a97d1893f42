"""The JSON Schema of a scenario.

A scenario is a tree of places. A sweep, a tuning and ``[[set]]`` hold parts of the same tree with
lists for values, so it is made once, from the components' declarations.
"""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_origin

from netsim.components.catalogue import Entry
from netsim.components.reference import headline
from netsim.components.schema import (
    Schema,
    any_of,
    in_any_case,
    one_or_list,
    parameter_schema,
    type_schema,
)
from netsim.interfaces import INTERFACES
from netsim.measured.data import MeasuredData
from netsim.parameters import LISTS, Parameter, options, parameters_of
from netsim.scenario import plot_keys
from netsim.scenario.model import STAGES
from netsim.scenario.places import ANYTHING, INDEX, NAME, REST, Place
from netsim.scenario.tuning import TUNE_KEYS

_NUMBER = type_schema(float)

STUDY_KEYS: dict[str, tuple[Schema, str]] = {
    "name": ({"type": "string"}, "The result is results/NAME.nc. By default, the file's name."),
    "seed": (
        {"type": ["integer", "string"], "minimum": 0, "pattern": "^[0-9]+$"},
        "Of every random stream.",
    ),
    "runs": ({"type": "integer", "minimum": 1}, "Trials at each point of the sweep."),
    "keep_scores": ({"type": "boolean"}, "Store each learner's scores and decisions too."),
    "plugins": (type_schema(list[Path]), "Python files with components of your own."),
}
_TUNE_DOCS = {
    "metric": "The variable that the candidates are judged by.",
    "runs": "How many runs judge them. These are kept apart from the reported ones.",
    "better": "Which way is better, for a variable that doesn't say.",
}


def scenario_schema(entries: Sequence[Entry]) -> Schema:
    """The schema of a scenario that may use these components."""
    tree = _Tree(entries)
    root = tree.scenario().schema()
    definitions = {each.name: each.schema() for each in [*tree.places.values(), ANYTHING]}
    about = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A netsim scenario"}
    return about | root | {"definitions": definitions}


class _Tree:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.places: dict[str, Place] = {}
        for kind in INTERFACES:  # All are there before any is filled in, since they nest.
            self._add(kind, inspect.cleandoc(INTERFACES[kind].__doc__ or "").partition("\n")[0])
        for kind in INTERFACES:
            self._fill(self.places[kind], [x for x in entries if x.component.kind == kind])
        data = self._add("data", "Measured series, in place of a graph, a policy and a signal.")
        for key, each in parameters_of(MeasuredData).items():
            data.children[key] = self._parameter(f"data.{key}", [each])

    def _add(self, name: str, doc: str = "", plain: Schema | None = None, **more: Any) -> Place:
        return self.places.setdefault(name, Place(name, doc, plain, **more))

    def _table(self, name: str, doc: str, children: dict[str, Place], **more: Any) -> Place:
        return self._add(name, doc, children=children, **more)

    def _fill(self, place: Place, entries: list[Entry]) -> None:
        names = [{"const": each.name, "description": headline(each)} for each in entries]
        spellings = {x: f"^({in_any_case(x.name)}|{in_any_case(x.qualified)})$" for x in entries}
        loosely = {"type": "string", "pattern": "|".join(spellings.values())}
        named = self._add(
            f"{place.name}.type", "`netsim list` shows them.", any_of([*names, loosely])
        )
        place.plain, place.children["type"] = named.reference, named
        declared: dict[str, list[Parameter]] = {}
        for entry, spelling in spellings.items():
            own = {}
            for key, each in parameters_of(entry.component).items():
                declared.setdefault(key, []).append(each)
                own[key] = self._value(each)
            typed = {"properties": {"type": {"pattern": spelling}}, "required": ["type"]}
            table = {"properties": {"type": {}, **own}, "patternProperties": {r"\.": {}}}
            place.by_type.append({"if": typed, "then": table | {"additionalProperties": False}})
        for key, alike in declared.items():
            place.children[key] = self._parameter(f"{place.name}.{key}", alike)

    def _nested(self, parameter: Parameter) -> Place | None:
        if not parameter.nests or (place := self.places.get(parameter.nests.kind)) is None:
            return None
        several = any(get_origin(each) in LISTS for each in options(parameter.type))
        return self._list_of(place) if several else place

    def _list_of(self, place: Place) -> Place:
        plain = one_or_list(place.reference)
        return self._add(f"{place.name}-list", plain=plain, children={INDEX: place})

    def _value(self, parameter: Parameter) -> Schema:
        nested = self._nested(parameter)
        return nested.reference if nested else parameter_schema(parameter)

    def _parameter(self, name: str, alike: list[Parameter]) -> Place:
        """A key where the type is not known, and so any of these parameters may be meant."""
        first, *others = nests = {self._nested(each) for each in alike}
        if first and not others:
            return first
        values = [self._value(each) for each in alike]
        about = ("description", "default")
        plain = any_of({key: x[key] for key in x if key not in about} for x in values)
        docs = list(dict.fromkeys(each.doc.replace("``", "`") for each in alike))
        origins = {get_origin(x) or x for each in alike for x in options(each.type)}
        inner = {}
        if origins & {dict, Mapping, Any} or any(nests):
            inner[REST] = ANYTHING
        elif origins & {*LISTS}:
            inner[INDEX] = ANYTHING
        return self._add(name, "\n\n".join(docs[:3]), plain, children=inner)

    def _swept(self, place: Place, or_one: bool = False) -> Place:
        """The same place, holding a list of values; with ``or_one``, or just one of them."""
        if (name := f"{place.name}-{'set' if or_one else 'swept'}") not in self.places:
            values = {"type": "array", "items": place.reference, "minItems": 1}
            swept = self._add(name, plain=any_of([values, *[place.reference] * or_one]))
            swept.accepts = f"{or_one} {place.accepts}"
            swept.children = {key: self._swept(x, or_one) for key, x in place.children.items()}
        return self.places[name]

    def _learners(self) -> Place:
        parts = {kind: self.places[kind] for kind in ("estimator", "clusterer")}
        tune = {key: self._swept(each) for key, each in parts.items()}
        for key, wanted in TUNE_KEYS.items():
            tune[key] = self._add(f"tune.{key}", _TUNE_DOCS[key], type_schema(wanted))
        learner = parts | {
            "metrics": self._list_of(self.places["metric"]),
            "label": self._add("label", "Its name in figures and tables.", {"type": "string"}),
            "tune": self._table("tune", "Candidates to choose from.", tune, offers_dots=True),
        }
        one = self._table("learner", "An estimator, and a clusterer for its scores.", learner)
        return self._table("learners", "The methods to compare, by name.", {NAME: one})

    def scenario(self) -> Place:
        point = {stage: self.places[stage] for stage in STAGES}
        point |= {"learners": self._learners(), "metrics": self._list_of(self.places["metric"])}
        plot = {
            key: self._add(f"plot.{key}", doc, type_schema(wanted))
            for key, (wanted, doc) in plot_keys.DECLARED.items()
        }
        case = self._table("case", "Settings that change together.", point)
        numbers = {"type": "array", "items": _NUMBER, "minItems": 1}
        swept = {key: self._swept(each) for key, each in point.items()}
        study = {key: self._add(key, doc, plain) for key, (plain, doc) in STUDY_KEYS.items()}
        study |= {
            "plot": self._table("plot", "What `netsim plot` draws, and how.", plot),
            "cases": self._table(
                "cases",
                "By name, the values of the dimension case.",
                {NAME: case},
                rest=case.reference,
            ),
            "sweep": self._table(
                "sweep", "Every combination is run.", swept, free=numbers, offers_dots=True
            ),
        }
        pinned = {key: self._swept(each, or_one=True) for key, each in point.items()}
        changes = self._table("changes", "", study | pinned, free=one_or_list(_NUMBER))
        stated = self._add("set", "Changes, as --set gives them.", one_or_list(changes.reference))
        return Place("scenario", children=study | point | {"set": stated})
