"""A scenario once it has been checked."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
from numpy.typing import NDArray

from netsim.interfaces import Clusterer, Component, Estimator, Metric
from netsim.registry.catalogue import Entry

SIMULATION = ("graph", "policy", "signal")
STAGES = (*SIMULATION, "data", "observer")
RESERVED_NAMES = {
    *("case", "learner", "run", "target", "source", "node", "input", "statistic"),
    *("seconds", "status", "note", "note_id", "note_text", "failed", "skipped", "pending"),
    *("score", "strength", "selected", "q_value", "truth", "influence", "node_label"),
    *("method", "tolerance", "drop"),  # ``Dataset.sel`` takes these for its own arguments.
}


@attrs.frozen(eq=False)
class Learner:
    """An estimator, its clusterer and its metrics. ``None`` waits for the kind of the scores."""

    name: str
    estimator: Estimator
    clusterer: Clusterer | None
    metrics: tuple[Metric, ...] | None


@attrs.frozen(eq=False)
class Point:
    """One point of the sweep. ``stages`` has the observer, and the simulation or else ``data``."""

    stages: dict[str, Any]
    learners: tuple[Learner, ...]

    def slots(self) -> Iterator[tuple[str, Component]]:
        """Each component, under its key in the scenario."""
        yield from self.stages.items()
        for learner in self.learners:
            yield f"learners.{learner.name}.estimator", learner.estimator
            if learner.clusterer:
                yield f"learners.{learner.name}.clusterer", learner.clusterer
            for index, metric in enumerate(learner.metrics or ()):
                yield f"learners.{learner.name}.metrics.{index}", metric


@attrs.frozen(eq=False)
class Axis:
    """A swept key, or ``case``: the values as they were given, and their labels in the dataset."""

    key: str
    values: list[Any]
    labels: NDArray[Any]

    @property
    def dimension(self) -> str:
        return dimension_name(self.key)


def dimension_name(key: str) -> str:
    """``graph.n`` is ``graph_n``: a name that netCDF accepts and Python can use as a keyword."""
    return "".join(each if each.isalnum() else "_" for each in key)


@attrs.frozen(eq=False, kw_only=True)
class Scenario:
    """All that a study needs. ``points`` runs through the grid of ``axes``, the last fastest."""

    name: str
    title: str
    """How messages name it."""
    text: str
    folder: Path
    seed: int
    runs: int
    keep_scores: bool
    plot: dict[str, str]
    axes: list[Axis]
    points: list[Point]
    formulas: set[str]
    """The keys that a formula sets."""
    entries: dict[type[Component], Entry]
    """Where each class in use comes from."""
    files: dict[Path, str]
    """The SHA-256 of each data file."""

    @property
    def learners(self) -> list[str]:
        return [learner.name for learner in self.points[0].learners]
