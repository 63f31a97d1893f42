"""The stochastic block model."""

import attrs
import numpy as np
from attrs.validators import ge, le
from numpy.random import Generator
from numpy.typing import ArrayLike

from netsim import Graph, GraphModel, InputError, parameter
from netsim_plugins.graphs.draws import connected_parameter, first_fit
from netsim_plugins.graphs.pairs import block_edges, require_joinable

_P_IN, _P_OUT = 0.2, 0.02
_REMEDY = "raise the probabilities, those between blocks included"


@attrs.frozen(kw_only=True)
class StochasticBlock(GraphModel):
    """Join each pair independently, with a probability that depends on the blocks of its nodes.

    Give ``p_in`` and ``p_out``, or the whole matrix of ``probabilities``. The nodes are numbered
    block by block, and the node attribute ``block`` counts the blocks from 0.
    """

    type_name = "stochastic_block"

    sizes: tuple[int, ...] = parameter((50, 50), "Number of nodes in each block.")
    p_in: float | None = parameter(
        None, f"Probability of an edge within a block; {_P_IN} if left out.", ge(0), le(1)
    )
    p_out: float | None = parameter(
        None, f"Probability of an edge between blocks; {_P_OUT} if left out.", ge(0), le(1)
    )
    probabilities: tuple[tuple[float, ...], ...] | None = parameter(
        None, "In place of those two: row a, column b is for an edge from block b to block a."
    )
    directed: bool = parameter(False, "Draw the two directions of a pair separately.")
    connected: bool = connected_parameter()

    def __attrs_post_init__(self) -> None:
        if sum(self.sizes) < 2 or min(self.sizes) < 1:
            raise InputError(
                f"sizes must be positive and add up to at least 2, got {list(self.sizes)}"
            )
        if self.probabilities is not None:
            self._check(self.probabilities)
        if self.connected:
            require_joinable(self._chances, _REMEDY)

    def _check(self, probabilities: tuple[tuple[float, ...], ...]) -> None:
        if self.p_in is not None or self.p_out is not None:
            raise InputError("give either probabilities, or p_in and p_out")
        blocks = len(self.sizes)
        if [len(row) for row in probabilities] != [blocks] * blocks:
            raise InputError(f"probabilities must have {blocks} rows of {blocks}, one a block")
        matrix = np.array(probabilities)
        if (outside := matrix[~((matrix >= 0) & (matrix <= 1))]).size:
            raise InputError(f"probabilities must be from 0 to 1, got {outside[0]}")
        if not self.directed and (matrix != matrix.T).any():
            raise InputError("probabilities must be symmetric, unless directed = true")

    @property
    def _chances(self) -> ArrayLike:
        return self.probabilities or np.where(
            np.eye(len(self.sizes), dtype=bool),
            _P_IN if self.p_in is None else self.p_in,
            _P_OUT if self.p_out is None else self.p_out,
        )

    def generate(self, rng: Generator) -> Graph:
        return first_fit(lambda: self._draw(rng), self.connected, _REMEDY)

    def _draw(self, rng: Generator) -> Graph:
        edges = block_edges(self.sizes, self._chances, rng, directed=self.directed)
        block = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return Graph.from_edges(
            len(block), *edges, directed=self.directed, attributes={"block": block}
        )
