"""Getting trials into the store. A grid, a tuning and a search all ask here for what they lack."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.errors import InputError
from netsim.memory import total_memory
from netsim.progress_bar import progress as progress_bar
from netsim.results.outline import Outline
from netsim.results.output import Output, claimed
from netsim.results.store import Status, Store, is_finding, is_finished
from netsim.runner.batch import Report, Task, Work
from netsim.runner.dispatch import Dispatch
from netsim.runner.outcomes import Rehearsal, rehearse, rules_of, run_trial
from netsim.runner.rehearsal import FirstFailures, faults_of
from netsim.runner.workers import IN_PROCESS, Workers, workers_for
from netsim.scenario.coordinates import outline_of
from netsim.scenario.load import refusal
from netsim.scenario.model import Scenario
from netsim.trial.trial import values_in

if TYPE_CHECKING:
    import xarray as xr

Reports = Callable[[Task, Work], Iterator[Report]]
"""Runs work, and keeps the trials of each report before it is given."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a study. ``results`` has the finished trials, with the rest pending.

    >>> issubclass(netsim.Interrupted, KeyboardInterrupt)
    True
    """

    def __init__(self, results: xr.Dataset) -> None:
        self.results = results


@attrs.define(kw_only=True)
class Runner:
    """A store of trials, with the output that keeps it and the workers that fill it.

    Its arguments are those of ``run``. All is done within ``opened``.
    """

    output: Path | None = attrs.field(default=None, converter=attrs.converters.optional(Path))
    overwrite: bool = False
    workers: int | None = None
    executor: Executor | None = None
    scheduler: str | None = None
    debug: bool = False
    progress: bool = True

    store: Store = attrs.field(init=False, factory=Store)
    reused: int = attrs.field(init=False, default=0)
    """How many of the trials that were asked for were found stored."""
    saved: bool = attrs.field(init=False, default=False)
    """Whether the output was written."""
    _output: Output | None = attrs.field(init=False, default=None)
    _started: Workers = attrs.field(init=False, default=IN_PROCESS)
    _stack: ExitStack = attrs.field(init=False, factory=ExitStack)
    _rehearsed: dict[tuple[str, ...], Rehearsal] = attrs.field(init=False, factory=dict)

    @contextmanager
    def opened(self, scenario: Scenario) -> Iterator[None]:
        """Claim the output, and put its trials in the store."""
        with self._stack:
            if self.output:
                if self.output.suffix.lower() not in (".nc", ".nc4"):
                    raise InputError(
                        f"the output is a netCDF file, so its name must end in .nc: {self.output}"
                    )
                path = self.output.expanduser().resolve()
                self._stack.enter_context(claimed(path))
                self._output = Output(path, self.store, self.overwrite)
                objects = (x for x in values_in(scenario.points) if hasattr(x, "shape"))
                self._output.resume([*scenario.entries, *objects])
            yield

    @property
    def earlier(self) -> list[Outline]:
        """The outlines of what the output held."""
        return self._output.outlines if self._output else []

    def outline(self, scenario: Scenario) -> Outline:
        return outline_of(scenario, self._output.path if self._output else None)

    def guard(self, *outlines: Outline) -> None:
        """Refuse, unless told to overwrite, if a stored trial has no place in these outlines."""
        if self._output:
            self._output.guard(outlines)

    def save(
        self, results: xr.Dataset, groups: Mapping[str, xr.Dataset], *, found: bool, whole: bool
    ) -> None:
        """Write the output. ``found``: a learner gave an answer. ``whole``: nothing is pending."""
        self.saved = bool(self._output and self._output.save(results, groups, found, whole))

    def lacks(self, outline: Outline, wanted: Any) -> bool:
        return not is_finished(self._status(outline, wanted)).all()

    def _status(self, outline: Outline, wanted: Any) -> NDArray[np.int8]:
        """Over points, learners and runs. What is not wanted counts as skipped."""
        status = self.store.status(outline.keys, outline.runs).reshape(-1, *outline.shape[-2:])
        return np.where(wanted, status, np.int8(Status.SKIPPED))

    def _missing(self, outline: Outline, wanted: Any) -> tuple[NDArray[np.int8], Work]:
        status = self._status(outline, wanted)
        asked = np.broadcast_to(wanted, status.shape).any(axis=1)
        self.reused += int((asked & is_finished(status).all(axis=1)).sum())
        return status, _missing_work(outline, status)

    def check(self, scenario: Scenario, outline: Outline, strictly: bool = False) -> None:
        """Refuse the bad input that run 0 of each point shows; ``strictly``, any failure."""
        points = np.arange(len(scenario.points))
        work = Work(points, 0 * points, np.zeros((len(points), len(scenario.learners)), bool))
        with self._working(scenario, outline, work, scenario.name) as reports:
            errors = faults_of(scenario, self._rehearse(reports, work, work)[0], strictly)
        if self._output:
            self._output.abandon()
        if errors:
            raise refusal(scenario.title, errors)

    def complete(self, scenario: Scenario, outline: Outline, wanted: Any = True) -> None:
        """Compute what is missing of the trials ``wanted``, a mask over points, learners and runs.

        A scenario whose rehearsal shows bad input is refused, and one that only fails stops early.
        """
        status, work = self._missing(outline, wanted)
        if not len(work):
            return
        failures = FirstFailures(set(np.unique(work.points).tolist()), is_finding(status).any())
        title = f"{scenario.name}: {outline.role}" if outline.role else scenario.name
        with self._working(scenario, outline, work, title, failures.add) as reports:
            tried, left = self._rehearse(reports, _first_runs(work, status), work)
            self._refuse(scenario, faults_of(scenario, tried))
            for _ in reports(run_trial, left):
                if failures.hopeless:
                    break
        self._refuse(scenario, failures.refusals)

    def explore(
        self, scenario: Scenario, outline: Outline, wanted: Any, title: str
    ) -> dict[tuple[int, int], str]:
        """As ``complete``, where some points may be out of bounds, and nothing stops the rest.

        It gives the cause for each point and learner that is refused, and so has no trials.
        """
        status, work = self._missing(outline, wanted)
        if not len(work):
            return {}
        names = [tuple(x) for x in np.reshape(outline.keys, status.shape[:2]).tolist()]
        first = _first_runs(work, status)
        first = first[np.array([names[each] not in self._rehearsed for each in first.points])]
        with self._working(scenario, outline, work, title) as reports:
            tried, left = self._rehearse(reports, first, work)
            self._rehearsed |= {names[point]: each for point, each in tried.items()}
            refused = {
                (point, learner): outcome.notes[-1]
                for point in np.unique(work.points).tolist()
                for learner, outcome in enumerate(self._rehearsed[names[point]].outcomes)
                if outcome.refused
            }
            for point, learner in refused:
                left.learners[left.points == point, learner] = False
            for _ in reports(run_trial, left[left.learners.any(axis=1)]):
                pass
        return refused

    def _rehearse(
        self, reports: Reports, first: Work, work: Work
    ) -> tuple[dict[int, Rehearsal], Work]:
        """The rehearsals of the ``first`` runs, and the work that is left after them."""
        rehearsed = list(reports(rehearse, first))
        tried = {point: each for report in rehearsed for point, each in report.rehearsals.items()}
        self._started.fit(max((each.size for each in tried.values()), default=0))
        finished = [point for report in rehearsed for point in report.finished]
        return tried, work[(work.runs > 0) | ~np.isin(work.points, finished)]

    @contextmanager
    def _working(
        self,
        scenario: Scenario,
        outline: Outline,
        work: Work,
        title: str,
        watch: Callable[[Report], None] = lambda report: None,
    ) -> Iterator[Reports]:
        workers = self._workers_for(outline, work)
        rules = rules_of(scenario, outline, self.debug)
        total, after = int(work.learners.sum()), 0 if self.progress else math.inf
        if self._output:
            self._output.begin(outline)
        with ExitStack() as stack:
            advance = stack.enter_context(progress_bar(title, total, after=after))
            dispatch = stack.enter_context(closing(Dispatch(scenario, outline, workers)))

            def reports(task: Task, work: Work) -> Iterator[Report]:
                roomy = attrs.evolve(rules, room=total_memory() / workers.capacity())
                for report in stack.enter_context(closing(dispatch.reports(task, roomy, work))):
                    self.store.add(report.records)
                    if self._output and report.finished:
                        self._output.append(report.records)
                    advance(len(report.records.run))
                    watch(report)
                    yield report

            keys = np.reshape(outline.keys, (len(scenario.points), -1))
            wanted = np.zeros(keys.shape, bool)
            np.logical_or.at(wanted, work.points, work.learners)
            self.store.make_room(keys[wanted].tolist(), outline.runs)
            yield reports

    def _workers_for(self, outline: Outline, work: Work) -> Workers:
        """They are started once, when they are first needed."""
        if self._started is IN_PROCESS and not self.debug:
            # A lone trial runs in this process, unless it failed before: it may crash.
            lone = len(work) == 1 and not (self._status(outline, True) == Status.FAILED).any()
            most = 1 if lone else sys.maxsize
            started = workers_for(self.workers, self.executor, self.scheduler, most)
            self._started = self._stack.enter_context(started)
        return self._started

    def _refuse(self, scenario: Scenario, errors: list[str]) -> None:
        if errors and self._output:
            self._output.abandon()
        if errors:
            raise refusal(scenario.title, errors)


def _first_runs(work: Work, status: NDArray[np.int8]) -> Work:
    """Run 0 of each point that is not finished, for the learners that lack it, if any do."""
    learners = np.zeros(status.shape[:2], bool)
    learners[work.points[work.runs == 0]] = work.learners[work.runs == 0]
    points = np.flatnonzero(~is_finished(status).all(axis=(1, 2)))
    return Work(points, 0 * points, learners[points])


def _missing_work(outline: Outline, status: NDArray[np.int8]) -> Work:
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
