"""The hidden network."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from netsim.errors import InputError
from netsim.values.adjacency import adjacency_of, as_csr, is_symmetric
from netsim.values.arrays import Indices, Labels

if TYPE_CHECKING:
    import networkx as nx


@attrs.frozen(eq=False, repr=False)
class Graph:
    """A graph without loops. ``adjacency[k, l]`` is the weight of the edge from ``l`` to ``k``.

    The adjacency is kept with sorted rows, and without a diagonal or stored zeros.

    >>> chain = netsim.Graph.from_edges(3, [0, 1], [1, 2], directed=True, labels=["a", "b", "c"])
    >>> chain.degree.tolist(), list(chain.to_networkx().edges)
    ([0, 1, 1], [('a', 'b'), ('b', 'c')])
    """

    adjacency: sparse.csr_array = attrs.field(converter=as_csr)
    labels: Labels = attrs.field(kw_only=True, converter=np.asarray)
    attributes: Mapping[str, NDArray[Any]] = attrs.field(kw_only=True, factory=dict)
    directed: bool = attrs.field(kw_only=True, default=False)
    _tidy: bool = attrs.field(kw_only=True, default=False)  # Spares ``from_edges`` the checks.

    @labels.default
    def _positions(self) -> Labels:
        return np.arange(self.n)

    def __attrs_post_init__(self) -> None:
        if self.adjacency.shape != (self.n, self.n):
            raise InputError(f"an adjacency matrix must be square, got {self.adjacency.shape}")
        for name, values in {"labels": self.labels, **self.attributes}.items():
            if len(values) != self.n:
                raise InputError(f"a graph of {self.n} nodes has {len(values)} values of {name}")
        if not self._tidy:
            object.__setattr__(self, "adjacency", self._tidied())

    def _tidied(self) -> sparse.csr_array:
        given = self.adjacency.tocoo()
        adjacency = adjacency_of(self.n, given.col, given.row, given.data, directed=True)
        if not self.directed and not is_symmetric(adjacency):
            raise InputError("the adjacency matrix is not symmetric: give directed=True")
        return adjacency

    @classmethod
    def from_edges(
        cls,
        n: int,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        directed: bool = False,
        **node_data: Any,
    ) -> Graph:
        """Join nodes by position. Loops are dropped, and repeats merged, adding any weights."""
        adjacency = adjacency_of(n, sources, targets, weights, directed=directed)
        return cls(adjacency, directed=directed, tidy=True, **node_data)

    @classmethod
    def from_networkx(cls, graph: nx.Graph, weight: str | None = None) -> Graph:
        """Convert a networkx graph, with the edge attribute ``weight`` as weights if it is named.

        Node attributes are kept if they are one number or text on every node.
        """
        position = {node: index for index, node in enumerate(graph)}
        ends = np.fromiter((position[end] for edge in graph.edges() for end in edge), np.int64)
        weights = [w for *_, w in graph.edges(data=weight, default=1.0)] if weight else None
        numbered = all(isinstance(node, int | np.integer) for node in graph)
        nodes = [data for _, data in graph.nodes(data=True)]
        return cls.from_edges(
            len(position),
            ends[0::2],
            ends[1::2],
            weights,
            directed=graph.is_directed(),
            labels=list(graph) if numbered else np.array([str(node) for node in graph], object),
            attributes={
                name: np.array([data[name] for data in nodes])
                for name in (nodes[0] if nodes else ())
                if all(np.isscalar(data.get(name)) for data in nodes)
            },
        )

    def to_networkx(self) -> nx.Graph:
        """The same graph in networkx, where an edge ``u → v`` means that ``u`` influences ``v``."""
        import networkx as nx

        graph = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(self.labels.tolist())
        for name, values in self.attributes.items():
            nx.set_node_attributes(graph, dict(zip(graph, values.tolist(), strict=True)), name)
        edges = self.adjacency.tocoo()
        sources, targets = self.labels[edges.col].tolist(), self.labels[edges.row].tolist()
        graph.add_weighted_edges_from(zip(sources, targets, edges.data.tolist(), strict=True))
        return graph

    @property
    def n(self) -> int:
        """The number of nodes."""
        return int(self.adjacency.shape[0])

    @property
    def edge_count(self) -> int:
        return int(self.adjacency.nnz if self.directed else self.adjacency.nnz // 2)

    @property
    def degree(self) -> Indices:
        """How many nodes influence each node, whatever the weights."""
        return self.adjacency.indptr[1:] - self.adjacency.indptr[:-1]

    def subgraph(self, nodes: Indices) -> Graph:
        """The graph among the nodes at these positions."""
        return Graph(
            self.adjacency[nodes][:, nodes],
            labels=self.labels[nodes],
            attributes={name: values[nodes] for name, values in self.attributes.items()},
            directed=self.directed,
        )

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Graph: {self.n} nodes, {self.edge_count} {kind} edges>"


def dense_block(matrix: sparse.csr_array, nodes: Indices, dtype: type = float) -> NDArray[Any]:
    """The rows and columns ``nodes`` of a sparse matrix, as a dense array."""
    if matrix.shape[0] <= 256:  # Sparse indexing costs more than a small dense copy.
        return matrix.toarray().take(nodes, 0).take(nodes, 1).astype(dtype, copy=False)
    return matrix[nodes][:, nodes].astype(dtype, copy=False).toarray()
