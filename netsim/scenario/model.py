"""A scenario once it has been checked."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.components.catalogue import Entry
from netsim.interfaces import Component
from netsim.results.outline import dimension_name
from netsim.trial.learning import Learner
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


@attrs.frozen(eq=False)
class Tuning:
    """How a learner is tuned. Its candidates run through the grid of ``axes``, the last fastest."""

    learner: str
    axes: list[Axis]
    """Their keys start within the learner, as ``estimator.lags`` does."""
    metric: str
    better: str | None
    runs: int
    candidates: list[list[Learner]] = attrs.Factory(list)
    """By point, the learner that each candidate makes."""

    @property
    def size(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes)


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
    """Until it is tuned, a learner stands here as its first candidate."""
    tunings: list[Tuning]
    moved: Callable[[int, str, Any], Point]
    """Gives the point at an index with another value for one key, or raises ``InputError``."""
    formulas: set[str]
    """The keys that a formula sets."""
    entries: dict[type[Component], Entry]
    """Where each class in use comes from."""
    files: dict[Path, str]
    """The SHA-256 of each data file."""

    @property
    def learners(self) -> list[str]:
        return [learner.name for learner in self.points[0].learners]

    def listing(self, points: list[Point], **changes: Any) -> "Scenario":
        """This scenario with any points, which need form no grid."""
        axis = Axis("point", list(range(len(points))), np.arange(len(points)))
        return attrs.evolve(self, axes=[axis], points=points, **changes)
