"""Every shipped scenario runs, without a failure, and can be plotted."""

import pytest
import xarray as xr

from tests.studies import ROOT, command

# These read the user's own files, and are tested beside their readers.
NEED_FILES = {"internet-figure2", "internet-whole", "stocks"}
SCENARIOS = sorted({path.stem for path in (ROOT / "scenarios").glob("*.toml")} - NEED_FILES)


@pytest.mark.parametrize("name", SCENARIOS)
def test_it_runs_and_plots(name, tmp_path):
    done = command(
        "run", ROOT / f"scenarios/{name}.toml", "--runs", 2, "--workers", 1, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    assert (xr.load_dataset(tmp_path / f"results/{name}.nc").status == 0).all()
    done = command("plot", f"results/{name}.nc", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, f"Saved results/{name}.png.\n")


@pytest.mark.parametrize("name", sorted(NEED_FILES))
def test_one_that_needs_a_file_names_it(name):
    done = command("check", ROOT / f"scenarios/{name}.toml")
    assert done.returncode == 2
    assert "there is no file" in done.stderr
