"""A system that a plugin defines."""

import math
import os
import subprocess
import sys

import attrs
import numpy as np
import pytest

import netsim
from tests.plugins.signals.systems.running import W, series


def system_of(equations, **more):
    @attrs.frozen(kw_only=True)
    class Own(netsim.DynamicalSystem):
        def equations(self, operator, rng):
            return equations

    return Own(**{"samples": 20, "burn_in": 0} | more)


def flow(drift, **more):
    return netsim.Flow(**{"drift": drift, "coupling": W, "start": np.ones(4), "noise": 0} | more)


def forced(t, state, coupling, constants, scratch, out):
    for k in range(state.shape[1]):
        out[0, k], out[1, k] = state[1, k], constants[0, k] * math.cos(t)


def test_a_flow_of_two_variables_knows_the_time_and_is_of_second_order():
    def error(substeps):
        equations = flow(
            forced, start=np.zeros((2, 4)), constants=[[1, 2, 3, 4]], substeps=substeps
        )
        true = np.outer(1 - np.cos(np.arange(1, 21)), [1, 2, 3, 4])
        return np.abs(series(system_of(equations)) - true).max()

    assert error(20) < 0.01
    assert error(10) / error(20) == pytest.approx(4, rel=0.02)


def functions(t, state, coupling, constants, scratch, out):
    for k in range(state.shape[1]):
        x = constants[0, k]
        state[0, k] = (math.exp(x / 40), math.tanh(x), math.sin(x), math.cos(x))[int(t)]


def test_the_series_for_exp_tanh_sin_and_cos_agree_with_numpy():
    x = np.r_[np.geomspace(1e-8, 1000, 150), -np.geomspace(1e-3, 1000, 150)]
    chain = netsim.Chain(update=functions, coupling=W, start=0 * x, constants=[x])
    exp, *others = series(system_of(chain, samples=4), np.zeros((300, 300)))
    assert np.abs(exp / np.exp(x / 40) - 1).max() < 1e-12
    assert np.abs(np.array(others) - [np.tanh(x), np.sin(x), np.cos(x)]).max() < 1e-12


def test_a_rule_is_compiled_anew_when_a_value_that_it_names_changes():
    def decaying(rate):
        def drift(t, state, coupling, constants, scratch, out):
            for k in range(4):
                out[0, k] = -rate * state[0, k]

        return series(system_of(flow(drift, substeps=100)))[0, 0]

    assert [decaying(0.1), decaying(0.2)] == pytest.approx(np.exp([-0.1, -0.2]))


def uses_scratch(t, state, coupling, constants, scratch, out):
    scratch[0, 0] = 1


def gives_nan(t, state, coupling, constants, scratch, out):
    out[0, 2] = np.sqrt(3.5 - t)


def not_for_numba(t, state, coupling, constants, scratch, out):
    out[0, 0] = len(os.sep.encode().hex())


@pytest.mark.parametrize(
    ("equations", "message"),
    [
        (flow(uses_scratch), "uses_scratch failed.*scratch 0"),
        (flow(gives_nan), "blew up at sample 4, at node 2"),
        (flow(not_for_numba), "numba cannot compile not_for_numba"),
        (flow(lambda state: -state), r"plain function of \(t, state"),
        (flow(uses_scratch, start=[1, 2]), "start must be variables × 4 nodes"),
        (flow(uses_scratch, constants=[[1, 2]]), "constants must be one number, or 4"),
        (None, "must return a netsim.Flow or a netsim.Chain"),
    ],
)
def test_a_mistake_is_named(equations, message):
    with pytest.raises(netsim.InputError, match=message):
        series(system_of(equations))


PLUGIN = """
import attrs, numpy as np, netsim
from leak import leak

def drift(t, state, coupling, constants, scratch, out):
    for k in range(state.shape[1]):
        out[0, k] = leak(state[0, k])

@attrs.frozen(kw_only=True)
class Own(netsim.DynamicalSystem):
    def equations(self, operator, rng):
        return netsim.Flow(drift=drift, coupling=operator.sparse, start=[1, 1], noise=0, fastest=99)
"""
PROGRAM = """
import pickle, sys, cloudpickle, numpy as np, netsim, own
cloudpickle.register_pickle_by_value(own)  # As a plugin file travels to a worker.
system = pickle.loads(cloudpickle.dumps(own.Own(samples=2, burn_in=0)))
graph, rng = netsim.Graph.from_edges(2, [0], [1]), np.random.default_rng(0)
signal = system.simulate(netsim.Operator(graph.adjacency), graph, rng)
assert "numba" not in sys.modules
print("rate", round(-np.log(signal.probe([0, 1]).series()[0, 0]), 3))
"""


def test_a_plugins_rule_is_kept_on_disk_until_a_helper_in_another_file_changes(tmp_path):
    (tmp_path / "own.py").write_text(PLUGIN)

    def run(rate):
        (tmp_path / "leak.py").write_text(f"def leak(x): return -{rate} * x")
        environment = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
        command = [sys.executable, "-Bc", PROGRAM]
        printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        assert f"rate {rate}" in printed
        return [line for line in printed.splitlines() if "data saved" in line]

    assert run(0.5)
    assert not run(0.5)
    assert len(run(0.25)) == 1
