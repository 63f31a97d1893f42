"""``infer_edges`` and ``infer_centrality``, on series whose network is known."""

from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import netsim
from netsim import InputError, infer_centrality, infer_edges
from netsim.inference.api import TrialFailed
from netsim.scores.answers import ranked, ranked_influence

pytestmark = pytest.mark.filterwarnings("ignore::netsim.errors.NetsimWarning")

STOCKS = Path(__file__).parents[2] / "scenarios/stocks.toml"
TERMS = ("recession", "stock", "oil", "subsidy", "unemployment")


def chain(rows=600):
    """a → b with weight 0.8, b → c with weight −0.4, and d alone."""
    a, b, c, d = np.random.default_rng(0).normal(size=(4, rows))
    b[1:] += 0.8 * a[:-1]
    c[1:] -= 0.4 * b[:-1]
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d}, pd.date_range("2020", periods=rows))


def test_edges_run_from_cause_to_effect_with_their_weights():
    result = infer_edges(chain(), truth=[("a", "b"), ("b", "c")])
    table = ranked(result)
    assert list(table)[:5] == ["source", "target", "weight", "strength", "q_value"]
    assert table[["source", "target"]].to_numpy().tolist() == [["a", "b"], ["b", "c"]]
    np.testing.assert_allclose(table.weight, [0.8, -0.4], atol=3 / np.sqrt(600))
    assert result.selected.sel(source="a", target="b")
    assert (result.f1, result.auc) == (1, 1)


def test_it_is_the_scenario_with_one_learner():
    scenario = {"data": {"series": chain()}, "learners": {"edges": {"estimator": "auto"}}}
    study = netsim.run(scenario, workers=1)
    np.testing.assert_array_equal(study.q_value.squeeze(), infer_edges(chain()).q_value)
    pd.testing.assert_frame_equal(ranked(study), ranked(infer_edges(chain())))


def test_the_form_of_the_series_changes_nothing(tmp_path):
    frame = chain()
    frame.iloc[::-1].to_csv(tmp_path / "newest-first.csv")
    expected = infer_edges(frame).strength
    values, rescaled = frame.to_numpy(), frame * [1e-6, 1, 1e6, 3] + [0, 1e5, 0, -7]
    forms = values, values.tolist(), frame.to_dict("list"), frame.to_xarray(), rescaled
    for source in (*forms, tmp_path / "newest-first.csv"):
        np.testing.assert_allclose(infer_edges(source).strength, expected, rtol=1e-6)


def test_a_frame_that_changes_is_read_again():
    frame = chain()
    infer_edges(frame)
    frame["b"] = frame.b.to_numpy()[::-1]
    assert not infer_edges(frame).selected.sel(source="a", target="b")


def test_symmetric_scores_list_each_pair_once():
    frame = chain().assign(d=lambda f: f.d + 2 * f.a)
    result = infer_edges(frame, estimator="correlation", clusterer={"type": "top", "count": 1})
    assert ranked(result)[["source", "target"]].to_numpy().tolist() == [["a", "d"]]
    assert len(ranked(result, all_pairs=True)) == 6


def test_a_component_of_the_user_s_own():
    @attrs.frozen(kw_only=True)
    class Lagged(netsim.Estimator):
        type_name = "lagged"
        needs = netsim.Needs(lag=1)
        broken: bool = False

        def estimate(self, observation, rng):
            return netsim.EdgeScores(observation.covariance([1][self.broken]), observation.labels)

    assert ranked(infer_edges(chain(), estimator=Lagged())).loc[0, "source"] == "a"
    with pytest.raises(TrialFailed, match="IndexError"):
        infer_edges(chain(), estimator=Lagged(broken=True))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"estimator": "pca"}, "use infer centrality"),
        ({"estimator": {"lag": 2}}, "^estimator.lag is not a parameter of auto"),
        ({"transfrom": "diff"}, "^transfrom .* did you mean 'transform'"),
        ({"end": "2020-01-05"}, "^auto cannot run: it needs at least"),
    ],
)
def test_refusals_are_in_the_caller_s_words(keywords, message):
    with pytest.raises(InputError, match=message):
        infer_edges(chain(), **keywords)


def test_inputs_are_traced_to_the_nodes_they_act_on():
    rng = np.random.default_rng(0)
    centrality = np.linspace(1, 0.2, 30)
    response = np.outer(centrality, rng.uniform(0.5, 1, 6))
    response[20 + np.arange(6), np.arange(6)] += 3
    inputs = rng.normal(size=(2000, 6))
    series = inputs @ response.T + rng.normal(0, 0.1, (2000, 30))
    result = infer_centrality(series * 10 ** rng.uniform(-3, 3, 30), inputs=inputs)
    assert set(ranked(result).node[:10].astype(int)) == set(range(10))
    acts = ranked_influence(result)[:6]
    assert (acts.node.astype(int) - acts.input.astype(int) == 20).all()
    assert result.explained_share > 0.9 > 0.01 > result.chance_share


def test_without_inputs_centrality_is_the_top_principal_component():
    frame = chain().cumsum(axis=1)
    for standardize, matrix in ((False, frame.cov()), (True, frame.corr())):
        expected = np.abs(np.linalg.eigh(matrix)[1][:, -1])
        np.testing.assert_allclose(infer_centrality(frame, standardize=standardize).score, expected)


def test_independent_slow_series_seldom_get_an_edge():
    noises = np.random.default_rng(0).normal(size=(60, 360, 12))
    found = [infer_edges(lfilter([1], [1, -0.9], x, axis=0)[100:]).selected.any() for x in noises]
    assert np.mean(found) < 0.05 + 3 * np.sqrt(0.05 * 0.95 / 60)


def test_finance_sets(data):
    files = sorted((data / "series/finance-cpt").glob("*_header.csv"))
    results = [infer_edges(f, truth=str(f).replace("_returns30007000_header", "")) for f in files]
    assert len(results) == 4
    assert np.mean([each.f1 for each in results]) >= 0.85
    assert min(each.auc for each in results) >= 0.99


def test_real_gaps_are_reported(data):
    with pytest.warns(netsim.NetsimWarning, match="374 values .* 296 rows and 14 columns"):
        assert infer_edges(data / "series/molene/temperature.csv").selected.any()


def test_the_stock_study_says_how_little_it_shows(data):
    files = {
        "data.series": data / "series/stocks/sp100-daily-returns.csv",
        "data.inputs": [data / f"series/trends/{term}.csv" for term in TERMS],
    }
    with pytest.warns(netsim.NetsimWarning, match="better than chance"):
        results = netsim.run(STOCKS, overrides=files, workers=1)
    assert (results.status == 0).all()
    assert list(ranked(results.sel(learner="pca")).node[:3]) == ["AMD", "NVDA", "NFLX"]
    with pytest.raises(InputError, match="gave no influence"):
        ranked_influence(results.sel(learner="pca"))
    with pytest.raises(InputError, match="select one learner"):
        ranked(results)


@pytest.mark.parametrize("infer", [netsim.infer_edges, netsim.infer_centrality])
def test_random_walks_are_refused_unless_a_transform_is_named(infer):
    steps = np.random.default_rng(0).normal(size=(3000, 5))
    with pytest.raises(netsim.InputError, match=r"random walks.*--transform.*\[data\]"):
        infer(steps.cumsum(axis=0), prepare=False)
    with pytest.warns(netsim.NetsimWarning, match="may be random walks"):
        infer(steps.cumsum(axis=0), transform="none")
    with pytest.warns(netsim.NetsimWarning, match="may be random walks"):
        infer(np.c_[steps, steps[::-1, 0].cumsum()], prepare=False)


@pytest.mark.parametrize(
    ("infer", "options", "scale", "note"),
    [
        (netsim.infer_edges, {"estimator": "granger"}, 1, "not tested against chance"),
        (netsim.infer_centrality, {}, 1, "within chance"),
        (netsim.infer_centrality, {"standardize": False}, 100, "if units differ, standardize"),
    ],
)
def test_an_answer_on_noise_comes_with_its_doubt(infer, options, scale, note):
    noise = np.random.default_rng(1).normal(size=(300, 12))
    noise[:, 0] *= scale
    with pytest.warns(netsim.NetsimWarning, match=note):
        infer(noise, **options)


def test_centrality_of_many_more_series_than_rows_needs_no_covariance():
    rng = np.random.default_rng(0)
    loadings = rng.uniform(0.2, 1, 60_000)
    series = np.outer(rng.normal(size=60), loadings) + rng.normal(0, 0.3, (60, 60_000))
    result = infer_centrality(series, standardize=False, prepare=False)
    expected = np.linalg.svd(series - series.mean(axis=0), full_matrices=False)[2][0]
    np.testing.assert_allclose(result.score, np.abs(expected), atol=1e-9)


def test_a_rounded_total_is_refused_for_edges_until_it_is_left_out():
    frame = chain().assign(total=lambda f: f.sum(axis=1)).round(2)
    with pytest.raises(InputError, match=r"'total' is nearly a weighted sum .* \(--exclude\)"):
        infer_edges(frame)
    assert len(ranked(infer_edges(frame, exclude="total"))) == 2
    assert ranked(infer_centrality(frame)).node[0] == "total"
