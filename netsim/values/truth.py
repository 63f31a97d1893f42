"""What a metric may compare an answer with."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.values.arrays import Indices
from netsim.values.graph import Graph, dense_block
from netsim.values.operator import Operator


@attrs.frozen(eq=False)
class Truth:
    """The whole graph, the operator (measured data has none) and the probed nodes' positions."""

    graph: Graph
    operator: Operator | None
    nodes: Indices

    def joined(self, *, symmetric: bool = False) -> NDArray[np.bool_]:
        """Whether probed node ``l`` influences ``k``, at ``[k, l]``; or either does the other."""
        joined: NDArray[Any] = dense_block(self.graph.adjacency, self.nodes, bool)
        return joined | joined.T if symmetric and self.graph.directed else joined
