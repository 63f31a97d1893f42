import numpy as np
import pytest
from scipy.spatial.distance import cdist

from netsim import InputError
from netsim_plugins.graphs.geometric import Geometric


@pytest.mark.parametrize("axes", ["x", "xy", "xyz"])
@pytest.mark.parametrize("radius", [1e-4, 0.03, 0.3, 1.0, np.inf])
def test_the_edges_are_the_pairs_within_the_radius(axes, radius):
    graph = Geometric(n=200, radius=radius, dimensions=len(axes)).generate(np.random.default_rng(1))
    assert list(graph.attributes) == list(axes)
    positions = np.column_stack(list(graph.attributes.values()))
    near = (cdist(positions, positions) <= radius) & ~np.eye(200, dtype=bool)
    assert (graph.adjacency.toarray() == near).all()


def test_a_pair_is_joined_as_often_as_two_uniform_points_are_near():
    r, rng, draws = 0.4, np.random.default_rng(2), 1000
    chance = np.pi * r**2 - 8 * r**3 / 3 + r**4 / 2
    graphs = [Geometric(n=4, radius=r).generate(rng).adjacency.toarray() for _ in range(draws)]
    shares = np.mean(graphs, axis=0)[np.triu_indices(4, 1)]
    assert np.abs(shares - chance).max() < 4 * np.sqrt(chance * (1 - chance) / draws)


def test_too_many_edges_are_refused_at_once():
    with pytest.raises(InputError, match="GB of memory"):
        Geometric(n=10**7).generate(np.random.default_rng(0))
