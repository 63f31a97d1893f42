"""A signal process that is given by its equations."""

import math
import warnings
from abc import abstractmethod

import attrs
from attrs.validators import ge
from numpy.random import Generator

from netsim.dynamics.equations import Chain, Flow
from netsim.dynamics.trajectory import Trajectory
from netsim.errors import InputError, NetsimWarning
from netsim.interfaces import SignalProcess
from netsim.parameters import parameter
from netsim.values.graph import Graph
from netsim.values.operator import Operator
from netsim.values.signal import Signal

_MOST_SUBSTEPS = 10_000


@attrs.frozen(kw_only=True)
class DynamicalSystem(SignalProcess):
    """A signal process that gives its equations, and leaves the stepping to netsim.

    The signal is compiled, streamed in blocks, and checked for runs that blow up or stand still.

    >>> def drift(t, state, coupling, constants, scratch, out):
    ...     coupling.apply(state, out)
    ...     for k in range(state.shape[1]):
    ...         out[0, k] -= state[0, k] ** 3
    >>> class Cubic(netsim.DynamicalSystem):
    ...     def equations(self, operator, rng):
    ...         return netsim.Flow(drift=drift, coupling=operator.sparse, start=[0, 0], fastest=5)
    >>> graph = netsim.Graph.from_edges(2, [0], [1])
    >>> operator, rng = netsim.Operator(graph.adjacency), np.random.default_rng(0)
    >>> Cubic(samples=50, recordings=3).simulate(operator, graph, rng).lengths
    (50, 50, 50)
    """

    samples: int = parameter(4000, "Number of samples in each recording.", ge(2))
    recordings: int = parameter(1, "Number of recordings, each from a fresh start.", ge(1))
    burn_in: int | None = parameter(
        None, "Samples discarded before each recording; by default, enough to settle.", ge(0)
    )

    @abstractmethod
    def equations(self, operator: Operator, rng: Generator) -> Flow | Chain:
        """The system on this matrix. What is drawn here holds for all the recordings."""

    def simulate(self, operator: Operator, graph: Graph, rng: Generator) -> Signal:
        equations = self.equations(operator, rng)
        if not isinstance(equations, Flow | Chain):
            raise InputError("its equations must return a netsim.Flow or a netsim.Chain")
        _check_integration_step(equations)
        settled = math.ceil(equations.settling / equations.step)
        return Trajectory(
            equations=equations,
            labels=graph.labels,
            rows=self.samples,
            recordings=self.recordings,
            burn_in=settled if self.burn_in is None else self.burn_in,
            seed=int(rng.integers(2**63)),
        )


def _check_integration_step(equations: Flow | Chain) -> None:
    if equations.steps_per_sample > _MOST_SUBSTEPS:
        raise InputError(
            f"each sample would take {equations.steps_per_sample:,} integration steps, and at most "
            f"{_MOST_SUBSTEPS:,} are allowed; shorten the step, or slow the system's rates"
        )
    if equations.dt * equations.fastest > 1:
        warnings.warn(
            f"substeps = {equations.substeps} is too few to follow the fastest changes, so the "
            f"series may be wrong; raise it to {equations.enough_substeps}, or leave it out",
            NetsimWarning,
            stacklevel=3,
        )
