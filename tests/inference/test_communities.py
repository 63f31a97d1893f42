"""``Partition`` as an answer: from a table, from the command and in a study."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib import pyplot

import netsim
from tests.studies import command

pytestmark = pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")
GROUPS = [1, 0, 0, 2, 1, 0, 2, 0, 1, 2, 0, 1]


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    series = rng.normal(size=(400, 3))[:, GROUPS] + 0.8 * rng.normal(size=(400, 12))
    return pd.DataFrame(series, columns=[f"${name}^$" for name in "abcdefghijkl"])


def test_the_affinities_follow_their_groups_when_those_are_numbered_by_size():
    affinity = [[0.9, 0.1], [0.2, 0.8], [0.3, 0.7]]
    found = netsim.Partition(["a", "b", "b"], ["x", "y", "z"], affinity=affinity).to_dataset()
    assert found.community.values.tolist() == found.affinity.argmax("group").values.tolist()
    with pytest.raises(ValueError, match=r"affinity must have shape \(3, 1\)"):
        netsim.Partition([0, 0, 0], ["x", "y", "z"], affinity=affinity)


def test_the_count_is_chosen_unless_it_is_given(table):
    result = netsim.infer_communities(table)
    assert result.community.dims == ("node",)
    assert (result.community.values.tolist(), result.communities) == (GROUPS, 3)
    assert netsim.infer_communities(table, count=2).community.max() == 1


def test_independent_series_have_none_and_the_plot_says_so():
    result = netsim.infer_communities(np.random.default_rng(0).normal(size=(300, 12)))
    assert not result.community.any()
    assert "No communities among 12" in netsim.plot_inferred(result)[0].figure.get_suptitle()
    pyplot.close("all")


def test_inputs_choose_the_boosted_estimator_and_edges_are_no_truth(table):
    rng = np.random.default_rng(1)
    inputs = rng.normal(size=(400, 6))
    series = (inputs @ rng.normal(size=(6, 3)))[:, GROUPS] + rng.normal(size=(400, 12))
    result = netsim.infer_communities(series, inputs=inputs)
    assert "boosted_communities" in result.settings
    assert result.community.values.tolist() == GROUPS
    with pytest.raises(netsim.InputError, match="a truth lists edges"):
        netsim.infer_communities(table, truth=[(0, 1)])
    with pytest.raises(netsim.InputError, match="use infer communities"):
        netsim.infer_edges(table, estimator="spectral_communities")


def test_the_command_prints_and_saves(table, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False)
    outputs = [word for kind in ("csv", "graphml", "svg") for word in ("-o", f"groups.{kind}")]
    done = command("infer", "communities", "t.csv", "--count", 3, *outputs, cwd=tmp_path)
    assert "3 communities among 12 series." in done.stdout, done.stderr
    expected = dict(zip(table, GROUPS, strict=True))
    assert pd.read_csv(tmp_path / "groups.csv", index_col=0).community.to_dict() == expected
    assert dict(nx.read_graphml(tmp_path / "groups.graphml").nodes("community")) == expected
    assert "$a^$" in (tmp_path / "groups.svg").read_text()


def test_a_study_keeps_partitions_beside_other_answers_and_is_extended(tmp_path):
    scenario = {
        "keep_scores": True,
        "graph": {"type": "stochastic_block", "sizes": [12, 8], "p_in": 0.9, "p_out": 0.05},
        "policy": {"type": "filter", "shift": "laplacian", "alpha": 1},
        "signal": {"type": "graph_filter", "samples": 500},
        "learners": {
            "two": {"estimator": "spectral_communities"},
            "four": {"estimator": {"type": "spectral_communities", "count": 4}},
            "edges": {"estimator": "log_degree"},
            "nodes": {"estimator": "pca"},
        },
    }
    for runs in (1, 2):
        netsim.run(scenario, overrides={"runs": runs}, output=tmp_path / "r.nc", workers=1)
    results = xr.load_dataset(tmp_path / "r.nc")
    assert (results.status == 0).all()
    assert (results.misplaced.sel(learner="two") == 0).all()
    first = results.sel(learner="two", run=0)
    assert netsim.ranked(first).sort_values("node").community.tolist() == [0] * 12 + [1] * 8
    assert netsim.plot_inferred(first)[0].images[0].get_array().shape == (20, 2)
    panel = netsim.plot_scores(netsim.replay(results, run=0), "two")
    assert [each.get_text() for each in panel.texts] == ["12", "8"]
    pyplot.close("all")


def test_banks_utilities_and_drug_makers_fall_into_three_groups(data):
    community = netsim.infer_communities(data / "series/stocks/sp100-daily-returns.csv").community
    sectors = ("JPM BAC C WFC GS MS USB", "DUK SO EXC NEE", "PFE MRK LLY BMY ABBV AMGN")
    found = [set(community.sel(node=each.split()).values) for each in sectors]
    assert list(map(len, found)) == [1, 1, 1]
    assert len(set.union(*found)) == 3
