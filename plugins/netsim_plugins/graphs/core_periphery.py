"""A dense core in a sparse periphery."""

import attrs
import numpy as np
from attrs.validators import ge, le
from numpy.random import Generator

from netsim import Graph, GraphModel, InputError, parameter
from netsim_plugins.graphs.draws import connected_parameter, first_fit
from netsim_plugins.graphs.pairs import block_edges, require_joinable

_REMEDY = "raise p or p_mixed"


@attrs.frozen(kw_only=True)
class CorePeriphery(GraphModel):
    """Join a small core densely, and the other nodes sparsely.

    The node attribute ``core`` marks the core. Its nodes are at random positions, so that a tie
    broken by position cannot pass for a right answer.
    """

    type_name = "core_periphery"

    n: int = parameter(100, "Number of nodes.", ge(2))
    core: int = parameter(10, "Number of nodes in the core.", ge(1))
    p: float = parameter(0.05, "Probability of an edge within the periphery.", ge(0), le(1))
    p_core: float = parameter(1.0, "Probability of an edge within the core.", ge(0), le(1))
    p_mixed: float | None = parameter(
        None, "Probability of an edge between the two; min(4p, 1) if left out.", ge(0), le(1)
    )
    connected: bool = connected_parameter()

    def __attrs_post_init__(self) -> None:
        if self.core >= self.n:
            raise InputError(f"core must be below n, which is {self.n}, got {self.core}")
        if self.connected:
            require_joinable(self._chances, _REMEDY)

    @property
    def _chances(self) -> list[list[float]]:
        mixed = min(4 * self.p, 1) if self.p_mixed is None else self.p_mixed
        return [[self.p_core, mixed], [mixed, self.p]]

    def generate(self, rng: Generator) -> Graph:
        return first_fit(lambda: self._draw(rng), self.connected, _REMEDY)

    def _draw(self, rng: Generator) -> Graph:
        sources, targets = block_edges([self.core, self.n - self.core], self._chances, rng)
        position = rng.permutation(self.n)
        core = np.zeros(self.n, bool)
        core[position[: self.core]] = True
        return Graph.from_edges(
            self.n, position[sources], position[targets], attributes={"core": core}
        )
