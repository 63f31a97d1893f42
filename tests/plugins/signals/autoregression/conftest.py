import networkx as nx
import numpy as np
import pytest
from scipy.linalg import solve_discrete_lyapunov

from netsim import Graph, Operator
from netsim_plugins.policies.laplacian import Laplacian
from netsim_plugins.policies.weighted import Weighted
from netsim_plugins.signals.var import Var


class System:
    """An operator, with its true covariances by scipy and its signals by ``var``."""

    def __init__(self, kind, n, rho):
        if kind == "chain":
            self.operator = Operator(rho * np.eye(n) + 0.95 * (1 - rho) * np.eye(n, k=-1))
        elif kind == "amplifier":
            self.operator = Operator(rho * np.eye(n) + 1.5 * (1 - rho) * np.eye(n, k=-1))
        elif kind == "weighted":
            drawn = Graph.from_networkx(nx.gnm_random_graph(n, 2 * n, seed=n))
            self.operator = Weighted(rho=rho).combine(drawn, np.random.default_rng(0))
        else:
            drawn = nx.gnm_random_graph(n, 2 * n, seed=n, directed=kind == "directed")
            policy = Laplacian(rho=rho, lambda_=1)
            self.operator = policy.combine(Graph.from_networkx(drawn), np.random.default_rng(0))
        self.matrix, self.graph = self.operator.sparse.toarray(), Graph.from_edges(n, [], [])

    def covariances(self, nodes, lag, common_noise=0.0):
        noise = np.eye(len(self.matrix)) + common_noise
        columns = [solve_discrete_lyapunov(self.matrix, noise)[:, nodes]]
        for _ in range(lag):
            columns.append(self.matrix @ columns[-1])
        return np.array(columns)[:, nodes]

    def observe(self, nodes, seed=0, noise=0.0, **settings):
        rng = np.random.default_rng(seed)
        signal = Var(**settings).simulate(self.operator, self.graph, rng)
        return signal.probe(nodes, noise=noise, rng=rng)

    def measure(self, nodes, lag, **settings):
        observation = self.observe(nodes, **settings)
        return np.array([observation.covariance(j) for j in range(lag, -1, -1)][::-1])


@pytest.fixture
def system():
    return System
