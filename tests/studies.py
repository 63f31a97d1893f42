"""Small scenarios, and ways to run them, for the tests of the framework."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import xarray as xr
from typer.testing import CliRunner

from netsim.cli import app

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "netsim"]
TIMES = ["seconds", "learner_seconds"]

TOY_STUDY = """
name = "toy"
seed = 3
runs = 4
plugins = ["toys.py"]
graph = "ring"
policy = "laplacian"
signal = { type = "var", samples = inf }
learners.draw.estimator = "draw"
"""


def small(**changes):
    """A scenario of built-ins whose trials take a millisecond."""
    return {
        "seed": 1,
        "runs": 3,
        "graph": {"type": "erdos_renyi", "n": 12, "p": 0.3},
        "policy": {"type": "laplacian"},
        "signal": {"type": "var", "samples": 500},
        "observer": {"type": "random_subset", "fraction": 0.5},
        "learners": {"paper": {"estimator": "granger"}},
        **changes,
    }


def toy_study(folder, more=""):
    """Write the toy scenario and its plugin file into a folder."""
    shutil.copy(ROOT / "tests/toys.py", folder)
    (folder / "toy.toml").write_text(TOY_STUDY + more)
    return folder / "toy.toml"


def draw(**parameters):
    """Overrides of the toy estimator's parameters."""
    return {f"learners.draw.estimator.{key}": value for key, value in parameters.items()}


def flags(overrides):
    return [word for key, value in overrides.items() for word in ("--set", f"{key}={value}")]


def command(*words, **options):
    return subprocess.run(
        [*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=300, **options
    )


def invoke(*words):
    """A command that must succeed, in this process, which spares it its start-up."""
    done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def assert_same_numbers(one, other):
    xr.testing.assert_equal(one.drop_vars(TIMES), other.drop_vars(TIMES))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def logged(log):
    """The process and the random number of each call of the toy estimator."""
    lines = log.read_text().splitlines() if log.exists() else []
    return [tuple(line.split()) for line in lines]
