"""A graph filter: a function of the adjacency matrix or of the Laplacian."""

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
from netsim_plugins.policies.filters import laplacian
from netsim_plugins.policies.filters.eigenvalues import all_eigenvalues, deciding_eigenvalues, span
from netsim_plugins.policies.filters.responses import Heat, Polynomial, Resolvent, Response, Span

# Up to this many nodes the filter is formed, and every eigenvalue is computed.
_DENSE = 300
_DENSE_DIRECTED = 1500
# Columns are filtered this many at a time, which bounds the memory of an iteration.
_COLUMNS = 32


@attrs.frozen(kw_only=True)
class Filter(CombinationPolicy):
    """Make a graph filter ``H``, for the signal ``graph_filter``.

    On the adjacency matrix, ``resolvent`` is ``(I − alpha A)⁻¹``, solved even past its pole;
    ``heat`` is ``exp(alpha A)``; ``polynomial`` is ``Σ coefficients[t] A^t``. On the Laplacian,
    three responses give smooth signals: ``resolvent`` is ``(I + alpha L)⁻¹``, ``heat`` is
    ``exp(−alpha L)`` and ``pseudo_inverse`` is ``(L⁺)^½``, whose signal has the covariance ``L⁺``.
    On a large graph ``H`` is applied and never formed, except for ``pseudo_inverse``.

    Each trial records ``low_pass_ratio``, the greatest ``|h(λ_j)| / |h(λ_1)|`` for ``j ≥ 2``, where
    ``λ_1`` is the greatest eigenvalue of ``A`` or the least of ``L``; for ``pseudo_inverse``, the
    least above 0. Near 0 the filter is strong, and near 1 it is weak.
    """

    type_name = "filter"

    response: Literal["resolvent", "heat", "polynomial", "pseudo_inverse"] = parameter(
        "resolvent", "The function of the shift."
    )
    shift: Literal["adjacency", "laplacian"] = parameter(
        "adjacency", "The matrix that the filter is a function of."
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
        if self.response == "pseudo_inverse" and self.shift != "laplacian":
            raise InputError('response = "pseudo_inverse" needs shift = "laplacian"')

    def combine(self, graph: Graph, rng: Generator) -> Operator:
        from scipy.sparse.linalg import aslinearoperator

        if self.response == "pseudo_inverse":
            matrix, gains = laplacian.pseudo_inverse_root(graph)
        elif self.shift == "laplacian":
            matrix, gains = _of_laplacian(graph, self._response())
        else:
            matrix, gains = _of_adjacency(graph, self._response())
        # An Operator would store a bare array as a sparse one, which is slow when it is full.
        matrix = aslinearoperator(matrix)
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


def _of_adjacency(graph: Graph, response: Response) -> tuple[Any, Floats]:
    """``h(A)``, and ``|h|`` at the top eigenvalue and then at those others where it may peak."""
    if graph.n <= (_DENSE_DIRECTED if graph.directed else _DENSE):
        gains = np.abs(response(all_eigenvalues(graph)))
        return response.form(graph.adjacency.toarray()), gains
    gains = np.abs(response(deciding_eigenvalues(graph, response)))
    return _unformed(response, graph.adjacency, None if graph.directed else span(graph)), gains


def _of_laplacian(graph: Graph, response: Response) -> tuple[Any, Floats]:
    """The same for ``L``, from its eigenvalue 0. The smooth responses act on ``−L``."""
    sign = 1 if isinstance(response, Polynomial) else -1
    if graph.n <= _DENSE:
        values, vectors = laplacian.eigenpairs(graph)
        gains = response(sign * values)
        return (vectors * gains) @ vectors.T, np.abs(gains)
    values = np.array([0, laplacian.second_eigenvalue(graph)])
    if isinstance(response, Polynomial):
        last = laplacian.last_eigenvalue(graph)
        values = np.r_[values, last, response.turning_points().clip(values[1], last)]
    ends = sorted([0, sign * laplacian.ceiling(graph)])
    matrix = _unformed(response, sign * laplacian.laplacian(graph), (ends[0], ends[1]))
    return matrix, np.abs(response(sign * values))


def _unformed(response: Response, shift: sparse.csr_array, bounds: Span) -> Any:
    """The filter, applied through products with the sparse shift."""
    from scipy.sparse.linalg import LinearOperator

    forward = partial(_apply, response, shift, bounds)
    backward = forward if bounds else partial(_apply, response, shift.T, None)
    return LinearOperator(
        shift.shape, forward, backward, matmat=forward, rmatmat=backward, dtype=float
    )


def _apply(response: Response, shift: sparse.csr_array, bounds: Span, vectors: Floats) -> Floats:
    columns = vectors.reshape(len(vectors), -1)
    filtered = np.empty(columns.shape)
    for start in range(0, columns.shape[1], _COLUMNS):
        group = np.ascontiguousarray(columns[:, start : start + _COLUMNS], float)
        filtered[:, start : start + _COLUMNS] = response.apply(shift, group, bounds)
    return filtered.reshape(vectors.shape)


def _record_low_pass_ratio(gains: NDArray[Any]) -> None:
    """From ``|h|`` at the top eigenvalue, and then at the others."""
    ratio = gains[1:].max(initial=0) / gains[0] if gains[0] else math.inf
    record("low_pass_ratio", ratio)
    if ratio >= 1 - 1e-9:
        _note("the filter is not low-pass on this graph: its low_pass_ratio is 1 or more")


def _note(text: str) -> None:
    warnings.warn(text, NetsimWarning, stacklevel=2)
