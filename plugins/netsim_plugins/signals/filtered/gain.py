"""The gain ``H B`` from the inputs to the nodes."""

from functools import cached_property

import numpy as np

from netsim import Floats, Indices, Operator, require_memory


class Gain:
    """``H B``, computed when it is first read. With no ``sources``, ``B`` is the identity."""

    def __init__(self, operator: Operator, sources: Floats | None) -> None:
        self.operator, self.sources = operator, sources
        self.inputs = operator.n if sources is None else sources.shape[1]
        self._last: tuple[Indices, Floats] | None = None

    def rows(self, nodes: Indices) -> Floats:
        """``nodes × inputs``."""
        if self.sources is not None:
            return self._whole[nodes]
        if self._last is None or not np.array_equal(self._last[0], nodes):
            self._last = nodes, _rows_of(self.operator, nodes)
        return self._last[1]

    @cached_property
    def _whole(self) -> Floats:
        return self.operator @ np.asarray(self.sources)


def _rows_of(operator: Operator, nodes: Indices) -> Floats:
    what = f"white excitation of {operator.n:,} nodes with {len(nodes):,} probed"
    require_memory(24 * operator.n * len(nodes), what)
    if not operator.formed:
        units = np.zeros((operator.n, len(nodes)))
        units[nodes, np.arange(len(nodes))] = 1
        try:
            return operator.matrix.rmatmat(units).T
        except (NotImplementedError, TypeError):  # A LinearOperator need not have a transpose.
            pass
    return operator.sparse[nodes].toarray()
