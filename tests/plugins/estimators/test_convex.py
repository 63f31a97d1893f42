"""``log_degree``, ``spectral_templates`` and ``latent_graphical_lasso``."""

import math

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score

import netsim
from netsim_plugins.estimators.edges.convex.latent_graphical_lasso import sparse_less_low_rank
from netsim_plugins.estimators.edges.convex.spectral_templates import sampling_residual
from tests.plugins.estimators import convex_problems as problems
from tests.plugins.estimators.convex_problems import HIGH_PASS, SMOOTH, geometric_trials

pytestmark = pytest.mark.filterwarnings("ignore:the filter is not low-pass")
ALL_THREE = ["log_degree", "spectral_templates", "latent_graphical_lasso"]


def learn(observation, name, **parameters):
    """The answer, and its scores as a hollow matrix."""
    answer = netsim.learn(observation, {"type": name, **parameters})
    return answer, np.nan_to_num(answer.scores.unflatten(answer.scores.values))


def precision(trials, name):
    """The mean average precision."""
    both = ((netsim.learn(x.observation, name).scores, x.truth.joined()) for x in trials)
    return np.mean([average_precision_score(x.flatten(true), x.strength) for x, true in both])


@pytest.mark.parametrize("theta", [None, 0.05, 30])
def test_log_degree_reaches_the_objective_of_cvxpy(theta):
    series = np.random.default_rng(0).normal(size=(40, 12)).cumsum(axis=1)
    series[:, 5] = 9 * series[::-1, 0]  # A node far from all the others.
    answer, weights = learn(netsim.ArraySignal(series), "log_degree", theta=theta, degree=3)
    standard = (series - series.mean(axis=0)) / series.std(axis=0)
    costs = answer.recorded["theta"] * np.mean((standard[:, None] - standard[..., None]) ** 2, 0)
    theirs = problems.log_degree_by_cvxpy(costs, solver="CLARABEL")
    ours, least = (problems.log_degree_objective(each, costs) for each in (weights, theirs))
    assert ours == pytest.approx(least, rel=1e-6)


@pytest.mark.parametrize("degree", [4, 10])
def test_log_degree_gives_about_the_degree_asked_for_and_is_stationary_on_a_large_graph(degree):
    [trial] = geometric_trials(320, SMOOTH | {"response": "pseudo_inverse"}, math.inf)
    answer, weights = learn(trial.observation, "log_degree", degree=degree, standardize=False)
    assert abs(np.count_nonzero(weights) / 320 - degree) < 2
    covariance, inverse = trial.observation.covariance(), 1 / weights.sum(axis=1)
    distances = np.add.outer(*[covariance.diagonal()] * 2) - 2 * covariance
    best = np.add.outer(inverse, inverse) / 2 - answer.recorded["theta"] * distances
    assert np.abs(weights - best.clip(0) * (1 - np.eye(320))).max() < 1e-5


@pytest.mark.parametrize("n", [20, 100])
def test_log_degree_finds_geometric_graphs_from_1000_rows(n):
    assert precision(geometric_trials(n, SMOOTH, 1000, runs=3), "log_degree") > 0.9


@pytest.mark.parametrize("epsilon", [None, 0.3, 50])
def test_spectral_templates_reaches_the_objective_of_cvxpy_within_the_bound(epsilon):
    [trial] = geometric_trials(10, HIGH_PASS, 20_000)
    answer, graph = learn(trial.observation, "spectral_templates", epsilon=epsilon)
    covariance = trial.observation.covariance() / trial.observation.covariance().trace() * 10
    least, bound = problems.templates_by_cvxpy(covariance, epsilon, solver="CLARABEL")
    assert (graph.sum(), answer.recorded["epsilon"]) == pytest.approx((least, bound), rel=1e-6)
    assert np.linalg.norm(graph @ covariance - covariance @ graph) <= bound * (1 + 1e-6)
    assert graph.min() >= 0
    assert graph.sum(axis=1).min() >= 1 - 1e-12
    assert not answer.notes


@pytest.mark.parametrize(("n", "samples"), [(20, 200_000), (50, 200_000), (20, math.inf)])
def test_spectral_templates_finds_the_graph_where_correlation_fails(n, samples):
    trials = list(geometric_trials(n, HIGH_PASS, samples, runs=2))
    assert precision(trials, "spectral_templates") > 0.9
    assert precision(trials, "correlation") < 0.6


def test_spectral_templates_says_when_its_model_does_not_fit():
    [smooth], [trial] = (geometric_trials(20, each, 200_000) for each in (SMOOTH, HIGH_PASS))
    with pytest.raises(netsim.Declined, match="use log_degree"):
        learn(smooth.observation, "spectral_templates")
    with pytest.raises(netsim.Declined, match="the least residual is"):
        learn(trial.observation, "spectral_templates", epsilon=1e-6)
    with pytest.warns(netsim.NetsimWarning, match="nodes are hidden"):
        learn(trial.signal.probe(np.arange(13)), "spectral_templates")
    with pytest.raises(netsim.InputError, match="up to 500 nodes"):
        learn(netsim.ArraySignal(np.eye(510, 501)), "spectral_templates")


def test_the_residual_of_sampling_is_that_of_a_simulation():
    rng, graph = np.random.default_rng(0), np.eye(5, k=1) + np.eye(5, k=-1)
    series = rng.normal(size=(2000, 50, 5)) @ (root := np.eye(5) + 0.4 * graph)
    sampled = series.transpose(0, 2, 1) @ series / 50
    squares = ((graph @ sampled - sampled @ graph) ** 2).sum(axis=(1, 2))
    expected = sampling_residual(graph, root @ root, 50) ** 2
    assert abs(squares.mean() - expected) < 4 * squares.std() / 2000**0.5


@pytest.mark.parametrize(
    ("samples", "alpha", "mu"), [(500, 0.05, 0.15), (6, 0.2, 0.4), (50, 0.1, 9)]
)
def test_latent_graphical_lasso_reaches_the_objective_of_cvxpy(samples, alpha, mu):
    problem = np.corrcoef(problems.with_hidden_causes(8, 1, samples)[0].T), alpha, mu
    fit = sparse_less_low_rank(*problem, tolerance=1e-5, max_iterations=2000)
    ours = problems.latent_objective(fit.sparse, fit.factors @ fit.factors.T, *problem)
    theirs = problems.latent_by_cvxpy(*problem, solver="CLARABEL")
    assert ours == pytest.approx(problems.latent_objective(*theirs, *problem), rel=1e-6)
    assert fit.factors.any() == (mu < 9)


def test_latent_graphical_lasso_sees_through_hidden_causes():
    series, joined = problems.with_hidden_causes(40, 3, 10_000)
    latent, plain = (
        netsim.learn(netsim.ArraySignal(series), name)
        for name in ("latent_graphical_lasso", "graphical_lasso")
    )
    true = latent.scores.flatten(joined)
    assert f1_score(true, latent.decision.selected) > 0.9
    assert f1_score(true, plain.decision.selected) < 0.7


@pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")
@pytest.mark.parametrize("name", ALL_THREE)
def test_independent_series_seldom_get_an_edge(name):
    rng, files, level = np.random.default_rng(0), 60, 0.05
    signals = (netsim.ArraySignal(rng.normal(size=(200, 12))) for _ in range(files))
    share = np.mean([netsim.learn(each, name).decision.selected.any() for each in signals])
    assert share <= level + 2 * math.sqrt(level * (1 - level) / files)


@pytest.mark.parametrize("name", ALL_THREE)
def test_stopping_early_is_reported(name):
    [trial] = geometric_trials(20, HIGH_PASS, 200_000)
    with pytest.warns(netsim.NetsimWarning) as caught:
        answer, _ = learn(trial.observation, name, max_iterations=2)
    assert f"{name} did not converge in 2 iterations" in str(caught[0].message)
    assert answer.recorded["iterations"] == 2


@pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")
@pytest.mark.parametrize("name", ALL_THREE)
def test_a_chain_is_inferred_from_a_table_with_gaps(name):
    rng, chain = np.random.default_rng(0), np.eye(7, k=1) + np.eye(7, k=-1)
    chain[0, 2] = chain[2, 0] = 1  # With a triangle, so that the graph is not bipartite.
    series = rng.normal(size=(8000, 7)) @ np.linalg.cholesky(np.linalg.inv(3 * np.eye(7) - chain)).T
    series[rng.random(series.shape) < 0.01] = np.nan
    assert netsim.infer_edges(series, estimator=name, truth=chain).average_precision > 0.95


@pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")
def test_log_degree_joins_weather_stations_of_one_department(data):
    result = netsim.infer_edges(data / "series/molene/temperature.csv", estimator="log_degree")
    edges, every = netsim.ranked(result), netsim.ranked(result, all_pairs=True)
    # A station's number begins with that of its department.
    found, chance = ((x.source.str[:2] == x.target.str[:2]).mean() for x in (edges, every))
    assert found > chance + 6 * math.sqrt(chance * (1 - chance) / len(edges))
