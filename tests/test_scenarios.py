"""Every shipped scenario runs, without a failure, and can be plotted."""

import pytest
import xarray as xr
from matplotlib import pyplot

from netsim import InputError, run
from tests.studies import ROOT, invoke

# These read the user's own files, and are tested beside their readers.
NEED_FILES = {"internet-figure2", "internet-whole", "stocks"}
SCENARIOS = {path.stem for path in (ROOT / "scenarios").glob("*.toml")} - NEED_FILES


@pytest.mark.parametrize("name", sorted(SCENARIOS - {"training"}))
def test_it_runs_and_plots(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    invoke("run", ROOT / f"scenarios/{name}.toml", "--runs", 2, "--workers", 1)
    assert (xr.load_dataset(f"results/{name}.nc").status == 0).all()
    assert invoke("plot", f"results/{name}.nc").stderr == f"Saved results/{name}.png.\n"
    pyplot.close("all")


@pytest.mark.filterwarnings("ignore::netsim.errors.NetsimWarning")
def test_every_case_of_the_training_gives_trials():
    """Its random parameters let a system die out now and then, and training leaves that out."""
    answered = run(ROOT / "scenarios/training.toml", runs=2, workers=1).status == 0
    assert answered.any("run").all()
    assert answered.mean() > 0.9


@pytest.mark.parametrize("name", sorted(NEED_FILES))
def test_one_that_needs_a_file_names_it(name):
    with pytest.raises(InputError, match="there is no file"):
        invoke("check", ROOT / f"scenarios/{name}.toml")
