import numpy as np
import pandas as pd
import pytest

from netsim import ArraySignal, InputError


def gapped(rows=300, share=0.1):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 3)).cumsum(axis=1) + 50
    return np.where(rng.random(values.shape) < share, np.nan, values)


def test_covariances_are_means_over_the_pairs_that_are_present():
    frame = pd.DataFrame(gapped())
    observation = ArraySignal(frame).probe([0, 1, 2])
    centred = frame - frame.mean()
    for lag in range(3):
        products = [[(centred[k] * centred[j].shift(lag)).dropna() for j in frame] for k in frame]
        expected = [[each.sum() / (len(each) + lag) for each in row] for row in products]
        np.testing.assert_allclose(observation.covariance(lag), expected)


def test_an_empty_last_row_changes_nothing():
    values = gapped(share=0)
    padded = ArraySignal(np.vstack([values, [np.nan] * 3]))
    assert padded.samples == len(values)
    np.testing.assert_allclose(
        padded.probe([0, 2]).covariance(2), ArraySignal(values).probe([0, 2]).covariance(2)
    )


def test_no_lag_is_taken_across_a_missing_row():
    # Signs agree within each pair of rows, and flip across each gap.
    column = np.tile([1, 1, np.nan, -1, -1, np.nan], 100)
    covariance = ArraySignal(np.c_[column, -column]).probe([0, 1]).covariance(1)
    np.testing.assert_allclose(covariance, [[1, -1], [-1, 1]], atol=0.01)


def test_input_moments_use_the_rows_that_have_the_inputs():
    values, inputs = gapped(share=0), gapped()[:, :2] ** 2
    observation = ArraySignal(values, inputs=inputs).probe([0, 1, 2])
    joint = pd.DataFrame(np.c_[values, inputs]).dropna().cov(ddof=0).to_numpy()
    np.testing.assert_allclose(observation.variances(), joint.diagonal()[:3])
    np.testing.assert_allclose(observation.cross_covariance(), joint[:3, 3:])
    np.testing.assert_allclose(observation.input_covariance(), joint[3:, 3:])


def test_series_that_never_meet_are_named():
    values = gapped(share=0)
    values[:150, 0] = values[150:, 2] = np.nan
    with pytest.raises(InputError, match="'a' and 'c' have under two rows in common"):
        ArraySignal(values, labels=list("abc")).probe([0, 1, 2]).covariance()
