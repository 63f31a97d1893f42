import warnings

import numpy as np
import pytest
from scipy import stats

from netsim import NetsimWarning, NodeScores
from netsim_plugins.clusterers.evidence import Evidence
from netsim_plugins.clusterers.fdr import Fdr
from netsim_plugins.clusterers.threshold import Threshold

pytestmark = pytest.mark.filterwarnings("error::netsim.NetsimWarning")


def scores_of(nulls, spread, *edges):
    """Unjoined pairs at the quantiles of a normal with this spread, then the edges."""
    z = np.r_[spread * stats.norm.ppf((np.arange(nulls) + 0.5) / nulls), edges]
    return NodeScores(z, np.arange(len(z)), strength=abs(z), p_values=2 * stats.norm.sf(abs(z)))


def test_fdr_matches_scipy():
    scores = scores_of(200, 1.5, 4, 4, 6)
    decision, expected = (
        Fdr(level=0.1).split(scores),
        stats.false_discovery_control(scores.p_values),
    )
    assert decision.q_values == pytest.approx(expected)
    assert (decision.selected == (expected <= 0.1)).all()


def test_evidence_keeps_weak_edges_when_the_rest_is_chance():
    selected = Evidence().split(scores_of(500, 1, 5, 6, 30, 31)).selected
    assert list(np.flatnonzero(selected)) == [500, 501, 502, 503]


@pytest.mark.parametrize(
    "scores",
    [
        scores_of(500, 2, 30, 31),
        scores_of(500, 1.1, *np.linspace(3.3, 4.5, 10), 30, 31),
        scores_of(40, 100, *[2e3] * 6),
    ],
    ids=["plainly inflated", "a little, with many weak pairs", "all significant"],
)
def test_evidence_keeps_the_upper_cluster_when_all_pairs_are_inflated(scores):
    with pytest.warns(NetsimWarning, match="hidden common causes"):
        selected = Evidence().split(scores).selected
    assert (selected == (scores.strength > scores.strength.max() / 2)).all()


def test_evidence_selects_nothing_from_chance_and_all_of_a_few_strong_pairs():
    assert not Evidence().split(scores_of(500, 1)).selected.any()
    assert Evidence().split(scores_of(0, 1, 5, 50)).selected.all()


def test_threshold_reads_the_strength():
    assert list(Threshold(value=2).split(scores_of(0, 1, -3, 2, 2.5)).selected) == [1, 0, 1]


def test_evidence_is_not_blinded_by_an_outstanding_edge():
    edges = np.linspace(12, 25, 20)
    with pytest.warns(NetsimWarning, match="hidden common causes"):
        selected = Evidence().split(scores_of(500, 2, *edges, 150)).selected
    assert list(np.flatnonzero(selected)) == list(range(500, 521))
    # Nor does it make a few weaker edges, and a chance excess, pass for inflation.
    assert Evidence().split(scores_of(500, 1.1, *edges / 3, 150)).selected[500:].all()


@pytest.mark.parametrize("clusterer", [Fdr(), Evidence()])
@pytest.mark.parametrize("spread", [1, 2])
@pytest.mark.parametrize("untested", [1, 600])
def test_pairs_with_no_p_value_change_nothing_for_the_others(clusterer, spread, untested):
    known, blank = scores_of(500, spread, 5, 6, 30, 31), np.full(untested, np.nan)
    z = np.r_[np.full(untested, 100), known.values]
    scores = NodeScores(
        z, np.arange(len(z)), strength=abs(z), p_values=np.r_[blank, known.p_values]
    )
    with warnings.catch_warnings(action="ignore"):  # Of hidden causes, at a spread of 2.
        found, expected = clusterer.split(scores), clusterer.split(known)
    assert expected.selected[-2:].all()
    assert found.selected.tolist() == [False] * untested + expected.selected.tolist()
    np.testing.assert_array_equal(found.q_values, np.r_[blank, expected.q_values])


@pytest.mark.parametrize("clusterer", [Fdr(), Evidence()])
def test_with_no_p_value_at_all_nothing_is_selected(clusterer):
    scores = NodeScores([1, 9], [0, 1], p_values=[np.nan, np.nan])
    assert not clusterer.split(scores).selected.any()
