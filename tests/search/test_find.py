"""``find`` on real trials: its answers, its store, and its command."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np
import pytest
import xarray as xr
from scipy import stats

import netsim
from tests.studies import COMMAND, command, logged, small, toy_study, wait_until

CALLS = []


@attrs.frozen(kw_only=True)
class Dial(netsim.Estimator):
    """Every score is ``x / scale``, with a little noise. It may decline or fail below some x."""

    type_name = "dial"
    gives = ("edges",)
    x: float = netsim.parameter(1.0, "Size of the dial.", attrs.validators.lt(500))
    scale: float = 10.0
    declines: float = 0.0
    fails: float = 0.0
    stop: int = 0

    def estimate(self, observation, rng):
        CALLS.append(self.x)
        if len(CALLS) == self.stop:
            raise KeyboardInterrupt
        if self.x < self.declines:
            raise netsim.Declined("too low")
        if self.x < self.fails:
            raise ZeroDivisionError("unlucky")
        score = self.x / self.scale + 0.1 * rng.normal()
        return netsim.EdgeScores(score + 1e-9 * np.arange(9).reshape(3, 3), observation.labels)


@attrs.frozen(kw_only=True)
class Reading(netsim.Metric):
    """The first score."""

    type_name = "reading"
    variables = (netsim.Variable("reading", "the dial's reading"),)

    def measure(self, truth, scores, decision):
        return {"reading": scores.values[0]}


X = "learners.own.estimator.x"


def dial(sweep=(), **parameters):
    return small(
        graph={"type": "erdos_renyi", "n": 3, "p": 1},
        signal={"type": "var", "samples": np.inf},
        observer={"type": "random_subset", "fraction": 1},
        learners={"own": {"estimator": {"type": Dial, **parameters}, "metrics": [Reading]}},
        sweep=dict(sweep),
    )


def find(scenario, metric="reading", **options):
    CALLS.clear()
    usual = {"along": X, "level": 5, "precision": 0.1, "workers": 1}
    return netsim.find_crossing(scenario, metric, **usual | options)


def test_it_finds_each_points_crossing_and_their_power_law():
    sweep = {"size": [1, 2, 4], X: [8]}
    found = find(dial(sweep, scale="3 * size ** 2"))
    assert found.value.dims == ("size", "learner")
    true = 15 * found["size"] ** 2
    assert ((found.low <= true) & (true <= found.high) & (found.high < 1.21 * found.low)).all()
    assert found.trials.sum() == len(CALLS)
    assert found.learners_own_estimator_scale.values.tolist() == [3, 12, 48]
    law = netsim.power_law(found, "size")
    assert law.low < 2 < law.high < law.low + 0.3
    ax = netsim.plot_crossings(found, x="size")
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    assert ax.get_ylabel().replace("\n", " ").endswith("for the dial's reading = 5")
    np.testing.assert_allclose(ax.lines[0].get_ydata(), found.value.values.ravel())


def test_the_power_laws_interval_covers_and_widens_for_a_poor_fit():
    n = xr.DataArray(sizes := [50, 100, 200, 500, 1000], {"n": sizes})
    noise = xr.DataArray(np.random.default_rng(0).normal(size=(400, 5)), dims=("repeat", "n"))
    error = xr.DataArray([0.02, 0.05, 0.02, 0.1, 0.2], dims="n")

    def law(value):
        margin = np.exp(1.96 * error)
        found = xr.Dataset({"value": value, "low": value / margin, "high": value * margin})
        return netsim.power_law(found, "n")

    fitted = law(n**1.5 * np.exp(error * noise))
    assert ((fitted.low < 1.5) & (fitted.high > 1.5)).mean() > 0.95 - 3 * 0.011
    assert stats.kstest(fitted.p_value, "uniform").pvalue > 0.003
    bent = law(n**1.5 + 3000)
    assert bent.p_value < 0.001
    assert bent.high - bent.low > 2 * (fitted.high - fitted.low).median()


def test_it_agrees_with_a_grid_on_the_samples_needed():
    scenario = small(signal={"type": "var", "sampler": "moments", "samples": 1000})
    found = find(
        scenario, "auc", along="signal_samples", level=0.85, precision=0.2, between=(0, 1e6)
    )
    assert found.value % 1 == 0
    assert found.high < 1.2**2 * found.low
    near = {"signal.samples": [round(found.value.item() * x) for x in (0.5, 2)]}
    grid = netsim.run(scenario | {"sweep": near}, runs=150, workers=1)
    other = netsim.crossing(grid, "auc", along="signal_samples", level=0.85)
    assert other.low < found.high and found.low < other.high


def test_stored_trials_and_workers_change_the_cost_and_never_the_answer(tmp_path):
    output, fresh = tmp_path / "a.nc", find(dial())
    with ThreadPoolExecutor(3) as executor:
        finer = find(dial(), precision=0.03, output=output, executor=executor, workers=3)
    xr.testing.assert_equal(find(dial(), output=output), fresh)
    assert len(CALLS) < fresh.trials
    xr.testing.assert_equal(find(dial(), precision=0.03, output=output), finer)
    assert not CALLS
    xr.testing.assert_equal(xr.load_dataset(output), finer)
    trials = xr.load_dataset(output, group="search")
    assert abs(trials.reading - trials.learners_own_estimator_x / 10).max() < 0.5


def test_no_two_values_share_their_random_numbers(tmp_path):
    find(dial(), output=tmp_path / "a.nc")
    trials = xr.load_dataset(tmp_path / "a.nc", group="search")
    noise = (trials.reading - trials.learners_own_estimator_x / 10).round(9)
    assert len(np.unique(noise)) == noise.size


def test_an_interrupted_search_says_so_and_goes_on(tmp_path):
    with pytest.raises(netsim.Interrupted) as stop:
        find(dial(stop=50), output=tmp_path / "a.nc")
    assert stop.value.results.verdict == "unfinished"
    options = {"along": X, "level": 5, "precision": 0.1, "workers": 1}
    found = netsim.find_crossing(dial(stop=50), "reading", output=tmp_path / "a.nc", **options)
    assert len(CALLS) <= found.trials + 8
    xr.testing.assert_equal(found, find(dial()))


def test_stored_trials_are_not_dropped_without_leave(tmp_path):
    find(dial(), output=(output := tmp_path / "a.nc"))
    with pytest.raises(netsim.InputError, match="scale was 10 and is now 20"):
        find(dial(scale=20), output=output)
    with pytest.raises(netsim.InputError, match="those of a search, and this is a grid"):
        netsim.run(dial(), output=output)
    netsim.run(dial(), output=output, overwrite=True, workers=1)
    with pytest.raises(netsim.InputError, match="those of a grid, and this is a search"):
        find(dial(), output=output)
    assert find(dial(), output=output, overwrite=True).verdict == "found"


@pytest.mark.parametrize(("way", "note"), [("declines", "too low"), ("fails", "unlucky")])
def test_a_learner_may_give_no_answer_in_part_of_the_range(way, note):
    with pytest.warns(netsim.NetsimWarning, match=note):
        found = find(dial(**{way: 20}))
    assert found.low <= 50 <= found.high


def test_a_curve_that_never_gets_there_says_what_stopped_it():
    with pytest.warns(netsim.NetsimWarning, match=r"stays below 100 .*x must be below 500"):
        found = find(dial(), level=100)
    assert (found.verdict, np.isnan(found.value)) == ("always below", True)
    with pytest.warns(netsim.NetsimWarning, match=r"stays above 5 at \S+ = 60 to"):
        find(dial(), between=(60, 90))


def test_a_learner_that_is_skipped_has_no_answers():
    scenario = small(signal={"type": "var", "samples": np.inf})
    scenario["learners"] = {"test": {"estimator": "granger_test"}}
    with pytest.warns(netsim.NetsimWarning) as notes:
        found = find(scenario, "f1", along="policy.rho", level=0.5)
    assert found.verdict == "no answers"
    assert any("cannot run" in str(each.message) for each in notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "readings"}, "did you mean 'reading'"),
        ({"along": "rho"}, "did you mean 'policy.rho'"),
        ({"along": "signal.sampler"}, "not a number"),
        ({"along": "signal.samples"}, "no positive, finite value to start from"),
        ({"precision": 5}, "from 0.001 to 0.5"),
        ({"overrides": {"sweep.low": [1], X: "low"}}, "the name low is taken"),
        ({"between": (9, 1)}, "the lower first"),
        ({"between": (600, 900)}, "x must be below 500"),
        ({"metric": "f1", "overrides": {"learners.own.metrics": "edge_recovery"}}, "and 1"),
        (
            {
                "overrides": {
                    "learners.own.tune": {
                        "estimator.scale": [1, 2],
                        "metric": "reading",
                        "better": "higher",
                    }
                }
            },
            "is tuned, which a search cannot do",
        ),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(netsim.InputError, match=message):
        find(dial(), **options)


def test_the_command_goes_on_after_a_kill(tmp_path):
    log = tmp_path / "log"
    words = ["find", toy_study(tmp_path), "--metric", "true_edges", "--along", "graph.n"]
    words += ["--level", 41, "--between", 4, 40]
    words += ["--set", f"learners.draw.estimator.log={log}"]
    words += ["--set", "learners.draw.estimator.seconds=0.005", "--workers", 1]
    with subprocess.Popen([*COMMAND, *map(str, words)], cwd=tmp_path) as process:
        wait_until(lambda: len(logged(log)) > 20)
        process.send_signal(signal.SIGKILL)
    done = command(*words, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "trials were stored already" in done.stderr
    # A ring of n nodes joins 2n ordered pairs.
    assert done.stdout.splitlines()[2].split()[:2] == ["draw", "21"]
    trials = xr.load_dataset(tmp_path / "results/toy-find.nc").trials.item()
    assert len(logged(log)) <= trials + 32
