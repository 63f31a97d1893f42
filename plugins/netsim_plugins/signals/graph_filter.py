"""White inputs, passed through a graph filter."""

import math
from functools import partial
from typing import Any, Literal

import attrs
import numpy as np
from attrs.validators import ge, lt
from numpy.random import Generator
from numpy.typing import NDArray

from netsim import (
    Graph,
    InputError,
    Operator,
    Signal,
    SignalProcess,
    parameter,
    require_memory,
    whole_or_inf,
)
from netsim_plugins.signals.filtered.excitation import Excitation
from netsim_plugins.signals.filtered.gain import Gain, source_matrix
from netsim_plugins.signals.filtered.signal import Filtered

# The inputs of white excitation have a nodes × nodes covariance, which a large graph can't afford.
_MOST_WHITE_INPUTS = 2000


@attrs.frozen(kw_only=True)
class GraphFilter(SignalProcess):
    """Excite a few nodes and filter the result: ``y = H B z + noise``, anew at each step.

    ``H`` is the policy's matrix, usually from ``filter``. Each of the ``sources`` columns of ``B``
    has three nodes, with weights uniform on [0.1, 1]. ``placement`` puts them anywhere (random), in
    the core (central), outside it (regular), or one in and two out (mixed). In a graph with no node
    attribute ``core``, the most central tenth stands in.

    The inputs ``z`` are independent, of unit variance, and known to the estimators that ask. With
    no ``sources``, every node has its own input, and these are known up to 2,000 nodes.

    ``sampler = "moments"`` draws the sample covariances with no path, at a cost that does not grow
    with ``samples``. It needs Gaussian inputs, and is exact at lag 0.
    """

    type_name = "graph_filter"

    samples: float = parameter(
        100_000, "Number of samples; inf gives the true covariances.", ge(2), whole_or_inf
    )
    sources: int | None = parameter(None, "Number of inputs. Left out, B is the identity.", ge(1))
    placement: Literal["random", "central", "regular", "mixed"] = parameter(
        "random", "Which nodes the sources act on."
    )
    noise: float = parameter(
        0.0, "Standard deviation of white Gaussian noise on each node.", ge(0), lt(1e100)
    )
    distribution: Literal["gaussian", "laplace", "sparse"] = parameter(
        "gaussian", "Of the inputs; sparse is zero nine times in ten, and else exponential."
    )
    sampler: Literal["path", "moments"] = parameter(
        "path", "Simulate every sample, or draw only the sample covariances."
    )

    def __attrs_post_init__(self) -> None:
        if self.sources is None and self.placement != "random":
            raise InputError(f"placement is {self.placement!r}, but there are no sources to place")
        if self.sources and self.sources >= self.samples:
            raise InputError(
                f"there must be more samples than sources, got {self.samples:,.0f} samples "
                f"and {self.sources:,} sources"
            )
        drawn = self.sampler == "moments" and self.samples < math.inf
        if drawn and self.distribution != "gaussian":
            raise InputError(
                f'sampler = "moments" needs Gaussian inputs, got {self.distribution}; '
                'set sampler = "path"'
            )

    def simulate(self, operator: Operator, graph: Graph, rng: Generator) -> Signal:
        gain = Gain(operator, self._sources(graph, rng))
        seed = int(rng.integers(2**63))
        white = partial(Excitation, rows=min(max(2**22 // graph.n, 16), 2048), samples=self.samples)
        return Filtered(
            gain=gain,
            inputs=white(distribution=self.distribution, width=gain.inputs, seed=(seed, 0)),
            disturbance=white(distribution="gaussian", width=graph.n, seed=(seed, 1)),
            noise=self.noise,
            moments=self.sampler == "moments",
            labels=graph.labels,
            input_labels=self._input_labels(graph),
        )

    def _sources(self, graph: Graph, rng: Generator) -> NDArray[Any] | None:
        if self.sources is None:
            return None
        if self.sources > graph.n:
            raise InputError(
                f"there are more sources than nodes: sources is {self.sources:,}, "
                f"and the graph has {graph.n:,} nodes"
            )
        what = f"{self.sources:,} sources on {graph.n:,} nodes"
        require_memory(64 * graph.n * self.sources, what)
        return source_matrix(graph, self.sources, self.placement, rng)

    def _input_labels(self, graph: Graph) -> NDArray[Any] | None:
        if self.sources is None:
            return graph.labels if graph.n <= _MOST_WHITE_INPUTS else None
        return np.array([f"z{index}" for index in range(self.sources)], object)
