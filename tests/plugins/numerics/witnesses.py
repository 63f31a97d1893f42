"""A plugin file whose components record what the framework hands them."""

import attrs
import numpy as np

import netsim


@attrs.frozen
class Dots(netsim.GraphModel):
    """Four nodes, and one random edge."""

    type_name = "witness_graph"

    def generate(self, rng):
        netsim.record("seen_graph_stream", rng.random())
        return netsim.Graph.from_edges(4, [0], [rng.integers(1, 4)])


@attrs.frozen
class Scaled(netsim.CombinationPolicy):
    """The adjacency matrix, at a random scale."""

    type_name = "witness_policy"

    def combine(self, graph, rng):
        netsim.record("seen_policy_stream", scale := rng.random())
        return scale * graph.adjacency


@attrs.frozen
class Walks(netsim.SignalProcess):
    """Random walks far from zero, as one array or in blocks of several lengths."""

    type_name = "witness_signal"
    in_blocks: bool = False

    def simulate(self, operator, graph, rng):
        values = 50 + rng.normal(size=(300, graph.n)).cumsum(axis=0)
        return (lambda: np.split(values, [1, 3, 200])) if self.in_blocks else values


@attrs.frozen
class Noisy(netsim.Observer):
    """All the nodes in a random order, through measurement noise."""

    type_name = "witness_observer"
    noise: float = 0.0

    def observe(self, signal, graph, rng):
        return signal.probe(rng.permutation(graph.n), noise=self.noise, rng=rng)


@attrs.frozen
class Reader(netsim.Estimator):
    """Its scores are the covariance at one lag."""

    type_name = "witness_estimator"
    needs = netsim.Needs(lag=3, series=True)
    lag: int = 0

    def estimate(self, observation, rng):
        series = np.nan_to_num(observation.series())
        netsim.record("seen_learner_stream", rng.random())
        netsim.record("seen_samples", observation.samples)
        netsim.record("seen_series", np.cos(np.arange(series.size)) @ series.ravel())
        netsim.record("seen_variance", observation.covariance(self.lag).trace())
        return netsim.EdgeScores(observation.covariance(self.lag), observation.labels)


@netsim.hookimpl
def netsim_components():
    return [Dots, Scaled, Walks, Noisy, Reader]
