import matplotlib
import pytest
from typer.testing import CliRunner

import netsim
from netsim.cli import app
from tests.studies import small

matplotlib.use("agg")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="session")
def awkward():
    """A study whose labels and names would each be markup somewhere."""
    learners = {
        "paper": {"estimator": "granger", "label": "a_b & 50%"},
        "mine": {"estimator": "one_lag", "label": r"Mine, $\gamma_i < |x|$ in \$"},
        "[*<script>document_title()</script> $x$ | \\ ~^#{} λ² é": {"estimator": "residual"},
    }
    sweep = {"graph.n": [12, 16], "signal.samples": [12345, 3e4, float("inf")]}
    signal, plot = {"type": "var", "sampler": "moments"}, {"xlabel": "Samples $T$"}
    return netsim.run(small(learners=learners, sweep=sweep, signal=signal, plot=plot), workers=1)
