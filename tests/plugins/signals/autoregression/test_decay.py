import numpy as np
import pytest

from netsim_plugins.signals.autoregression.decay import decay_of


@pytest.mark.parametrize(
    "case",
    [
        ("undirected", 20, 0.9),
        ("directed", 20, 0.5),
        ("directed", 20, 0.9999),
        ("directed", 200, 0.5),
        ("chain", 40, 0),
        ("chain", 200, 0.2),
        ("amplifier", 20, 0.5),
    ],
)
def test_the_steps_are_enough_and_not_many_more(system, case):
    made = system(*case)
    steps, variance, *_ = decay_of(made.operator, 1e-6)
    true = made.covariances(np.arange(case[1]), 0).max()

    def left_after(count):
        return np.linalg.norm(np.linalg.matrix_power(made.matrix, count), 2) * variance

    # On a large graph the norm is estimated from eight random vectors.
    assert left_after(steps) < 2e-6
    assert left_after(int(0.7 * steps)) > 1e-6
    assert variance > true / 2
