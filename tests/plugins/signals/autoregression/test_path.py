import tracemalloc

import numpy as np
import pytest

from netsim.values.covariance import streamed_covariances
from netsim_plugins.signals.autoregression.path import Lanes


def lanes_and_plain_recursion(made, dtype, length):
    """Three blocks from the kernel, and the same noise through a loop in double precision."""
    n, rng = len(made.matrix), np.random.default_rng(1)
    lanes, state = Lanes(made.operator.sparse, np.arange(n), dtype), rng.standard_normal(n)
    start, blocks, plain, drawn = state, [], [], []

    def noise(count):
        drawn.append(rng.standard_normal(count, np.float32))
        return drawn[-1].copy()

    for _ in range(3):
        drawn.clear()
        block, start = lanes.run(start, noise, length)
        blocks.append(block)
        by_lane = np.concatenate(drawn).reshape(length, n, lanes.count).transpose(2, 0, 1)
        for innovation in by_lane.reshape(-1, n):
            plain.append(state := made.matrix @ state + innovation)
    return blocks, np.array(plain)


@pytest.mark.parametrize("length", [1, 7, 50])
@pytest.mark.parametrize(
    "case", [("undirected", 20, 0.5), ("directed", 20, 0.999), ("amplifier", 30, 0.3)]
)
def test_lanes_join_into_the_path_of_a_plain_recursion(system, case, length):
    blocks, plain = lanes_and_plain_recursion(system(*case), np.float64, length)
    assert (np.abs(np.vstack(blocks) - plain) < 1e-12 * np.abs(plain).max(axis=0)).all()


@pytest.mark.parametrize("rho", [0.5, 0.99, 0.9994])
def test_single_precision_errs_far_less_than_sampling(system, rho):
    blocks, plain = lanes_and_plain_recursion(system("undirected", 20, rho), np.float32, 256)
    assert np.abs(np.vstack(blocks) - plain).max() < 1e-4 * np.abs(plain).max()
    single, double = streamed_covariances(blocks, 1), streamed_covariances([plain], 1)
    granger = [np.linalg.solve(r0, r1.T) for r0, r1 in (single, double)]
    assert np.abs(granger[0] - granger[1]).max() < 0.01 / np.sqrt(len(plain))


@pytest.mark.parametrize(
    ("case", "draws"),
    [
        (("undirected", 6, 0.95), 300),
        (("amplifier", 20, 0.2), 300),
        (("undirected", 6, 1 - 1e-7), 60),
    ],
)
def test_the_first_sample_is_in_steady_state(system, case, draws):
    made, nodes = system(*case), np.array([0, case[1] - 1])
    first = [made.observe(nodes, seed, samples=2).series()[0] for seed in range(draws)]
    ratio = np.square(first).mean(axis=0) / made.covariances(nodes, 0)[0].diagonal()
    assert np.abs(ratio - 1).max() < 4 * np.sqrt(2 / draws)


@pytest.mark.parametrize("distribution", ["gaussian", "uniform", "laplace", "student_t"])
def test_what_the_recursion_leaves_is_white_unit_noise(system, distribution):
    made, samples = system("directed", 8, 0.9), 100_001
    series = made.observe(np.arange(8), samples=samples, distribution=distribution).series()
    assert len(series) == samples
    left = streamed_covariances([series[1:] - series[:-1] @ made.matrix.T], 1)
    errors = np.sqrt((1 + 7 * np.eye(8)) / samples)  # The kurtosis is at most 9, that of t.
    assert (np.abs(left - np.array([np.eye(8), np.zeros((8, 8))])) < 4.5 * errors).all()


@pytest.mark.parametrize("distribution", ["gaussian", "laplace"])
def test_common_noise_adds_one_white_innovation_to_all_nodes(system, distribution):
    made, samples = system("chain", 8, 0.5), 50_000
    series = made.observe(np.arange(8), samples=samples, distribution=distribution, common_noise=4)
    series = series.series()
    left = streamed_covariances([series[1:] - series[:-1] @ made.matrix.T], 1)
    error = 5 * np.sqrt(5 / samples)  # The variance is 5, and the kurtosis at most 6.
    assert np.abs(left - np.array([np.eye(8) + 4, np.zeros((8, 8))])).max() < 4 * error


def test_the_first_sample_is_in_steady_state_under_common_noise(system):
    made, nodes, draws = system("weighted", 6, 1 - 1e-7), np.array([0, 5]), 60
    first = [made.observe(nodes, s, samples=2, common_noise=9).series()[0] for s in range(draws)]
    ratio = np.square(first).mean(axis=0) / made.covariances(nodes, 0, 9)[0].diagonal()
    assert np.abs(ratio - 1).max() < 4 * np.sqrt(2 / draws)


def test_the_path_is_the_same_whichever_nodes_are_probed(system):
    made = system("undirected", 50, 0.9)
    whole = made.observe(np.arange(50), samples=70_000).series()
    assert (made.observe([31, 4], samples=70_000).series() == whole[:, [31, 4]]).all()


def test_memory_does_not_grow_with_the_samples(system):
    made, peaks = system("undirected", 10, 0.5), []
    for samples in (100, 10**5, 10**7):  # The first loads the kernels.
        tracemalloc.start()
        made.measure(np.arange(5), 1, samples=samples)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.05 * peaks[1]
