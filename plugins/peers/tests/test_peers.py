"""The peers find a known system, the right way round, and keep netsim's contract."""

import numpy as np
import pytest
from netsim_peers import Pcmci, PcmciPlus, Retained, Varlingam

import netsim
from netsim.testing import check_component

PEERS = [Pcmci, PcmciPlus, Varlingam]


def system(rows=1500, seed=0):
    """0 → 1 at lag 1 and 1 → 2 at lag 2, with skewed shocks. 3 stands alone."""
    series = np.random.default_rng(seed).exponential(size=(rows, 4))
    series[1:, 1] += 0.6 * series[:-1, 0]
    series[2:, 2] -= 0.6 * series[:-2, 1]
    return series


def links(series, peer, lengths=None):
    """Each strong selected pair as (source, target), with its lag and its sign."""
    seen = netsim.ArraySignal(series, lengths=lengths).probe(np.arange(series.shape[1]))
    answer = netsim.learn(seen, peer())
    scores, (targets, sources) = answer.scores, answer.scores.pairs()
    return {
        (sources[k], targets[k]): (scores.arrays["lag"][k], np.sign(scores.values[k]))
        for k in np.flatnonzero(answer.decision.selected & (np.abs(scores.values) > 0.15))
    }


CHAIN = {(0, 1): (1, 1), (1, 2): (2, -1)}


@pytest.mark.parametrize("component", [*PEERS, Retained])
def test_it_keeps_the_contract(component):
    check_component(component)


@pytest.mark.parametrize("peer", PEERS)
def test_a_chain_is_found_with_its_lags_and_signs_in_any_units(peer):
    assert links(system() * [1e-4, 1, 1e5, 3] + 7, peer) == CHAIN


@pytest.mark.parametrize("peer", PEERS)
def test_gaps_and_recordings_are_taken(peer):
    series = system()
    series[np.random.default_rng(1).random(series.shape) < 0.01] = np.nan
    assert links(series, peer, lengths=[700, 3, 797]) == CHAIN


@pytest.mark.parametrize("peer", [PcmciPlus, Varlingam])
def test_a_same_time_effect_is_oriented(peer):
    series = system()
    series[:, 3] += 0.8 * series[:, 2]
    assert links(series, peer) == CHAIN | {(2, 3): (0, 1)}


def test_pcmci_gives_tigramites_p_values():
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    series = system(300)
    direct = PCMCI(DataFrame(series), ParCorr()).run_pcmci(tau_min=1, tau_max=1, pc_alpha=0.05)
    scores = netsim.learn(netsim.ArraySignal(series).probe(np.arange(4)), Pcmci(lags=1)).scores
    np.testing.assert_allclose(scores.p_values, scores.flatten(direct["p_matrix"][..., 1].T))


@pytest.mark.parametrize("peer", PEERS)
def test_a_constant_series_is_named(peer):
    with pytest.raises(netsim.InputError, match=r"constant.*'3'"):
        links(system(200) * [1, 1, 1, 0], peer)
