"""A sparse matrix in the form that compiled equations read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from netsim.values.arrays import Floats


class Coupling(NamedTuple):
    """The matrix ``W`` of a system, as its drift or update receives it.

    >>> coupling = netsim.Coupling.of([[0, 2], [3, 0]])
    >>> float(coupling.onto(0, np.array([1.0, 10.0])))
    20.0
    """

    starts: NDArray[np.uint64]
    sources: NDArray[np.uint32]
    weights: Floats

    @classmethod
    def of(cls, matrix: Any) -> "Coupling":
        """Of a dense or sparse matrix, which need not be square."""
        rows = sparse.csr_array(matrix)
        # Unsigned indices need no test for wrapping, and fixed types need one compilation.
        starts, sources = rows.indptr.astype(np.uint64), rows.indices.astype(np.uint32)
        return cls(starts, sources, rows.data.astype(float))

    def apply(self, values: Floats, out: Floats) -> None:
        """Set ``out`` to ``W @ values``. An array of several rows counts as one long vector."""
        for k in range(len(self.starts) - 1):
            out.flat[k] = self.onto(k, values)

    def onto(self, k: int | np.integer, values: Floats) -> float:
        """``Σ_l W[k, l] values[l]``, for a rule that changes one node at a time."""
        total = 0.0
        for edge in range(self.starts[k], self.starts[k + 1]):
            total += self.weights[edge] * values.flat[self.sources[edge]]
        return total
