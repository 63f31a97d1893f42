import numpy as np
import pytest
from netsim_example import Arch, Price, Spillover, netsim_components

from netsim import ArraySignal, Graph, InputError, Operator
from netsim.testing import check_component

# Node 0 leads 1, which leads 2.
A = np.array([[0.2, 0, 0], [0.3, 0.1, 0], [0, 0.25, 0.2]])


def series(matrix, samples, seed):
    graph = Graph(np.zeros(matrix.shape))
    blocks = Arch(samples=samples).simulate(Operator(matrix), graph, np.random.default_rng(seed))
    return np.concatenate(list(blocks()))


def scores(values):
    return Spillover().estimate(ArraySignal(values).probe(np.arange(values.shape[1])), None)


@pytest.mark.parametrize("component", netsim_components())
def test_contract(component):
    check_component(component)


def test_price_prefers_nodes_with_followers():
    # Node 1 follows 0. Node 2 then weighs 0 at 1 + appeal, and 1 at appeal.
    model, rng, draws = Price(n=3, follows=1, appeal=0.5), np.random.default_rng(1), 2000
    share = np.mean([model.generate(rng).adjacency[2, 0] for _ in range(draws)])
    assert abs(share - 0.75) < 4 * np.sqrt(0.75 * 0.25 / draws)


def test_price_runs_from_old_to_new_unless_nodes_follow_back():
    one_way = Price().generate(np.random.default_rng(1)).adjacency.toarray()
    both = Price(reciprocity=1).generate(np.random.default_rng(1)).adjacency.toarray()
    assert not np.triu(one_way).any()
    assert set(one_way[1:].sum(axis=1)) == {1, 2}
    np.testing.assert_array_equal(both, one_way + one_way.T)


def test_arch_follows_its_equation_across_blocks():
    values = series(A, 100_000, seed=1)
    noise = values[1:] / np.sqrt(1 + values[:-1] ** 2 @ A.T)
    drawn = np.random.default_rng(1).standard_normal((101_000, 3))
    start = np.abs(drawn - noise[0]).sum(axis=1).argmin()  # After the warm-up.
    np.testing.assert_allclose(noise, drawn[start : start + len(noise)])


@pytest.mark.parametrize(("matrix", "cause"), [(-A, "negative"), (np.eye(3), "below 1")])
def test_arch_refuses_an_impossible_variance(matrix, cause):
    with pytest.raises(InputError, match=cause):
        series(matrix, 10, seed=1)


def test_spillover_is_right_within_its_standard_errors():
    fits = [scores(series(A, 10_000, seed)) for seed in range(100)]
    z = np.concatenate([(fit.values - fit.flatten(A)) / fit.errors for fit in fits])
    assert abs(z.mean()) < 4 / np.sqrt(len(z))
    assert abs(z.std() - 1) < 4 / np.sqrt(2 * len(z))


def test_spillover_ignores_units_and_takes_no_lag_across_a_gap():
    values = series(A, 2000, seed=1)
    np.testing.assert_allclose(
        scores(values * [1, 1e6, 1e-3] + 5).strength, scores(values).strength
    )
    values[::2, 0] = np.nan
    with pytest.raises(InputError, match="too few rows"):
        scores(values)
