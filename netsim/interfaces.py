"""The seven steps of a trial. A component is a frozen attrs class that implements one of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import attrs

if TYPE_CHECKING:
    import networkx as nx
    from numpy.random import Generator
    from numpy.typing import NDArray

    from netsim.values.decision import Decision
    from netsim.values.graph import Graph
    from netsim.values.observation import Needs, Observation
    from netsim.values.operator import Operator
    from netsim.values.scores import Scores
    from netsim.values.signal import Signal
    from netsim.values.truth import Truth


class Component:
    """A named step with parameters. It holds no state, and draws only from the ``rng`` it gets."""

    kind: ClassVar[str]
    type_name: ClassVar[str]
    numerics: ClassVar[int] = 1
    """Raised whenever a seed's numbers change. It stands for the code of a built-in."""


class GraphModel(Component, ABC):
    """Draws the hidden network."""

    kind = "graph"

    @abstractmethod
    def generate(self, rng: Generator) -> Graph | nx.Graph:
        """Draw a graph. A networkx graph is read without its weights."""


class CombinationPolicy(Component, ABC):
    """Turns a graph into the matrix that drives the signal."""

    kind = "policy"

    @abstractmethod
    def combine(self, graph: Graph, rng: Generator) -> Operator:
        """Weigh the graph. A dense or sparse square array will do."""


class SignalProcess(Component, ABC):
    """Puts a signal on the nodes."""

    kind = "signal"

    @abstractmethod
    def simulate(
        self, operator: Operator, graph: Graph, rng: Generator
    ) -> Signal | NDArray[Any] | Callable[[], Iterable[NDArray[Any]]]:
        """Give a ``Signal``, a ``time × nodes`` array, or a function that yields such blocks."""


class Observer(Component, ABC):
    """Chooses the nodes that are probed."""

    kind = "observer"

    @abstractmethod
    def observe(self, signal: Signal, graph: Graph, rng: Generator) -> Observation:
        """Give ``signal.probe(nodes)``."""


class Estimator(Component, ABC):
    """Scores pairs or nodes from an observation alone.

    ``gives`` may declare what the scores hold: ``"edges"`` or ``"nodes"``, and any of ``"errors"``
    and ``"p_values"``. A clusterer or metric that doesn't fit is then refused before any trial.
    """

    kind = "estimator"
    gives: ClassVar[tuple[str, ...]] = ()
    default_clusterer: ClassVar[str | None] = None
    default_metric: ClassVar[str | None] = None

    @property
    def needs(self) -> Needs:
        """What ``estimate`` asks of an observation. A class attribute will do."""
        from netsim.values.observation import Needs

        return Needs()

    @abstractmethod
    def estimate(self, observation: Observation, rng: Generator) -> Scores:
        """Give ``EdgeScores`` or ``NodeScores``."""


class Clusterer(Component, ABC):
    """Selects among scores. ``requires`` lists what they must hold, as ``Estimator.gives`` does."""

    kind = "clusterer"
    requires: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def split(self, scores: Scores) -> Decision | NDArray[Any]:
        """Give a ``Decision``, or one boolean for each entry of ``scores.strength``."""


@attrs.frozen
class Variable:
    """A figure that a metric reports. A share lies between 0 and 1."""

    name: str
    long_name: str
    share: bool = False


class Metric(Component, ABC):
    """Compares a learner's answer with the truth. Its first two variables are shown first."""

    kind = "metric"
    requires: ClassVar[tuple[str, ...]] = ()
    variables: ClassVar[Sequence[Variable]] = ()

    @abstractmethod
    def measure(self, truth: Truth, scores: Scores, decision: Decision) -> dict[str, float]:
        """Give a number for each of ``variables``; NaN where one is undefined."""

    def target(self, truth: Truth, scores: Scores) -> NDArray[Any] | None:
        """The right answer for each score, which ``keep_scores`` stores as ``truth``."""
        return None


def misfit(user: Clusterer | Metric, estimator: Estimator, gives: Sequence[str]) -> str | None:
    """Why a clusterer or metric cannot take what an estimator gives, if it cannot."""
    words = {
        "edges": "scores of pairs",
        "nodes": "scores of nodes",
        "errors": "unbiased scores with standard errors",
        "p_values": "p-values",
    }
    lacking = [words.get(each, each) for each in user.requires if each not in gives]
    if not lacking:
        return None
    return (
        f"the {user.kind} {user.type_name} needs {' and '.join(lacking)}, "
        f"which {estimator.type_name} does not give"
    )


INTERFACES: dict[str, type[Component]] = {
    each.kind: each
    for each in (
        GraphModel,
        CombinationPolicy,
        SignalProcess,
        Observer,
        Estimator,
        Clusterer,
        Metric,
    )
}
