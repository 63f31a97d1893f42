import numpy as np
import pytest

from netsim import InputError
from netsim_plugins.graphs.directed_bollobas import DirectedBollobas


def edge_by_edge(model, rng):
    """The model's definition, with the degrees kept up to date."""
    counts = np.zeros((model.n, model.n))
    counts[[1, 2, 0], [0, 1, 2]] = 1

    def old(degrees, delta):
        weights = (degrees[:nodes] + delta).cumsum()
        return weights.searchsorted(rng.random() * weights[-1])

    nodes = 3
    while nodes < model.n:
        source, target = old(counts.sum(0), model.delta_out), old(counts.sum(1), model.delta_in)
        if (kind := rng.random()) < model.alpha:
            source, nodes = nodes, nodes + 1
        elif kind >= model.alpha + model.beta:
            target, nodes = nodes, nodes + 1
        counts[target, source] += 1
    return (counts > 0) & ~np.eye(model.n, dtype=bool)


@pytest.mark.parametrize(
    "settings", [{}, {"alpha": 0.15, "beta": 0.4, "delta_in": 0.0, "delta_out": 3.0}]
)
def test_each_edge_is_as_frequent_as_in_the_definition(settings):
    model, rng, draws = DirectedBollobas(n=7, **settings), np.random.default_rng(1), 1500
    ours = np.mean([model.generate(rng).adjacency.toarray() for _ in range(draws)], axis=0)
    defined = np.mean([edge_by_edge(model, rng) for _ in range(draws)], axis=0)
    p = (ours + defined) / 2
    assert (np.abs(ours - defined) <= 4 * np.sqrt(2 * p * (1 - p) / draws)).all()


def test_the_share_of_nodes_that_nothing_enters_is_the_limit():
    model = DirectedBollobas(n=100_000, alpha=0.3, beta=0.4, delta_in=1.5)
    graph = model.generate(np.random.default_rng(2))
    # Such nodes arrive at the rate alpha, and each is entered at the rate c * delta_in / t.
    c = (model.alpha + model.beta) / (1 + model.delta_in * (1 - model.beta))
    share = model.alpha / (1 + c * model.delta_in) / (1 - model.beta)
    assert abs((graph.degree == 0).mean() - share) < 4 * np.sqrt(share * (1 - share) / model.n)


def test_three_nodes_are_the_cycle():
    graph = DirectedBollobas(n=3).generate(np.random.default_rng(0))
    assert (graph.adjacency.toarray() == np.roll(np.eye(3), 1, axis=0)).all()


@pytest.mark.parametrize("settings", [{"alpha": 0.6}, {"gamma": 0.2}])
def test_the_probabilities_must_add_up_to_one(settings):
    with pytest.raises(InputError, match="must add up to 1"):
        DirectedBollobas(**settings)
