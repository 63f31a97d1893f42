"""A file's edges as it lists them, and the simple graph that they make."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from netsim.errors import InputError
from netsim.readers.notes import counted, option, remark
from netsim.values.adjacency import adjacency_of, is_symmetric
from netsim.values.arrays import Floats, Indices, Labels
from netsim.values.graph import Graph

# 12; and 12.0 or 1.2e+01, as programs write it from a column of floats. Not 012, +12 or 1e5.
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_FLOAT = re.compile(r"-?((0|[1-9][0-9]{0,14})\.0+|[0-9](\.[0-9]+)?[eE]\+(0[0-9]|1[0-4]))")


@attrs.frozen(eq=False)
class EdgeRecords:
    """Edges by node position, loops and repeats included. A weight that is no number is NaN.

    ``one_way`` is what the file says of direction, for all edges or for each; ``None`` if nothing.
    ``unread`` names any columns that a graph has no place for.
    """

    labels: Labels
    sources: Indices
    targets: Indices
    weights: Floats | None = None
    one_way: bool | NDArray[np.bool_] | None = None
    attributes: Mapping[str, NDArray[Any]] = attrs.Factory(dict)
    unread: Sequence[str] = ()

    def among(self, labels: Labels, positions: Indices) -> "EdgeRecords":
        """The same edges among other nodes, of which these nodes are those at ``positions``."""
        sources, targets = positions[self.sources], positions[self.targets]
        return attrs.evolve(self, labels=labels, sources=sources, targets=targets)

    def reversed(self) -> "EdgeRecords":
        return attrs.evolve(self, sources=self.targets, targets=self.sources)

    def simplified(self, *, weighted: bool, directed: bool) -> Graph:
        """The graph without loops and repeats, with a note of what was lost."""
        if weighted:
            self._require_weights()
        loops = self.sources == self.targets
        listed = ~loops if self.weights is None else ~loops & (self.weights != 0)
        arcs = self._arcs(listed, weighted)
        says_directed = self.one_way is not None and bool(np.any(self.one_way))
        keeps_direction = directed and (self.one_way is None or says_directed)
        both_ways = not keeps_direction and _mirrored(arcs)
        adjacency = arcs if keeps_direction or both_ways else arcs + arcs.T
        if not weighted:
            adjacency.data.fill(1)
        graph = Graph(
            adjacency,
            labels=self.labels,
            attributes=self.attributes,
            directed=keeps_direction,
            tidy=True,
        )
        if not graph.edge_count:
            raise InputError("it holds no edge between two different nodes")

        # The two directions of a pair are no repeat, where the file tells them apart.
        distinct = arcs.nnz if says_directed or both_ways else graph.edge_count
        dropped = [
            _counted(int(loops.sum()), "loop"),
            _counted(int((~loops & ~listed).sum()), "edge", " of weight 0"),
            _counted(int(listed.sum()) - distinct, "repeat", " (weights added)" * weighted),
        ]
        if not weighted and self.weights is not None and (self.weights[listed] != 1).any():
            dropped.append("the weights (weighted = true keeps them)")
        if says_directed and not directed and not both_ways:
            dropped.append("the direction (directed = true keeps it)")
        if lost := ", ".join(filter(None, [*dropped, *self.unread])):
            size = f"{graph.n:,} nodes and {_counted(graph.edge_count, 'edge')}"
            remark(f"read {size}; dropped {lost}")
        if directed and not keeps_direction:
            remark("it says that it is undirected, so each edge acts both ways")
        return graph

    def _arcs(self, listed: NDArray[np.bool_], weighted: bool) -> sparse.csr_array:
        """The matrix of the listed edges, with a repeated edge's weights added."""
        sources, targets = self.sources[listed], self.targets[listed]
        weights = self.weights[listed] if weighted and self.weights is not None else None
        if isinstance(self.one_way, np.ndarray) and self.one_way.any():
            back = ~self.one_way[listed]
            sources, targets = np.r_[sources, targets[back]], np.r_[targets, sources[back]]
            weights = None if weights is None else np.r_[weights, weights[back]]
        return adjacency_of(len(self.labels), sources, targets, weights, directed=True)

    def _require_weights(self) -> None:
        if self.weights is None:
            raise InputError(f"weighted is true, but it holds no weights; see {option('weight')}")
        if (bad := np.flatnonzero(~np.isfinite(self.weights))).size:
            source, target = self.labels[[self.sources[bad[0]], self.targets[bad[0]]]]
            raise InputError(f"the edge from {source} to {target} has no finite number as weight")


def typed_labels(texts: Sequence[str]) -> tuple[Labels, Indices]:
    """The distinct labels among ``texts``, and the position of each text's label.

    If all are plain whole numbers, they are integers, in order. Otherwise they stay as typed, in
    the order given, and spellings that differ only in outer spaces or Unicode form are one label.
    """
    texts = [text.strip() for text in texts]
    if all(map(_is_whole, texts)):
        numbers = [int(text) if _INTEGER.fullmatch(text) else int(float(text)) for text in texts]
        return np.unique(np.array(numbers, np.int64), return_inverse=True)
    seen: dict[str, int] = {}
    keys = (text if text.isascii() else unicodedata.normalize("NFC", text) for text in texts)
    positions = np.array([seen.setdefault(key.replace("\xa0", " "), len(seen)) for key in keys])
    return np.array(texts, object)[np.unique(positions, return_index=True)[1]], positions


def distinct_labels(texts: Sequence[str]) -> Labels | None:
    """One label for each text, in the same order; ``None`` if any is empty or repeated."""
    labels, positions = typed_labels(texts)
    return labels[positions] if len(labels) == len(texts) and all(texts) else None


def first_distinct(choices: Iterable[Sequence[str]], otherwise: Labels) -> Labels:
    """The first list of texts that gives each node a label of its own."""
    return next((x for x in map(distinct_labels, choices) if x is not None), otherwise)


def _is_whole(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text) or (_FLOAT.fullmatch(text) and float(text).is_integer()))


def _mirrored(matrix: sparse.csr_array) -> bool:
    # Comparing degrees settles most cases without a transpose.
    out_degree = np.bincount(matrix.indices, minlength=matrix.shape[0])
    return np.array_equal(out_degree, np.diff(matrix.indptr)) and is_symmetric(matrix)


def _counted(count: int, thing: str, more: str = "") -> str:
    return counted(count, thing) + more if count > 0 else ""
