"""Running a whole scenario, or what is missing of it."""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.errors import InputError, NetsimWarning
from netsim.memory import total_memory
from netsim.progress_bar import progress as progress_bar
from netsim.results.notes import notes_of
from netsim.results.outline import Outline
from netsim.results.output import Output, claimed
from netsim.results.store import Status, Store, is_finding, is_finished
from netsim.runner.batch import Report, Work
from netsim.runner.dispatch import Dispatch
from netsim.runner.outcomes import rehearse, rules_of, run_trial
from netsim.runner.rehearsal import FirstFailures, faults_of
from netsim.runner.workers import Workers, workers_for
from netsim.scenario.coordinates import outline_of
from netsim.scenario.document import Given
from netsim.scenario.load import load_scenario, refusal
from netsim.scenario.model import Scenario
from netsim.trial.trial import values_in

if TYPE_CHECKING:
    import xarray as xr


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a study. ``results`` has the finished trials, with the rest pending.

    >>> issubclass(netsim.Interrupted, KeyboardInterrupt)
    True
    """

    def __init__(self, results: xr.Dataset) -> None:
        self.results = results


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
    checked = load_scenario(scenario, overrides, runs)
    study = Study(checked, None if output is None else Path(output), overwrite, debug, progress)
    results = study.run(workers, executor, scheduler)
    for note in notes_of(results):
        warnings.warn(note, NetsimWarning, stacklevel=2)
    return results


@attrs.define
class Study:
    """One attempt to finish a scenario."""

    scenario: Scenario
    output: Path | None
    overwrite: bool = False
    debug: bool = False
    progress: bool = True
    reused: int = attrs.field(default=0, init=False)
    """Afterwards, how many trials were found stored."""
    saved: bool = attrs.field(default=False, init=False)
    """Afterwards, whether the output was written."""

    _outline: Outline = attrs.field(init=False)
    _store: Store = attrs.field(init=False, factory=Store)
    _output: Output | None = attrs.field(init=False, default=None)

    def run(
        self, count: int | None, executor: Executor | None, scheduler: str | None
    ) -> xr.Dataset:
        if self.debug:
            count, executor, scheduler = 1, None, None
        if self.output and self.output.suffix.lower() not in (".nc", ".nc4"):
            raise InputError(
                f"the output is a netCDF file, so its name must end in .nc: {self.output}"
            )
        path = self.output and self.output.expanduser().resolve()
        self._outline = outline = outline_of(self.scenario, path)
        with claimed(path) if path else nullcontext():
            if path:
                self._output = Output(path, outline, self._store, self.overwrite)
                objects = (x for x in values_in(self.scenario.points) if hasattr(x, "shape"))
                self._output.resume([*self.scenario.entries, *objects])
            status = self._store.status(outline.keys, outline.runs).reshape(-1, *outline.shape[-2:])
            self.reused = int(is_finished(status).all(axis=1).sum())
            try:
                if len(work := missing_work(outline, status)):
                    # A lone trial runs in this process, unless it failed before: it may crash.
                    trials = len(work) + bool((status == Status.FAILED).any())
                    with workers_for(count, executor, scheduler, trials) as workers:
                        self._compute(work, status, workers)
                return self._results()
            except KeyboardInterrupt:
                raise Interrupted(self._results()) from None

    def _results(self) -> xr.Dataset:
        results = self._store.dataset(self._outline)
        self.saved = bool(self._output and self._output.save(results))
        return results

    def _compute(self, work: Work, status: NDArray[np.int8], workers: Workers) -> None:
        """Rehearse run 0 of each point that is not finished, then do the work."""
        failures = FirstFailures(set(np.unique(work.points).tolist()), is_finding(status).any())
        rules = rules_of(self.scenario, self._outline, self.debug)
        total, after = int(work.learners.sum()), 0 if self.progress else math.inf
        if self._output:
            self._output.begin()
        with (
            progress_bar(self.scenario.name, total, after=after) as advance,
            closing(Dispatch(self.scenario, self._outline, workers)) as dispatch,
        ):

            def keep(report: Report) -> Report:
                self._store.add(report.records)
                if self._output and report.finished:
                    self._output.append(report.records)
                advance(len(report.records.run))
                failures.add(report)
                return report

            roomy = attrs.evolve(rules, room=total_memory() / workers.capacity())
            rehearsed = list(
                map(keep, dispatch.reports(rehearse, roomy, _first_runs(work, status)))
            )
            tried = {point: x for report in rehearsed for point, x in report.rehearsals.items()}
            self._refuse(faults_of(self.scenario, tried))
            workers.fit(max((each.size for each in tried.values()), default=0))

            finished = [point for report in rehearsed for point in report.finished]
            left = work[(work.runs > 0) | ~np.isin(work.points, finished)]
            with closing(dispatch.reports(run_trial, rules, left)) as reports:
                for _ in map(keep, reports):
                    if failures.hopeless:
                        break
        self._refuse(failures.refusals)

    def _refuse(self, errors: list[str]) -> None:
        if errors and self._output:
            self._output.abandon()
        if errors:
            raise refusal(self.scenario.title, errors)


def _first_runs(work: Work, status: NDArray[np.int8]) -> Work:
    """Run 0 of each point that is not finished, for the learners that lack it, if any do."""
    learners = np.zeros(status.shape[:2], bool)
    learners[work.points[work.runs == 0]] = work.learners[work.runs == 0]
    points = np.flatnonzero(~is_finished(status).all(axis=(1, 2)))
    return Work(points, 0 * points, learners[points])


def missing_work(outline: Outline, status: NDArray[np.int8]) -> Work:
    """The trials that are not finished, of ``status`` over points, learners and runs.

    They go run by run, so that a partial study covers every point; and within a run, the points
    that share a graph or an operator follow each other.
    """
    first = np.zeros(len(outline.keys), bool)  # Points may agree on all that a learner meets.
    first[np.unique(outline.keys, return_index=True)[1]] = True
    missing = ~is_finished(status) & first.reshape(*status.shape[:2], 1)
    slots = outline.settings["points"]
    order = np.lexsort([[each.get(stage, 0) for each in slots] for stage in ("policy", "graph")])
    runs, places = np.nonzero(missing[order].any(axis=1).T)
    work = Work(order[places], runs, missing[order[places], :, runs])
    # Untried runs go first, or early failures would stop every attempt alike.
    tried = (status[work.points, :, work.runs] == Status.FAILED).any(axis=1)
    return work[np.argsort(tried, kind="stable")]
