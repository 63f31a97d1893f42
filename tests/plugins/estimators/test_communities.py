import math

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import netsim
from netsim_plugins.estimators.communities.grouping import k_means

BLOCKS = {"type": "stochastic_block", "sizes": [30, 30, 30], "p_in": 0.35, "p_out": 0.03}
SMOOTH = {"type": "filter", "shift": "laplacian", "alpha": 1.0}


def trials(graph, policy=SMOOTH, runs=3, **signal):
    signal = {"type": "graph_filter", "samples": 1000, "sampler": "moments"} | signal
    return list(netsim.trials({"graph": graph, "policy": policy, "signal": signal}, runs, seed=7))


def partition(seen, name="spectral", **parameters):
    return netsim.learn(seen, {"type": f"{name}_communities", **parameters}).scores


def agreement(trials, attribute="block", **estimator):
    found = (partition(each.observation, **estimator).community for each in trials)
    true = (each.graph.attributes[attribute] for each in trials)
    return np.mean(list(map(adjusted_rand_score, true, found)))


def test_k_means_is_as_tight_as_the_best_of_sklearns_restarts():
    rng = np.random.default_rng(0)
    points = np.eye(5).repeat([30, 20, 10, 5, 5], axis=0) + 0.2 * rng.normal(size=(70, 5))
    theirs = KMeans(5, n_init=10, random_state=0).fit(points)
    assert 70 * k_means(points, 5).scatter == pytest.approx(theirs.inertia_)


@pytest.mark.parametrize(
    "policy",
    [SMOOTH, SMOOTH | {"response": "pseudo_inverse"}, {"type": "filter", "alpha": 0.05}],
    ids=["smooth", "with no common part", "adjacency"],
)
def test_the_blocks_and_their_number_are_found(policy):
    drawn = trials(BLOCKS, policy)
    assert [partition(each.observation).count for each in drawn] == [3, 3, 3]
    assert agreement(drawn) > 0.95


def test_boosting_finds_the_blocks_under_a_weak_filter():
    drawn = trials(BLOCKS, SMOOTH | {"alpha": 0.03}, samples=10_000, sources=45, noise=0.05)
    assert agreement(drawn, name="boosted") > 0.75
    assert agreement(drawn, count=3) < 0.5


@pytest.mark.parametrize("name", ["spectral", "boosted"])
def test_a_random_graph_has_none(name):
    drawn = trials({"type": "erdos_renyi", "n": 90, "p": 0.13}, noise=0.01)
    assert [partition(each.observation, name).count for each in drawn] == [1, 1, 1]


def test_nodes_of_low_degree_are_no_communities_under_a_strong_filter():
    drawn = trials({"type": "erdos_renyi", "n": 90, "p": 0.13}, SMOOTH | {"alpha": 10})
    assert [partition(each.observation).count for each in drawn] == [1, 1, 1]


@pytest.mark.parametrize("factors", [0, 1, 3])
def test_noise_and_common_factors_seldom_make_communities(factors):
    rng, files, level = np.random.default_rng(factors), 40, 0.05
    loadings = 0.5 + 0.3 * rng.normal(size=(files, factors, 20))
    tables = rng.normal(size=(files, 300, factors)) @ loadings + rng.normal(size=(files, 300, 20))
    share = np.mean([partition(netsim.ArraySignal(each)).count > 1 for each in tables])
    assert share <= level + 2 * math.sqrt(level * (1 - level) / files)


@pytest.mark.parametrize("shape", [(200, 12), (60, 270)], ids=["tall", "wide"])
def test_two_groups_that_move_against_each_other_in_any_units(shape):
    rng, side = np.random.default_rng(0), np.resize([1, -1], shape[1])
    series = rng.normal(size=(shape[0], 1)) * side + 0.7 * rng.normal(size=shape)
    found = partition(netsim.ArraySignal(series * 10 ** rng.uniform(-3, 3, shape[1])))
    assert (found.community == (side < 0)).all()


def test_a_count_that_cannot_be_met():
    [trial] = trials(BLOCKS, runs=1, sources=2)
    with pytest.raises(netsim.Declined, match="rank 2, too low to tell 5"):
        partition(trial.observation, count=5)
    with pytest.raises(netsim.InputError, match="only 90 nodes"):
        partition(trial.observation, "boosted", count=91)
    with pytest.raises(netsim.InputError, match="5 nodes are too few"):
        partition(trial.signal.probe(np.arange(5)))


def test_the_football_conferences_are_recovered(data):
    drawn = trials({"type": "file", "path": str(data / "graphs/football.gml")})
    assert agreement(drawn, "value") > 0.85
