"""Running a whole scenario, or what is missing of it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

from netsim.errors import NetsimWarning
from netsim.results.notes import notes_of
from netsim.results.store import Status, is_finding
from netsim.results.tuned import tuning_notes
from netsim.runner.runner import Interrupted, Runner
from netsim.runner.tuning import tuned
from netsim.scenario.document import Given
from netsim.scenario.load import load_scenario
from netsim.scenario.model import Scenario

if TYPE_CHECKING:
    import xarray as xr


def run(
    scenario: Given,
    *,
    runs: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    output: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    debug: bool = False,
    progress: bool = True,
) -> xr.Dataset:
    """Run a scenario, given as the path of a TOML file or as a dict, and give its dataset.

    ``overrides`` are values by dotted key, as in ``{"graph.n": 500}``. With ``output``, trials are
    stored there as they finish, and those already there are not run again; a run that would drop
    stored trials needs ``overwrite``. Trials run on ``workers`` processes (all cores by default),
    on any ``concurrent.futures`` ``executor``, or on the Dask cluster at ``scheduler``. ``debug``
    runs them in this process and lets their errors through. The trials' notes come as warnings.

    >>> scenario = {
    ...     "graph": {"type": "bollobas_riordan", "n": 20},
    ...     "policy": "laplacian",
    ...     "signal": "var",
    ...     "learners": {"paper": {"estimator": "granger"}},
    ...     "sweep": {"signal.samples": [1000, 10_000]},
    ... }
    >>> dict(netsim.run(scenario, runs=3, workers=1).f1.sizes)
    {'signal_samples': 2, 'learner': 1, 'run': 3}
    """
    runner = Runner(
        output=output,
        overwrite=overwrite,
        workers=workers,
        executor=executor,
        scheduler=scheduler,
        debug=debug,
        progress=progress,
    )
    results = run_study(load_scenario(scenario, overrides, runs), runner)
    for note in (*tuning_notes(results), *notes_of(results)):
        warnings.warn(note, NetsimWarning, stacklevel=2)
    return results


def run_study(scenario: Scenario, runner: Runner) -> xr.Dataset:
    """Tune the learners that ask for it, finish the grid, and save both."""
    groups: dict[str, xr.Dataset] = {}

    def saved() -> xr.Dataset:
        results = runner.store.dataset(outline)
        status = results.status.values
        found, whole = is_finding(status).any(), (status != Status.PENDING).all()
        runner.save(results, groups, found=found, whole=whole)
        return results

    with runner.opened(scenario):
        if scenario.tunings:
            scenario, outline, groups["tuning"] = tuned(scenario, runner)
        else:
            runner.guard(outline := runner.outline(scenario))
        try:
            runner.complete(scenario, outline)
            return saved()
        except KeyboardInterrupt:
            raise Interrupted(saved()) from None
