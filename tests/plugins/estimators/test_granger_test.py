import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import f1_score, roc_auc_score
from statsmodels.tsa.api import VAR

from netsim import ArraySignal, InputError
from netsim_plugins.clusterers.evidence import Evidence
from netsim_plugins.estimators.edges.granger_test.estimator import GrangerTest
from netsim_plugins.estimators.edges.granger_test.lag_order import choose_order
from netsim_plugins.estimators.series.lagged_regression import LaggedSeries
from tests.plugins.estimators.edge_series import (
    autoregressive,
    correlated_noise,
    driven,
    observed,
    sparse_weights,
    with_holes,
)

pytestmark = pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(11)


@pytest.fixture
def small(rng):
    return driven(list(rng.uniform(-0.2, 0.2, (2, 4, 4))), rng.normal(size=(2000, 4))) + 0.5


def estimate(series, **parameters):
    return GrangerTest(**parameters).estimate(observed(series), np.random.default_rng(0))


def f1(series, joined):
    scores = estimate(series)
    return f1_score(scores.flatten(joined), Evidence().split(scores).selected)


def whole(series):
    return LaggedSeries(series, np.ones(len(series), bool))


@pytest.mark.parametrize("order", [1, 3])
def test_the_fit_equals_statsmodels(small, order):
    fit, peer = whole(small).fit(order, np.arange(4)), VAR(small).fit(order)
    assert fit.weights == pytest.approx(peer.coefs.transpose(1, 2, 0))
    assert fit.errors == pytest.approx(peer.stderr[1:].reshape(order, 4, 4).transpose(2, 1, 0))
    assert fit.wald[2, 1] == pytest.approx(peer.test_causality(2, 1, kind="wald").test_statistic)


def test_scores_are_in_the_datas_units_and_p_values_are_from_f(small):
    series = small * [1, 10, 100, 1000]
    scores = estimate(series, lags=1)
    fits = [sm.OLS(target, sm.add_constant(series[:-1])).fit() for target in series[1:].T]
    assert scores.values == pytest.approx(scores.flatten(np.array([f.params[1:] for f in fits])))
    # The corrections for persistence and volatility hardly touch fast Gaussian series.
    p_values = scores.flatten(np.array([f.pvalues[1:] for f in fits]))
    assert np.log(scores.p_values) == pytest.approx(np.log(p_values), rel=0.05)


def test_no_lag_is_taken_across_a_missing_row(small, rng):
    small[rng.random(len(small)) < 0.1] = np.nan
    lagged = sm.add_constant(np.hstack([small[1:-1], small[:-2]]))
    peer = sm.OLS(small[2:, 3], lagged, missing="drop").fit()
    fit = LaggedSeries(np.nan_to_num(small), ~np.isnan(small[:, 0])).fit(2, np.arange(4))
    assert fit.freedom == peer.df_resid
    assert fit.weights[3].T.ravel() == pytest.approx(peer.params[1:])
    assert fit.errors[3].T.ravel() == pytest.approx(peer.bse[1:])


def test_the_order_of_a_dense_system_is_that_of_bic(small):
    assert choose_order(whole(small), 5) == VAR(small).select_order(5).bic == 2


def test_finds_sparse_delayed_edges_that_bic_would_miss(rng):
    weights = sparse_weights(rng, 25, 0.03)
    delays = rng.integers(3, size=weights.shape) * (1 - np.eye(25))
    series = driven([weights * (delays == lag) for lag in range(3)], rng.normal(size=(4000, 25)))
    assert VAR(series).select_order(3).bic == 1
    assert f1(series, weights != 0) > 0.9


def test_a_delayed_copy_is_an_edge(rng):
    series = rng.normal(size=(500, 4))
    series[2:, 1] = series[:-2, 0]
    joined = np.zeros((4, 4), bool)
    joined[1, 0] = True
    assert f1(series, joined) == 1


@pytest.mark.parametrize(("correlation", "least"), [(0, 0.95), (0.5, 0.9)])
def test_finds_the_edges_of_a_clean_system(rng, correlation, least):
    systems = [sparse_weights(rng, 25, 0.04) for _ in range(8)]
    found = [f1(driven([a], correlated_noise(rng, 4000, 25, correlation)), a != 0) for a in systems]
    assert np.mean(found) >= least


def test_finds_edges_when_hardly_a_row_is_whole(rng):
    weights = sparse_weights(rng, 200, 0.01)
    series = with_holes(rng, driven([weights], rng.normal(size=(10_000, 200))), 0.01)
    assert f1(series, weights != 0) >= 0.9


def test_finds_the_edges_of_the_finance_sets(data):
    found = []
    for path in sorted((data / "series/finance-cpt").glob("*_header.csv")):
        truth = path.with_name(path.name.replace("_returns30007000_header", ""))
        causes, effects, _ = pd.read_csv(truth, header=None).to_numpy().T
        joined = np.zeros((25, 25), bool)
        joined[effects, causes] = True
        series = pd.read_csv(path).to_numpy()
        scores = estimate(series)
        assert roc_auc_score(scores.flatten(joined), scores.strength) >= 0.99
        found.append(f1(series, joined))
    assert len(found) == 4
    assert np.mean(found) >= 0.85


NO_EDGES = {
    "white, 50 × 260": lambda rng: rng.normal(size=(260, 50)),
    "white, 94 × 337": lambda rng: rng.normal(size=(337, 94)),
    "pole 0.9": lambda rng: autoregressive(rng, 260, 25, 0.9),
    "pole 0.99": lambda rng: autoregressive(rng, 260, 25, 0.99),
    "short random walks": lambda rng: rng.normal(size=(150, 25)).cumsum(axis=0),
    "shared volatility": lambda rng: (
        rng.normal(size=(1000, 25)) * np.exp(0.2 * autoregressive(rng, 1000, 1, 0.95))
    ),
    "outliers": lambda rng: rng.lognormal(size=(260, 25)),
    "alike, with holes": lambda rng: with_holes(rng, autoregressive(rng, 300, 30, 0.9, 0.9), 0.05),
}


@pytest.mark.parametrize("kind", NO_EDGES)
def test_invents_edges_in_few_files(rng, kind):
    files = [Evidence().split(estimate(NO_EDGES[kind](rng))).selected.any() for _ in range(60)]
    assert np.mean(files) <= 0.05 + 3 * np.sqrt(0.05 * 0.95 / 60)  # Three standard errors.


def test_units_and_offsets_change_no_p_value(rng):
    series = with_holes(rng, autoregressive(rng, 300, 6, 0.9), 0.02)
    changed = series * np.logspace(-9, 9, 6) * [1, -1, 1, 1, -1, 1] + np.logspace(-5, 13, 6)
    assert estimate(changed).p_values == pytest.approx(estimate(series).p_values, abs=1e-4)


def test_the_order_of_the_columns_changes_no_strength(rng):
    signal = ArraySignal(autoregressive(rng, 80, 4, 0.9), labels=list("abcd"))
    forward, backward = (
        GrangerTest().estimate(signal.probe(nodes), np.random.default_rng(0))
        for nodes in ([0, 1, 2, 3], [3, 2, 1, 0])
    )
    assert backward.strength[::-1] == pytest.approx(forward.strength, rel=1e-5)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (lambda y: 0.1, "constant or empty.*'s2'"),
        (lambda y: np.nan, "constant or empty.*'s2'"),
        (lambda y: 3 * y[:, 0] + 1, "'s2' is a linear combination of 's0'"),
        (lambda y: np.r_[np.inf, y[1:, 2]], "infinite.*'s2'"),
        (lambda y: np.where(np.arange(len(y)) < 8, y[:, 2], np.nan), "fewer: 's2'"),
    ],
)
def test_names_the_series_at_fault(small, column, message):
    small[:, 2] = column(small)
    with pytest.raises(InputError, match=message):
        estimate(small)


def test_refuses_rows_that_never_follow_each_other(small):
    small[::2] = np.nan
    with pytest.raises(InputError, match="follow no missing row"):
        estimate(small)
