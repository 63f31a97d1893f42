"""What ``prepare`` takes out, judged against the noise under it; and what it leaves."""

import subprocess
import sys
import warnings

import numpy as np
import pytest
from scipy.signal import lfilter

import netsim

ROWS = 900
TIMES = np.arange(ROWS)


def noise(seed=0, rows=ROWS, n=5, memory=0.3):
    shocks = np.random.default_rng(seed).normal(size=(rows + 300, n))
    return lfilter([1], [1, -memory], shocks, axis=0)[300:]


def observed(values, **keys):
    labels = [f"s{k}" for k in range(values.shape[1])]
    return netsim.ArraySignal(values, labels=labels, **keys).probe(np.arange(len(labels)))


def prepared(values, **keys):
    """The values, stacked, and the notes as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", netsim.NetsimWarning)
        result = netsim.prepare(observed(values, **keys))
    return np.vstack(result.recordings()), "\n".join(str(each.message) for each in caught)


def error(values, expected):
    """The share of the noise's variance by which the worst series differs from it."""
    return (np.nanvar(values - expected, axis=0) / np.nanvar(expected, axis=0)).max()


NUISANCES = {
    "a straight trend": TIMES / 100,
    "a curved trend": np.exp(TIMES / 350),
    "level shifts": 4.0 * (TIMES > 211) - 6.0 * (TIMES > 640),
    "a cycle of 31.": 3 * np.sin(2 * np.pi * TIMES / 31.7),
    "a cycle of 7 rows": 5.0 * (TIMES % 7 > 4),
    "a cycle of 24 rows": (1 + TIMES / 300) * np.cos(2 * np.pi * TIMES / 24),
}


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("name", NUISANCES)
def test_a_nuisance_goes_from_the_series_that_have_it_and_no_others(name, gaps):
    plain = noise()
    if gaps:
        plain[np.random.default_rng(1).random(plain.shape) < 0.05] = np.nan
        plain[300:420, 1] = np.nan
    values, notes = prepared(plain + np.outer(NUISANCES[name], [1, -2, 0, 0, 0]))
    # Ten terms fitted to this noise take 10 × 1.9 / 900 of it, give or take 0.01.
    assert error(values, plain) < 0.05
    np.testing.assert_array_equal(values[:, 2:], plain[:, 2:])
    np.testing.assert_array_equal(np.isnan(values), np.isnan(plain))
    assert name in notes
    assert notes.endswith(" from 's0', 's1'")


def test_all_at_once_and_a_wild_value_pulls_at_nothing():
    plain = noise()
    values = plain + sum(NUISANCES[x] for x in ("a curved trend", "level shifts"))[:, None]
    values += NUISANCES["a cycle of 7 rows"][:, None]
    values[500] += 200
    values = prepared(values)[0]
    assert error(np.delete(values, 500, 0), np.delete(plain, 500, 0)) < 0.08
    assert (values[500] - values.mean(axis=0) > 190).all()


@pytest.mark.parametrize("size", [5, 30, 3000])
@pytest.mark.parametrize("shape", [TIMES % 7, TIMES % 24 > 8, TIMES % 60 == 0])
def test_a_cycle_with_edges_or_spikes_goes_whatever_its_size(shape, size):
    plain = noise(n=3)
    assert error(prepared(plain + size * shape[:, None])[0], plain) < 2 * 60 / ROWS


def test_a_shift_too_weak_for_one_series_is_found_in_many():
    values = noise(rows=200, n=40, memory=0) + 0.4 * (np.arange(200) > 80)[:, None]
    assert prepared(values[:, :2])[1] == ""
    values = prepared(values)[0]
    apart = values[81:].mean() - values[:81].mean()
    assert abs(apart) < 0.15


def test_wandering_series_are_differenced_one_by_one():
    plain = noise()
    mixed = np.c_[plain[:, :2].cumsum(axis=0), plain[:, 2:4], noise(1, memory=0.9)[:, 0]]
    values, notes = prepared(mixed)
    np.testing.assert_allclose(values[:, :2], plain[1:, :2], atol=1e-12)
    np.testing.assert_array_equal(values[:, 2:], mixed[1:, 2:])
    assert notes.endswith("random walks: 's0', 's1'")


def test_walks_whose_levels_are_tied_keep_them():
    values = noise(n=3, memory=0)
    values[:, :2] = values[:, :2].cumsum(axis=0)
    values[1:, 2] += values[:-1, 0]
    result, notes = prepared(values)
    np.testing.assert_array_equal(result[:, [0, 2]], values[1:, [0, 2]])
    assert notes.endswith("random walks: 's1'")


def oscillators(rng, rows):
    return np.sin((rng.uniform(0.3, 0.6, 6) + rng.normal(0, 0.08, (rows, 6))).cumsum(axis=0))


def lorenz(rng, rows):
    def slope(x):
        return (np.roll(x, -1) - np.roll(x, 2)) * np.roll(x, 1) - x + 10

    path = [rng.normal(size=8)]
    for _ in range(2 * rows + 100):
        path.append(path[-1] + 0.025 * slope(path[-1] + 0.0125 * slope(path[-1])))
    return np.array(path[101::2]) + rng.normal(0, 0.1, (rows, 8))


def shocks(rng, rows):
    return rng.normal(size=(rows, 8))


LEFT_ALONE = {
    "white noise": shocks,
    "slow noise": lambda *x: lfilter([1], [1, -0.85], shocks(*x), axis=0),
    "resonance": lambda *x: lfilter([1], [1, -1.75, 0.9], shocks(*x), axis=0),
    "a common factor": lambda rng, rows: shocks(rng, rows) + rng.standard_t(4, (rows, 1)),
    "rare counts": lambda rng, rows: rng.poisson(0.05, (rows, 8)) * 1.0,
    "switches": lambda rng, rows: (rng.random((rows, 8)) < 0.03).cumsum(axis=0) % 2.0,
    "oscillators": oscillators,
    "lorenz": lorenz,
}


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_noise_and_interaction_are_left_alone(name):
    files = [LEFT_ALONE[name](np.random.default_rng(seed), 300) for seed in range(12)]
    changed = sum(not np.array_equal(prepared(each)[0], each) for each in files)
    assert changed <= 12 * 0.05 + 3 * np.sqrt(12 * 0.05 * 0.95)


def test_order_units_and_signs_change_nothing():
    values = noise(n=7)
    values[:, :6] += np.column_stack(list(NUISANCES.values()))
    values[:, 6] = values[:, 6].cumsum()
    order, units = [3, 6, 0, 5, 1, 4, 2], np.array([1e-9, -1, 1e12, 3, -1e4, 0.1, 1])
    again = prepared(values[:, order] * units)[0] / units
    np.testing.assert_allclose(again, prepared(values)[0][:, order], atol=1e-6)


def test_a_large_panel_is_prepared_in_portions_with_the_same_result(monkeypatch):
    values = noise() + NUISANCES["a cycle of 7 rows"][:, None] + TIMES[:, None] / 100
    whole = prepared(values)[0]
    monkeypatch.setattr("netsim.preparation.cleaning._MOST_CELLS", 2 * ROWS)
    assert error(prepared(values)[0], whole) < 0.01


def test_among_very_many_series_the_one_with_a_trend_is_found():
    plain = np.random.default_rng(0).normal(size=(60, 9000))
    values = plain.copy()
    values[:, 77] += np.arange(60) / 2
    values, notes = prepared(values)
    assert notes == "took out a straight trend from 's77'"
    assert error(values, plain) < 0.2


@pytest.mark.parametrize("own_slopes", [False, True])
def test_brief_recordings_lose_their_levels_and_their_course_or_slopes(own_slopes):
    rng = np.random.default_rng(0)
    plain = noise(memory=0).reshape(45, 20, 5)
    plain -= plain.mean(axis=1, keepdims=True)
    times = np.linspace(-1, 1, 20)[:, None]
    course = rng.normal(0, 4, (45, 1, 5)) * times if own_slopes else 3 * np.sin(4 * times)
    levels = rng.normal(0, 5, (45, 1, 5))
    values = (plain + course + levels).reshape(ROWS, 5)
    with pytest.warns(netsim.NetsimWarning, match="straight" if own_slopes else "course"):
        result = netsim.prepare(observed(values, lengths=[20] * 45))
    assert error(np.vstack(result.recordings()), plain.reshape(ROWS, 5)) < 2 / 20
    np.testing.assert_allclose(result.offsets, levels[:, 0])


def test_inputs_are_prepared_too_and_held_ones_at_their_own_pace():
    weekly = noise(1, rows=180, n=2)
    inputs = (weekly + np.outer(np.arange(180) / 10, [1, 0])).repeat(5, axis=0)
    with pytest.warns(netsim.NetsimWarning, match=r"a straight trend from 'u'$"):
        result = netsim.prepare(observed(noise(), inputs=inputs, input_labels=["u", "v"]))
    assert error(result.inputs(), weekly.repeat(5, axis=0)) < 0.05
    assert not np.diff(result.inputs().reshape(180, 5, 2), axis=1).any()


def test_what_is_settled_or_has_no_series_comes_back_as_it_is():
    once = netsim.prepare(observed(noise()))
    assert once.prepared
    assert netsim.prepare(once) is once
    study = {
        "graph": {"type": "erdos_renyi", "n": 5, "p": 0.5},
        "policy": "laplacian",
        "signal": {"type": "var", "samples": np.inf},
    }
    [trial] = netsim.trials(study, runs=1)
    assert netsim.prepare(trial.observation) is trial.observation


def test_a_series_that_is_only_a_cycle_is_kept_and_named():
    values = np.c_[noise(), TIMES % 7 > 4, np.ones(ROWS), np.full(ROWS, np.nan)]
    result, notes = prepared(values)
    np.testing.assert_array_equal(result, values)
    assert notes.endswith("coincidence: 's5'")


def test_near_copies_and_sums_are_named():
    values = noise(n=7)
    values[:, 5] = 3 * values[:, 4] + 0.05 * values[:, 5]
    values[:, 6] = values[:, :3] @ [1, 1, -1] + 0.05 * values[:, 6]
    notes = prepared(values)[1]
    assert "told apart: 's4' and 's5';" in notes
    assert "'s6' is nearly a weighted sum of 's0', 's1', 's2', which" in notes


def test_one_wild_row_makes_no_copies():
    values = noise()
    values[100] = 1e4
    assert "nearly" not in prepared(values)[1]


def test_it_loads_no_slow_library():
    program = (
        "import sys, numpy as np, netsim\n"
        "x = np.random.default_rng(0).normal(size=(300, 2)) + np.arange(300)[:, None] % 7\n"
        "netsim.prepare(netsim.ArraySignal(x).probe([0, 1]))\n"
        "print(*{'numba', 'pandas', 'scipy', 'sklearn'} & {*sys.modules}, end='')"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
