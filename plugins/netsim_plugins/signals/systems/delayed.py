"""An autoregression whose edges have their own delays and shapes."""

import math
from collections.abc import Callable
from functools import partial
from graphlib import TopologicalSorter
from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, le, lt
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import sparse

from netsim import (
    Chain,
    Coupling,
    DynamicalSystem,
    Floats,
    Indices,
    Innovations,
    InputError,
    Operator,
    parameter,
)
from netsim_plugins.signals.systems import shared

SHAPES = ("linear", "rectified", "square", "tanh", "sine")
_LINEAR, _RECTIFIED = 0, 1
_DENSE_EIGENVALUES = 300


def shaped(shape: int, y: float) -> float:
    """The function at this place in ``SHAPES``."""
    if shape == 0:
        return y
    if shape == 1:
        return max(y, 0.0)
    if shape == 2:
        return min(y * y, 4.0) - 1
    return math.tanh(y) if shape == 3 else math.sin(y)


def update(
    t: float, y: Floats, coupling: Coupling, constants: Floats, sent: Floats, noise: Floats
) -> None:
    """``sent`` has a row for each delay and shape in use, the latest first, and a spare one."""
    n, memory, order, mean = y.shape[1], constants[0], constants[1], sent[-1]
    sequential, first, shapes = int(constants[2, 0]), int(constants[3, 0]), int(constants[4, 0])
    for row in range(len(sent) - 2, shapes - 1, -1):
        older, newer = sent[row], sent[row - shapes]
        for k in range(n):
            older[k] = newer[k]
    # Nodes that act within the step go first, one by one, each after those that act on it.
    for place in range(sequential):
        node = np.uint32(order[place])
        value = memory[node] * y[0, node] + coupling.onto(node, sent) + noise[0, node]
        for row in range(shapes):
            sent[row, node] = shaped(first + row - 1 if row else 0, value)
    coupling.apply(sent, mean)
    for k in range(n):
        y[0, k] = sent[0, k] = memory[k] * y[0, k] + mean[k] + noise[0, k]
    for row in range(1, shapes):
        for k in range(n):
            sent[row, k] = shaped(first + row - 1, y[0, k])


@attrs.frozen(kw_only=True)
class Delayed(DynamicalSystem):
    """Each edge acts after its own delay, and through its own function.

    ``y_k(t) = a y_k(t−1) + Σ_l W_kl f_kl(y_l(t − d_kl)) + factors + ξ``. A function is ``y``,
    ``tanh y``, ``min(y², 4) − 1``, ``sin y`` or ``max(y, 0)``. The square is capped, since a true
    one blows up sooner or later. Edges with no delay never form a cycle. With ``memory = 0`` and
    ``max_delay = 1`` this is ``var``.
    """

    type_name = "delayed"

    coupling: float = shared.coupling_parameter(1.0)
    memory: float = parameter(0.3, "The a: how much of its last value a node keeps.", gt(-1), lt(1))
    max_delay: int = parameter(3, "Each edge's delay is drawn from 1 to this.", ge(1), le(100))
    same_time: float = shared.share_parameter(
        0.0, "Share of the edges with no delay, but for those that would close a cycle."
    )
    function: Literal["linear", "tanh", "square", "sine", "rectified", "mixed"] = parameter(
        "linear", "The f; mixed draws one of the four that are not linear for each edge."
    )
    nonlinear: float = shared.share_parameter(
        1.0, "Share of the edges with f; the rest are linear."
    )
    distribution: Literal["gaussian", "uniform", "laplace", "student_t", "skewed"] = parameter(
        "gaussian", "Of ξ, which has unit variance. student_t has 5 degrees of freedom."
    )
    factors: int = parameter(0, "Number of hidden series that act on every node.", ge(0), le(100))
    factor_strength: float = parameter(
        1.0, "Typical standard deviation of their sum at a node.", ge(0), le(1000)
    )
    factor_memory: float = parameter(0.0, "Each factor's autocorrelation at lag 1.", ge(0), lt(1))
    heterogeneity: float = shared.heterogeneity_parameter(0.0, "the size of ξ and in artanh a")

    def equations(self, operator: Operator, rng: Generator) -> Chain:
        n, edges = operator.n, shared.scaled(operator, self.coupling).tocoo()
        keeps, sizes = (shared.factors(self.heterogeneity, n, rng) for _ in range(2))
        memory = np.tanh(math.atanh(self.memory) * keeps)
        between = edges.row != edges.col
        delays = np.where(between, rng.integers(1, self.max_delay + 1, edges.nnz), 1)
        at_once, order = _acyclic(edges, between & (rng.random(edges.nnz) < self.same_time), rng)
        delays[at_once] = 0

        first = 1 if self.function == "mixed" else SHAPES.index(self.function)
        shapes = {"linear": 1, "mixed": len(SHAPES)}.get(self.function, 2)
        bent = between & (rng.random(edges.nnz) < self.nonlinear) & (shapes > 1)
        rows = bent * rng.integers(1, max(shapes, 2), edges.nnz)

        unstable = f"its feedback is too strong; {shared.WEAKEN} or signal.memory"
        kinds = np.where(bent, first + rows - 1, _LINEAR)
        growth = _growth(edges, delays, kinds, memory, self.coupling * operator.spectral_radius)
        if growth >= 1 - 1e-9:
            raise InputError(f"the system would blow up: {unstable}")
        depth = (self.max_delay + 1) * shapes
        columns = (delays * shapes + rows) * n + edges.col
        loadings = rng.normal(size=(self.factors, n)) + (np.arange(self.factors) == 0)[:, None] * 2
        loadings *= self.factor_strength / math.sqrt(self.factors + 4)
        return Chain(
            update=update,
            kicks=partial(self._kicks, sizes.astype(np.float32), loadings.astype(np.float32)),
            coupling=sparse.csr_array((edges.data, (edges.row, columns)), shape=(n, depth * n)),
            start=np.zeros(n),
            constants=[memory, np.resize(order, n), len(order), first, shapes],
            scratch=depth + 1,
            settling=shared.settling(1 - max(growth, self.factor_memory)) + 10 * self.max_delay,
            if_unbounded=unstable,
        )

    def _kicks(
        self, sizes: Floats, loadings: Floats, rng: Generator, dt: float
    ) -> Callable[[int], Floats]:
        """``ξ`` and the factors, for whole steps."""
        draw, keep = Innovations(self.distribution, 5, rng), self.factor_memory
        carried = np.zeros((1, self.factors))

        def kicks(count: int) -> Floats:
            own = -np.log(draw.chances(count)) - 1 if self.distribution == "skewed" else draw(count)
            own = own.reshape(-1, len(sizes))
            if self.heterogeneity:
                own *= sizes
            if self.factors:
                common = rng.standard_normal((len(own), self.factors))
                if keep:
                    from scipy.signal import lfilter

                    gain = [math.sqrt(1 - keep**2)]
                    common, carried[:] = lfilter(gain, [1, -keep], common, axis=0, zi=carried)
                own += common.astype(np.float32) @ loadings
            return own

        return kicks


def _acyclic(
    edges: sparse.coo_array, wanted: NDArray[np.bool_], rng: Generator
) -> tuple[NDArray[np.bool_], list[int]]:
    """The wanted edges less some on cycles, and their sources in an order that follows them."""
    if not wanted.any():
        return wanted, []
    from scipy.sparse.csgraph import connected_components

    targets, sources = edges.row[wanted], edges.col[wanted]
    pattern = sparse.csr_array((np.ones(len(targets)), (targets, sources)), shape=edges.shape)
    _, cycle = connected_components(pattern, connection="strong")
    rank = rng.permutation(len(cycle))
    kept = wanted & ((cycle[edges.row] != cycle[edges.col]) | (rank[edges.col] < rank[edges.row]))
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for target, source in zip(edges.row[kept].tolist(), edges.col[kept].tolist(), strict=True):
        sorter.add(target, source)
    acting = set(edges.col[kept].tolist())
    return kept, [node for node in sorter.static_order() if node in acting]


def _growth(
    edges: sparse.coo_array, delays: Indices, shapes: Indices, memory: Floats, radius: float
) -> float:
    """The factor by which large values grow at each step, or a bound on it that is below 1.

    ``radius`` is that of ``W``. Bounded functions play no part. A rectified edge counts as linear
    if all signs are positive. Otherwise it is left out, as are mixed signs on a large graph, and a
    run that blows up is caught as it happens.
    """
    n, own = len(memory), float(np.abs(memory).max())
    unsigned = edges.data.min(initial=0) >= 0
    positive = unsigned and memory.min() >= 0
    counted = shapes <= (_RECTIFIED if positive else _LINEAR)
    where, weights = (edges.row[counted], edges.col[counted]), edges.data[counted]
    longest = int(delays[counted].max(initial=1))
    if not counted.any():
        return own
    bound = own + radius
    if not (unsigned and bound < 1):
        sizes = sparse.csr_array((np.abs(weights), where), shape=(n, n))
        bound = Operator(sizes + sparse.diags_array(np.abs(memory))).spectral_radius
    if bound < 1 or positive:
        return bound ** (1 / longest)
    if n * longest > _DENSE_EIGENVALUES:
        return max(own, min(radius, 0.99)) ** (1 / longest)
    lags = np.zeros((longest + 1, n, n))
    lags[delays[counted], *where] = weights
    lags[1] += np.diag(memory)
    companion = np.eye(n * longest, k=-n)
    companion[:n] = np.linalg.solve(np.eye(n) - lags[0], np.hstack(list(lags[1:])))
    return float(np.abs(np.linalg.eigvals(companion)).max())
