import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import InputError
from netsim.values.covariance import streamed_covariances

SERIES = np.random.default_rng(0).standard_normal((40, 3)).cumsum(axis=0)


def by_definition(series, lag):
    centred = series - series.mean(axis=0)
    return centred[lag:].T @ centred[: len(series) - lag] / len(series)


@given(st.lists(st.integers(0, 40)), st.integers(0, 6))
def test_any_split_into_blocks_gives_the_definition(cuts, lag):
    found = streamed_covariances(np.split(SERIES, sorted(cuts)), lag)
    np.testing.assert_allclose(
        found, [by_definition(SERIES, j) for j in range(lag + 1)], atol=1e-12
    )


def test_a_large_offset_costs_no_digits():
    [found] = streamed_covariances(np.split(SERIES + 1e9, 4), 0)
    np.testing.assert_allclose(found, by_definition(SERIES, 0), atol=1e-5)


def test_a_covariance_does_not_depend_on_the_largest_lag():
    blocks = np.split(SERIES.astype(np.float32), 4)
    assert np.array_equal(streamed_covariances(blocks, 1), streamed_covariances(blocks, 5)[:2])


def test_no_samples_is_an_error():
    with pytest.raises(InputError, match="no samples"):
        streamed_covariances([SERIES[:0]], 0)


@given(st.sets(st.integers(1, 39), max_size=5), st.lists(st.integers(0, 40)), st.integers(0, 4))
def test_no_pair_spans_two_recordings(seams, cuts, lag):
    recordings = np.split(SERIES - SERIES.mean(axis=0), sorted(seams))
    lengths = [len(each) for each in recordings]
    found = streamed_covariances(np.split(SERIES, sorted(cuts)), lag, lengths)
    pairs = [(each[t], each[t - lag]) for each in recordings for t in range(lag, len(each))]
    expected = sum(np.outer(*pair) for pair in pairs) / (len(pairs) + lag)
    np.testing.assert_allclose(found[lag], expected, atol=1e-12)
