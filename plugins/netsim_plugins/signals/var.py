"""The first-order vector autoregression."""

import math
from collections.abc import Iterator

import attrs
import numpy as np
from attrs.validators import ge
from numpy.random import Generator

from netsim import (
    Floats,
    Graph,
    Indices,
    InputError,
    Operator,
    Probe,
    Signal,
    SignalProcess,
    parameter,
    whole_or_inf,
)


@attrs.frozen(kw_only=True)
class Var(SignalProcess):
    """``y_t = A y_{t-1} + x_t``, with white noise ``x`` of unit variance, in steady state."""

    type_name = "var"

    samples: float = parameter(100_000, "Number of time steps.", ge(2), whole_or_inf)

    def simulate(self, operator: Operator, graph: Graph, rng: Generator) -> Signal:
        if operator.spectral_radius >= 1:
            raise InputError("var needs an operator whose spectral radius is below 1")
        return _Path(operator, graph, self.samples, int(rng.integers(2**63)))


@attrs.frozen(eq=False)
class _Path(Signal):
    operator: Operator
    graph: Graph
    length: float
    seed: int

    @property
    def labels(self) -> np.ndarray:
        return self.graph.labels

    @property
    def samples(self) -> float:
        return self.length

    def _steady(self) -> Floats:
        from scipy.linalg import solve_discrete_lyapunov

        return solve_discrete_lyapunov(self.operator.sparse.toarray(), np.eye(self.graph.n))

    def blocks(self, nodes: Indices) -> Iterator[Floats]:
        rng, matrix = np.random.default_rng(self.seed), self.operator.sparse
        state = np.linalg.cholesky(self._steady()) @ rng.standard_normal(self.graph.n)
        for start in range(0, int(self.length), 4096):
            block = rng.standard_normal((min(4096, int(self.length) - start), self.graph.n))
            for row in block:
                row += matrix @ state
                state = row
            yield block[:, nodes]

    def covariances(self, probe: Probe, lag: int) -> list[Floats]:
        if math.isfinite(self.length):
            return super().covariances(probe, lag)
        columns, found = self._steady()[:, probe.nodes], []
        for _ in range(lag + 1):
            found.append(columns[probe.nodes])
            columns = self.operator @ columns
        found[0] += probe.noise**2 * np.eye(len(probe.nodes))
        return found
