"""The JSON Schema of a scenario.

A scenario is a tree of places. Each can be reached by tables, by a quoted dotted key, or by any mix
of the two, and a sweep holds the same tree with lists for values. So the tree is made once, and
each table's keys are listed from it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, get_origin

import attrs

from netsim.components.catalogue import Entry
from netsim.components.reference import headline
from netsim.components.schema import (
    Schema,
    any_of,
    in_any_case,
    literal,
    one_of_names,
    one_or_list,
    parameter_schema,
    type_schema,
)
from netsim.components.discovery import BUILT_IN, Plugin
from netsim.interfaces import INTERFACES
from netsim.measured.data import MeasuredData
from netsim.parameters import LISTS, Parameter, options, parameters_of
from netsim.scenario import plot_keys
from netsim.scenario.model import STAGES
from netsim.scenario.tuning import TUNE_KEYS

_NAME, _INDEX, _FREE = "[^.]+", "[0-9]+", "(free)"
"""Keys that stand for any name, for a place in a list, and for a variable of formulas."""
_DEEPEST_NESTING = 1
"""How often a dotted key is followed into a component's own kind. Beyond that, anything passes."""

STUDY_KEYS: dict[str, tuple[Schema, str]] = {
    "name": ({"type": "string"}, "The result is results/NAME.nc. By default, the file's name."),
    "seed": ({"type": ["integer", "string"], "minimum": 0, "pattern": "^[0-9]+$"}, "Of every random stream."),
    "runs": ({"type": "integer", "minimum": 1}, "Trials at each point of the sweep."),
    "keep_scores": ({"type": "boolean"}, "Store each learner's scores and decisions too."),
    "plugins": (type_schema(list[Path]), "Python files with components of your own."),
}
_TUNE_DOCS = {
    "metric": "The variable that the candidates are judged by.",
    "runs": "How many runs judge them. These are kept apart from the reported ones.",
    "better": "Which way is better, for a variable that doesn't say.",
}


@attrs.define(eq=False)
class _Place:
    """A key of a scenario. Its value is ``plain``, or else a table of its ``children``."""

    name: str
    doc: str = ""
    plain: Schema | None = None
    children: dict[str, _Place] = attrs.Factory(dict)
    by_type: list[Schema] = attrs.Factory(list)
    """What more holds of a component's table, once its type is known."""

    @property
    def reference(self) -> Schema:
        return {"$ref": f"#/definitions/{self.name}"}

    def paths(self, seen: tuple[_Place, ...] = ()) -> Iterator[tuple[list[str], _Place | None]]:
        """Each way down from here. ``None`` is whatever lies below the deepest nesting."""
        for key, child in self.children.items():
            yield [key], child
            if (seen := (*seen, self) if self not in seen[-1:] else seen).count(child) > _DEEPEST_NESTING:
                yield [key, ".+"], None
            else:
                yield from (([key, *rest], place) for rest, place in child.paths(seen))


def scenario_schema(entries: Sequence[Entry]) -> Schema:
    raise NotImplementedError
