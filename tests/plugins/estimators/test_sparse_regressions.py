"""stepwise and lasso, against least squares and scikit-learn."""

import numpy as np
import pytest
from sklearn import linear_model

import netsim
from netsim_plugins.estimators.edges.lasso import square_root_lasso
from netsim_plugins.estimators.edges.stepwise.selection import Regression, select
from netsim_plugins.estimators.series.history import history_of

BOTH = pytest.mark.parametrize("estimator", ["stepwise", "lasso"])


def seen(values, **more):
    return netsim.ArraySignal(values, **more).probe(np.arange(values.shape[1]))


def edges(answer):
    """Each selected (source, target), with its lag and weight."""
    scores, kept = answer.scores, answer.decision.selected
    targets, sources = (each[kept].tolist() for each in scores.pairs())
    described = zip(scores.arrays["lag"][kept], scores.values[kept], strict=True)
    return dict(zip(zip(sources, targets, strict=True), described, strict=True))


def test_selection_is_that_of_refitting_every_candidate():
    rng, rows, n = np.random.default_rng(0), 300, 5
    terms = rng.normal(size=(rows, 2 * n)) @ (np.eye(2 * n) + 0.2 * rng.normal(size=(2 * n, 2 * n)))
    targets = terms @ (rng.random((2 * n, n)) < 0.4) * 0.5 + rng.normal(size=(rows, n))
    terms, targets = terms - terms.mean(axis=0), targets - targets.mean(axis=0)
    moments = terms.T @ terms / rows, targets.T @ terms / rows, targets.var(axis=0)
    found = select(Regression(*moments, rows, blocks=2, forced=(0,)))

    for k in range(n):

        def rss(chosen, k=k):
            return np.linalg.lstsq(terms[:, chosen], targets[:, k])[1][0]

        chosen = [k]
        while rest := [j for j in range(2 * n) if j not in chosen]:
            best = min(rest, key=lambda j: rss([*chosen, j]))
            gain = (rows - len(chosen) - 1) * np.log(rss(chosen) / rss([*chosen, best]))
            if gain <= np.log(rows) / 2 + 2 * np.log(2 * n):
                break
            chosen.append(best)
        for source in set(range(n)) - {k}:
            ratio = rss([j for j in chosen if j % n != source]) / rss(chosen)
            if ratio == 1:
                ratio = rss(chosen) / min(rss([*chosen, j]) for j in (source, source + n))
            expected = np.sqrt((rows - len(chosen) - 1) * np.log(ratio))
            assert found.strength[k, source] == pytest.approx(expected, rel=1e-4)
        weights = np.linalg.lstsq(terms[:, chosen], targets[:, k])[0]
        np.testing.assert_allclose(found.weights[k].ravel()[chosen], weights, atol=1e-5)


def test_the_square_root_lasso_is_the_lasso_at_its_own_noise():
    rng = np.random.default_rng(1)
    terms = rng.normal(size=(60, 90)) + 0.5 * rng.normal(size=(60, 1))
    target = terms[:, :3].sum(axis=1) + rng.normal(size=60)
    terms, target = ((x - x.mean(axis=0)) / x.std(axis=0) for x in (terms, target))
    penalties = np.full((1, 90), 0.25)
    [weights], [[noise]] = square_root_lasso(
        terms.T @ terms / 60, target[None] @ terms / 60, penalties, 1e-8
    )
    theirs = linear_model.Lasso(0.25 * noise, tol=1e-12).fit(terms, target)
    np.testing.assert_allclose(weights, theirs.coef_, atol=1e-5)
    assert noise == pytest.approx(np.std(target - theirs.predict(terms)), rel=1e-4)


@BOTH
def test_it_gives_each_edge_its_lag_and_its_weight_in_the_datas_units(estimator):
    values = np.random.default_rng(2).normal(size=(2000, 4))
    values[2:, 1] += 0.8 * values[:-2, 0]
    values[11:, 3] -= 0.8 * values[:-11, 2]
    found = edges(netsim.learn(seen(values * [1, 100, 1, 1]), estimator))
    # The lasso shrinks a weight by two standard errors, which are 0.022 here.
    assert found == {
        (0, 1): (2, pytest.approx(80, abs=11)),
        (2, 3): (11, pytest.approx(-0.8, abs=0.11)),
    }
    assert edges(netsim.learn(seen(values), {"type": estimator, "lags": 2})).keys() == {(0, 1)}


@BOTH
def test_it_works_with_more_series_than_rows(estimator):
    values = np.random.default_rng(3).normal(size=(70, 100))
    values[1:, 1] += 1.5 * values[:-1, 0]
    assert edges(netsim.learn(seen(values), estimator)).keys() == {(0, 1)}


def test_stepwise_finds_squares_and_products_unless_it_is_linear():
    values = np.random.default_rng(4).normal(size=(600, 20))
    values[1:, 1] += 0.5 * values[:-1, 0] ** 2
    values[1:, 4] += values[:-1, 2] * values[:-1, 3]
    assert edges(netsim.learn(seen(values), "stepwise")).keys() == {(0, 1), (2, 4), (3, 4)}
    assert not edges(netsim.learn(seen(values), {"type": "stepwise", "nonlinear": False}))


@BOTH
def test_it_seldom_joins_independent_series_with_heavy_tails(estimator):
    rng = np.random.default_rng(5)
    files = [seen(rng.standard_t(2, (200, 8))) for _ in range(40)]
    # 2 of 40 are allowed, with a standard error of 1.4; this is two errors more.
    assert sum(bool(edges(netsim.learn(each, estimator))) for each in files) <= 4


def test_no_lag_crosses_from_one_recording_into_the_next():
    values = np.random.default_rng(6).normal(size=(600, 2))
    values[10::10, 1] = values[9:-1:10, 0] = np.random.default_rng(0).choice([4, -4], 59)
    assert edges(netsim.learn(seen(values), "stepwise")).keys() == {(0, 1)}
    assert not edges(netsim.learn(seen(values, lengths=[10] * 60), "stepwise"))


def test_too_few_rows_and_too_few_varying_series_are_refused():
    values = np.random.default_rng(7).normal(size=(40, 3))
    with pytest.raises(netsim.InputError, match=r"13 rows are needed .* there are 9"):
        history_of(seen(values[:10]))
    with pytest.raises(netsim.InputError, match="lags must be below the 40 rows"):
        history_of(seen(values), lags=40)
    with pytest.raises(netsim.InputError, match="two series must vary; these don't: '1', '2'"):
        history_of(seen(values * [1, 0, 0]))
