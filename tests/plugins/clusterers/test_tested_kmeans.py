import numpy as np

import netsim


def selected(values, p_values):
    scores = netsim.NodeScores(values, np.arange(len(values)), p_values=p_values)
    return netsim.component("clusterer", "tested_kmeans").split(scores).selected.tolist()


def test_a_score_must_be_both_large_and_beyond_chance():
    assert selected([1, 0.9, 0.1, 0], [1e-9, 0.5, 1e-9, 1]) == [True, False, False, False]


def test_weights_that_are_all_alike_are_left_to_the_test():
    assert selected([0.5], [1e-9]) == [True]
    assert selected([0, 0], [1, 1]) == [False, False]
