import os
from pathlib import Path

import pytest
from hypothesis import settings

# The tests run in several processes, whose BLAS threads would only compete.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "agg")

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since the tests of kills and clusters mostly wait."""
    return min(os.cpu_count() or 1, 8) + 1


@pytest.fixture(scope="session")
def data():
    """The folder of real public files, which the project doesn't hold."""
    folder = Path(os.environ.get("NETSIM_DATA", ROOT / "../shared/data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"no real data files at {folder}: set NETSIM_DATA to their folder")
    return folder
