import cvxpy as cp
import numpy as np
import pytest

from netsim import NetsimWarning
from netsim_plugins.estimators.nodes.boosting.low_rank_sparse import shrink_singular_values, split


def spiked(rows, columns):
    rng = np.random.default_rng(rows)
    smooth = rng.random((rows, 2)) @ rng.random((2, columns))
    return smooth + 3 * rng.normal(size=smooth.shape) * (rng.random(smooth.shape) < 0.1)


@pytest.mark.parametrize(
    ("shape", "shrink", "bounds"),
    [
        ((30, 8), 0.4, (-0.05, 0.05)),
        ((20, 10), 0.5, (-0.3, 0.1)),
        ((6, 14), 0.3, (-0.1, 0.1)),
        ((25, 1), 0.2, (-0.1, 0.1)),
        ((10, 5), 50.0, (-0.1, 0.1)),
    ],
)
def test_the_objective_equals_cvxpys(shape, shrink, bounds):
    matrix, low_rank, spikes = spiked(*shape), cp.Variable(shape), cp.Variable(shape)
    objective = (
        cp.sum_squares(matrix - low_rank - spikes) / 2
        + shrink * cp.normNuc(low_rank)
        + cp.sum(bounds[1] * cp.pos(spikes) - bounds[0] * cp.neg(spikes))
    )
    least = cp.Problem(cp.Minimize(objective)).solve(solver="SCS", eps=1e-9)
    low_rank.value, spikes.value = split(matrix, shrink, bounds, tolerance=1e-6)
    assert objective.value == pytest.approx(least, rel=1e-6)


def test_shrinks_small_singular_values_beside_a_huge_one():
    left, _, right = np.linalg.svd(spiked(9, 3), full_matrices=False)
    shrunk, total = shrink_singular_values(left * [1e9, 3, 0.5] @ right, 1)
    assert shrunk == pytest.approx(left * [1e9 - 1, 2, 0] @ right, abs=1e-5)
    assert total == pytest.approx(1e9 + 1, abs=1e-5)


def test_says_when_it_has_not_converged():
    with pytest.warns(NetsimWarning, match="did not converge in 5 iterations"):
        split(spiked(30, 8), 0.4, (-0.05, 0.05), tolerance=1e-9, max_iterations=5)
