"""A scenario once it has been checked."""

from pathlib import Path
from typing import Any

import attrs
from numpy.typing import NDArray

from netsim.components.catalogue import Entry
from netsim.interfaces import Component
from netsim.results.outline import dimension_name
from netsim.trial.trial import Point

SIMULATION = ("graph", "policy", "signal")
STAGES = (*SIMULATION, "data", "observer")


@attrs.frozen(eq=False)
class Axis:
    """A swept key, or ``case``: the values as they were given, and their labels in the dataset."""

    key: str
    values: list[Any]
    labels: NDArray[Any]

    @property
    def dimension(self) -> str:
        return dimension_name(self.key)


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
    plot: dict[str, Any]
    labels: dict[str, str]
    """What figures and tables call each learner that has a ``label``."""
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
