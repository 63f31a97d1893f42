"""The seven steps of a trial. A component is a frozen attrs class that implements one of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import attrs

if TYPE_CHECKING:
    import networkx as nx
    from numpy.random import Generator
    from numpy.typing import NDArray

    from netsim.scores.scores import Decision, Scores
    from netsim.values.graph import Graph
    from netsim.values.observation import Needs, Observation
    from netsim.values.operator import Operator, Truth
    from netsim.values.signal import Signal


class Component:
    """A named step with parameters. It holds no state, and draws only from the ``rng`` it gets.

    >>> isinstance(netsim.component("estimator", "granger"), netsim.Component)
    True
    """

    kind: ClassVar[str]
    type_name: ClassVar[str]
    numerics: ClassVar[int] = 1
    """Raised whenever a seed's numbers change. It stands for the code of a built-in."""


class GraphModel(Component, ABC):
    """Draws the hidden network.

    >>> netsim.component("graph", "erdos_renyi", n=5, p=1).generate(np.random.default_rng(0))
    <Graph: 5 nodes, 10 undirected edges>
    """

    kind = "graph"

    @abstractmethod
    def generate(self, rng: Generator) -> Graph | nx.Graph:
        """Draw a graph. A networkx graph is read without its weights."""


class CombinationPolicy(Component, ABC):
    """Turns a graph into the matrix that drives the signal.

    >>> pair, rng = netsim.Graph.from_edges(2, [0], [1]), np.random.default_rng(0)
    >>> netsim.component("policy", "laplacian", rho=0.5).combine(pair, rng).spectral_radius
    0.5
    """

    kind = "policy"

    @abstractmethod
    def combine(self, graph: Graph, rng: Generator) -> Operator:
        """Weigh the graph. A dense or sparse square array will do."""


class SignalProcess(Component, ABC):
    """Puts a signal on the nodes.

    >>> pair, rng = netsim.Graph.from_edges(2, [0], [1]), np.random.default_rng(0)
    >>> process = netsim.component("signal", "var", samples=100)
    >>> process.simulate(netsim.Operator(0.4 * pair.adjacency), pair, rng).probe([0, 1])
    <Observation: 2 nodes, 100 samples>
    """

    kind = "signal"

    @abstractmethod
    def simulate(
        self, operator: Operator, graph: Graph, rng: Generator
    ) -> Signal | NDArray[Any] | Callable[[], Iterable[NDArray[Any]]]:
        """Give a ``Signal``, a ``time × nodes`` array, or a function that yields such blocks."""


class Observer(Component, ABC):
    """Chooses the nodes that are probed, and how they are measured.

    >>> chain, rng = netsim.Graph.from_edges(3, [0, 1], [1, 2]), np.random.default_rng(0)
    >>> observer = netsim.component("observer", "nodes", nodes=[2, 0])
    >>> observer.observe(netsim.ArraySignal(np.eye(3)), chain, rng).labels
    array([2, 0])
    """

    kind = "observer"

    @abstractmethod
    def observe(self, signal: Signal, graph: Graph, rng: Generator) -> Observation:
        """Give ``signal.probe(nodes)``, or any observation whose labels name its nodes."""


class Estimator(Component, ABC):
    """Scores pairs or nodes from an observation alone.

    ``gives`` may declare what the scores hold: their kind, such as ``"edges"`` or ``"nodes"``, and
    any of ``"errors"``, ``"p_values"`` and their further arrays. A clusterer or metric that doesn't
    fit is then refused before any trial.

    >>> rng = np.random.default_rng(0)
    >>> observation = netsim.ArraySignal(rng.normal(size=(50, 3))).probe([0, 1, 2])
    >>> netsim.component("estimator", "granger").estimate(observation, rng)
    <EdgeScores: 6 scores on 3 nodes>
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
        """Give ``EdgeScores``, ``NodeScores`` or another kind of ``Scores``."""


class Clusterer(Component, ABC):
    """Selects among scores. ``requires`` lists what they must hold, as ``Estimator.gives`` does.

    >>> scores = netsim.NodeScores([0.1, 0.7, 0.2], ["a", "b", "c"])
    >>> netsim.component("clusterer", "top", count=1).split(scores).selected
    array([False,  True, False])
    """

    kind = "clusterer"
    requires: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def split(self, scores: Scores) -> Decision | NDArray[Any]:
        """Give a ``Decision``, or one boolean for each entry of ``scores.strength``."""


@attrs.frozen
class Variable:
    """A number that a metric reports. A share lies between 0 and 1.

    ``better`` tells a tuning and a table whether a ``"higher"`` or a ``"lower"`` value is better.

    >>> wrong = netsim.Variable("wrong", "share of pairs misjudged", share=True, better="lower")
    """

    name: str
    long_name: str
    share: bool = False
    better: Literal["higher", "lower"] | None = attrs.field(
        default=None, validator=attrs.validators.in_(("higher", "lower", None))
    )


class Metric(Component, ABC):
    """Compares a learner's answer with the truth. Its first two variables are shown first.

    >>> [each.name for each in netsim.component("metric", "edge_recovery").variables[:2]]
    ['exact_recovery', 'f1']
    """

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
