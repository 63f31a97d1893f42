"""A graph filter: a function of the adjacency matrix."""

import math
import warnings
from functools import partial
from typing import Any, Literal

import attrs
import numpy as np
from attrs.validators import gt, lt
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import sparse

from netsim import (
    CombinationPolicy,
    Floats,
    Graph,
    InputError,
    NetsimWarning,
    Operator,
    parameter,
    record,
)
from netsim_plugins.policies.filters.eigenvalues import all_eigenvalues, deciding_eigenvalues, span
from netsim_plugins.policies.filters.responses import Heat, Polynomial, Resolvent, Response, Span

# Up to this many nodes the filter is formed, and every eigenvalue is computed.
_DENSE = 300
_DENSE_DIRECTED = 1500
# Columns are filtered this many at a time, which bounds the memory of an iteration.
_COLUMNS = 32


@attrs.frozen(kw_only=True)
class Filter(CombinationPolicy):
    """Make the graph filter ``H = h(A)`` of the adjacency matrix, for the signal ``graph_filter``.

    ``resolvent`` is ``(I − alpha A)⁻¹``, solved even past its pole; ``heat`` is ``exp(alpha A)``;
    ``polynomial`` is ``Σ coefficients[t] A^t``. On a large graph ``H`` is applied and never formed.

    Each trial records ``low_pass_ratio``, the greatest ``|h(λ_j)| / |h(λ_1)|`` for ``j ≥ 2``. Near
    0 the filter is strong, and near 1 it is weak.
    """

    type_name = "filter"

    response: Literal["resolvent", "heat", "polynomial"] = parameter(
        "resolvent", "The function of the adjacency matrix."
    )
    alpha: float = parameter(0.1, "Of the resolvent or the heat kernel.", gt(0), lt(math.inf))
    coefficients: tuple[float, ...] | None = parameter(
        None, "Of the polynomial, from the constant term up."
    )

    def __attrs_post_init__(self) -> None:
        if (self.response == "polynomial") != (self.coefficients is not None):
            raise InputError('response = "polynomial" and coefficients go together: give both')
        if self.coefficients is not None and not 0 < sum(map(abs, self.coefficients)) < math.inf:
            raise InputError("coefficients must be finite, and not all zero")

    def combine(self, graph: Graph, rng: Generator) -> Operator:
        response = self._response()
        if graph.n <= (_DENSE_DIRECTED if graph.directed else _DENSE):
            matrix, gains = _formed_filter(graph, response)
        else:
            gains = np.abs(response(deciding_eigenvalues(graph, response)))
            matrix = _unformed_filter(graph, response)
        if len(gains) < min(graph.n, 2):
            _note(
                f"low_pass_ratio is unknown on a directed graph of over {_DENSE_DIRECTED:,} nodes"
            )
            record("low_pass_ratio", math.nan)
            return Operator(matrix, symmetric=False)
        _record_low_pass_ratio(gains)
        return Operator(matrix, spectral_radius=float(gains.max()), symmetric=not graph.directed)

    def _response(self) -> Response:
        if self.coefficients is not None:
            return Polynomial(self.coefficients)
        return Heat(self.alpha) if self.response == "heat" else Resolvent(self.alpha)


def _formed_filter(graph: Graph, response: Response) -> tuple[Any, Floats]:
    """``h(A)`` as a dense matrix, and ``|h|`` at each eigenvalue, from the top one down."""
    from scipy.sparse.linalg import aslinearoperator

    gains = np.abs(response(all_eigenvalues(graph)))
    # An Operator would store a bare array as a sparse one, which is slow when it is full.
    return aslinearoperator(response.form(graph.adjacency.toarray())), gains


def _unformed_filter(graph: Graph, response: Response) -> Any:
    """``h(A)``, applied through products with the sparse ``A``."""
    from scipy.sparse.linalg import LinearOperator

    forward = partial(_apply, response, graph.adjacency, None if graph.directed else span(graph))
    backward = partial(_apply, response, graph.adjacency.T, None) if graph.directed else forward
    return LinearOperator(
        graph.adjacency.shape, forward, backward, matmat=forward, rmatmat=backward, dtype=float
    )


def _apply(
    response: Response, adjacency: sparse.csr_array, bounds: Span, vectors: Floats
) -> Floats:
    columns = vectors.reshape(len(vectors), -1)
    filtered = np.empty(columns.shape)
    for start in range(0, columns.shape[1], _COLUMNS):
        group = np.ascontiguousarray(columns[:, start : start + _COLUMNS], float)
        filtered[:, start : start + _COLUMNS] = response.apply(adjacency, group, bounds)
    return filtered.reshape(vectors.shape)


def _record_low_pass_ratio(gains: NDArray[Any]) -> None:
    """From ``|h|`` at the top eigenvalue, and then at the others."""
    ratio = gains[1:].max(initial=0) / gains[0] if gains[0] else math.inf
    record("low_pass_ratio", ratio)
    if ratio >= 1 - 1e-9:
        _note("the filter is not low-pass on this graph: its low_pass_ratio is 1 or more")


def _note(text: str) -> None:
    warnings.warn(text, NetsimWarning, stacklevel=2)
