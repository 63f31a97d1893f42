import itertools

import numpy as np
import pytest

import netsim
from netsim_plugins.clusterers.fdr import q_values
from netsim_plugins.clusterers.probable import Probable, p_values_of


def scores_of(probability):
    return netsim.EdgeScores(probability, range(len(probability)), probability=probability)


@pytest.mark.parametrize("level", [0.05, 0.2])
def test_level_is_the_false_discovery_rate(level):
    rng = np.random.default_rng(0)
    scores = scores_of(rng.beta(0.2, 0.6, (200, 200)))
    edges = rng.random(len(scores)) < scores.values
    decision = Probable(level=level).split(scores)
    error = np.sqrt(level * (1 - level) / decision.selected.sum())
    assert 1 - edges[decision.selected].mean() == pytest.approx(level, abs=3 * error)
    assert (decision.selected == (decision.q_values <= level)).all()


def test_by_default_no_other_choice_has_a_higher_expected_f1():
    scores = scores_of(np.array([[0, 0.95, 0.1], [0.02, 0, 0.47], [0.3, 0.49, 0]]))
    chance = scores.values
    choices = np.array(list(itertools.product([False, True], repeat=6)))
    odds = np.where(choices, chance, 1 - chance).prod(axis=1)
    f1 = [odds @ (2 * (choices & x).sum(1) / (choices.sum(1) + x.sum())) for x in choices[1:]]
    assert (Probable().split(scores).selected == choices[1:][np.argmax(f1)]).all()


def test_nothing_is_selected_until_some_pair_is_convincing():
    assert not Probable().split(scores_of(np.array([[0, 0.7], [0.1, 0]]))).selected.any()
    assert Probable().split(scores_of(np.array([[0, 0.49], [0.49, 0]]))).selected.all()


def test_the_p_values_are_uniform_among_unjoined_pairs_and_agree_with_the_q_values():
    rng = np.random.default_rng(1)
    scores = scores_of(rng.beta(0.05, 0.9, (200, 200)))
    p_values, unjoined = p_values_of(scores.values), rng.random(len(scores)) > scores.values
    error = np.sqrt(0.01 * 0.99 / unjoined.sum())
    assert (p_values[unjoined] < 0.01).mean() == pytest.approx(0.01, abs=3 * error)
    ours = Probable().split(scores).q_values
    np.testing.assert_allclose(q_values(p_values) * (1 - scores.values).mean(), ours, atol=1e-9)
