import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.covariance import graphical_lasso

from netsim import Graph, Operator
from netsim_plugins.estimators.edges.correlation import Correlation
from netsim_plugins.estimators.edges.graphical_lasso import GraphicalLasso, sparse_inverse
from netsim_plugins.estimators.edges.one_lag import OneLag
from netsim_plugins.estimators.edges.partial_correlation import PartialCorrelation
from netsim_plugins.estimators.edges.residual import Residual
from netsim_plugins.signals.var import Var
from tests.plugins.estimators.edge_series import (
    autoregressive,
    correlated_noise,
    observed,
    with_holes,
)


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def test_one_lag_and_residual_match_their_closed_forms(rng):
    a = rng.uniform(0, 0.1, (5, 5))
    a += a.T
    signal = Var(samples=np.inf).simulate(Operator(a), Graph(a), rng)
    for estimator, expected in [
        (OneLag(), a @ np.linalg.inv(np.eye(5) - a @ a)),
        (Residual(), -np.linalg.inv(np.eye(5) + a)),
    ]:
        scores = estimator.estimate(signal.probe(np.arange(3)), rng)
        assert scores.values == pytest.approx(scores.flatten(expected[:3, :3]))


def test_correlations_match_scipy_and_regression(rng):
    series = correlated_noise(rng, 3000, 5, 0.05) * [1, -2, 3, 4, 5]
    plain, peer = Correlation().estimate(observed(series), rng), stats.pearsonr(*series.T[:2])
    assert (plain.values[0], plain.strength[0]) == pytest.approx((peer[0], -peer[0]))
    assert plain.p_values[0] == pytest.approx(peer.pvalue, rel=0.02)

    partial = PartialCorrelation().estimate(observed(series), rng)
    left = [sm.OLS(y, sm.add_constant(series[:, 2:])).fit().resid for y in series.T[:2]]
    assert partial.values[0] == pytest.approx(np.corrcoef(left)[0, 1])
    regression = sm.OLS(series[:, 0], sm.add_constant(series[:, 1:])).fit()
    assert partial.p_values[0] == pytest.approx(regression.pvalues[1], rel=0.02)


@pytest.mark.parametrize("estimator", [Correlation(), PartialCorrelation()])
def test_p_values_allow_for_slow_series(estimator, rng):
    p_values = estimator.estimate(observed(autoregressive(rng, 4000, 40, 0.9)), rng).p_values
    assert 0.01 < np.mean(p_values < 0.05) < 0.05 + 3 * np.sqrt(0.05 * 0.95 / len(p_values))


def test_partial_correlation_invents_nothing_among_many_slow_series(rng):
    scores = PartialCorrelation().estimate(observed(autoregressive(rng, 337, 94, 0.9)), rng)
    assert scores.p_values.min() > 0.01 / len(scores)


def test_partial_correlation_finds_quick_links_under_a_slow_common_trend(rng):
    series = rng.normal(size=(500, 10)) + 5 * autoregressive(rng, 500, 1, 0.99)
    series[:, :2] += rng.normal(size=(500, 1))
    assert PartialCorrelation().estimate(observed(series), rng).p_values[0] < 1e-6


def test_partial_correlations_of_series_much_alike_survive_gaps(rng):
    chain = np.cumsum(rng.normal(size=(3000, 12)) * np.r_[20, np.ones(11)], axis=1)
    whole = PartialCorrelation().estimate(observed(chain), rng)
    gapped = PartialCorrelation().estimate(observed(with_holes(rng, chain, 0.05)), rng)
    assert gapped.values == pytest.approx(whole.values, abs=0.06)


def test_correlation_counts_only_the_rows_that_a_pair_shares(rng):
    series = with_holes(rng, rng.normal(size=(1000, 40)), 0.5)
    p_values = Correlation().estimate(observed(series), rng).p_values
    assert np.mean(p_values < 0.05) == pytest.approx(0.05, abs=3 * np.sqrt(0.05 * 0.95 / 780))


def test_graphical_lasso_matches_sklearn_on_separate_groups(rng):
    groups = [correlated_noise(rng, 500, 4, 0.4), correlated_noise(rng, 500, 5, 0.2)]
    series = np.hstack([*groups, rng.normal(size=(500, 2))])
    _, inverse = graphical_lasso(np.corrcoef(series.T), 0.15, tol=1e-8, enet_tol=1e-10)
    expected = -inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    scores = GraphicalLasso(alpha=0.15).estimate(observed(series * np.arange(1, 12)), rng)
    assert scores.values == pytest.approx(scores.flatten(expected), abs=1e-3)
    assert ((scores.values == 0) == scores.flatten(expected == 0)).all()


def test_graphical_lasso_is_optimal_on_few_samples_of_series_much_alike(rng):
    correlation = np.corrcoef(correlated_noise(rng, 15, 30, 0.98).T)
    inverse = sparse_inverse(correlation, 0.05)
    gradient, pairs = np.linalg.inv(inverse) - correlation, ~np.eye(30, dtype=bool)
    active = pairs & (inverse != 0)
    assert gradient[active] == pytest.approx(0.05 * np.sign(inverse[active]), abs=5e-3)
    assert np.abs(gradient[pairs]).max() < 0.055


def test_the_default_penalty_leaves_independent_series_unjoined(rng):
    files = [observed(autoregressive(rng, 500, 20, 0.5)) for _ in range(100)]
    invented = np.mean([GraphicalLasso().estimate(each, rng).values.any() for each in files])
    assert invented <= 0.05 + 3 * np.sqrt(0.05 * 0.95 / 100)
