"""``netsim train``."""

import numpy as np
import pytest

import netsim
from tests.studies import command

# These edges run against time, so the shipped model must be wrong about them.
BACKWARDS = """
import attrs, netsim

@attrs.frozen(kw_only=True)
class Backwards(netsim.SignalProcess):
    '''Each node foretells its parents.'''
    type_name = "backwards"

    def simulate(self, operator, graph, rng):
        noise = rng.normal(size=(201, graph.n))
        return noise[:-1] + (operator @ noise[1:].T).T

@netsim.hookimpl
def netsim_components():
    return [Backwards]
"""
SCENARIO = """
plugins = ["backwards.py"]
runs = 120
graph = { type = "sparse_shape", n = 4, shape = "acyclic", degree = 0.8 }
policy = { type = "random_weights", size = 0.7 }
signal = "backwards"
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "backwards.py").write_text(BACKWARDS)
    (tmp_path / "mine.toml").write_text(SCENARIO)
    return tmp_path


def test_a_trained_model_beats_the_shipped_one_on_its_scenario(folder):
    done = command("train", "mine.toml", "-o", "mine.npz", "--workers", 2, cwd=folder)
    assert done.returncode == 0, done.stderr
    assert "Of 120 trials" in done.stdout
    learners = {
        "learners.shipped.estimator": "auto",
        "learners.mine.estimator": {"type": "auto", "model": folder / "mine.npz"},
    }
    f1 = netsim.run(folder / "mine.toml", overrides=learners, runs=10, workers=1).f1.mean("run")
    assert f1.sel(learner="shipped") < 0.3 and f1.sel(learner="mine") > 0.8

    netsim.train(folder / "mine.toml", folder / "alone.npz", workers=1)
    with np.load(folder / "mine.npz") as one, np.load(folder / "alone.npz") as other:
        assert all(np.array_equal(one[name], other[name]) for name in one)


def test_a_fresh_model_learns_too(folder):
    training = netsim.train(folder / "mine.toml", folder / "fresh.npz", fresh=True, workers=1)
    assert training.loss_after < training.loss_before / 3


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("mine.toml", {}, "exists"),
        ("model.pkl", {}, "must end in .npz"),
        ("model.npz", {"runs": 10}, "at least 50 trials"),
        (
            "model.npz",
            {"overrides": {"signal": {"type": "var", "samples": 5}}},
            "at least 14 samples",
        ),
    ],
)
def test_what_cannot_be_trained_is_refused_and_leaves_no_file(folder, name, options, message):
    with pytest.raises(netsim.InputError, match=message):
        netsim.train(folder / "mine.toml", folder / name, workers=1, **options)
    assert not list(folder.glob("*model*"))


@pytest.mark.parametrize("arrays", [{"x": np.ones(3)}, {"most_series": np.array([{}])}])
def test_a_file_that_is_no_model_is_refused(tmp_path, arrays):
    np.savez(tmp_path / "other.npz", **arrays)
    series = np.random.default_rng(0).normal(size=(99, 3))
    with pytest.raises(netsim.InputError, match="not a model that `netsim train` wrote"):
        netsim.infer_edges(series, estimator={"model": tmp_path / "other.npz"})
