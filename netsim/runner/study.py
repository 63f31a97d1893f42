"""Running a whole scenario, or what is missing of it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.errors import InputError, NetsimWarning
from netsim.memory import total_memory
from netsim.results.journal import Journal
from netsim.results.layout import layout_of
from netsim.results.notes import notes_of
from netsim.results.output import claimed, resume
from netsim.results.records import Status
from netsim.results.storage import save_dataset
from netsim.results.table import Table
from netsim.runner.batch import Piece
from netsim.runner.dispatch import Dispatch
from netsim.runner.first_failures import FirstFailures
from netsim.runner.outcomes import rules_of, run_trial
from netsim.runner.progress import progress_bar
from netsim.runner.rehearsal import rehearse_points
from netsim.runner.workers import LocalProcesses, Workers, workers_for
from netsim.scenario.load import Source, load_scenario, refusal
from netsim.scenario.model import Scenario

if TYPE_CHECKING:
    import xarray as xr


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a study. ``results`` has the finished trials, with the rest pending."""

    def __init__(self, results: xr.Dataset) -> None:
        self.results = results


def run(
    scenario: Source,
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

    def run(
        self, count: int | None, executor: Executor | None, scheduler: str | None
    ) -> xr.Dataset:
        table = Table(layout_of(self.scenario))
        if self.debug:
            count, executor, scheduler = 1, None, None
        if self.output and self.output.suffix.lower() not in (".nc", ".nc4"):
            raise InputError(
                f"the output is a netCDF file, so its name must end in .nc: {self.output}"
            )
        output = self.output and self.output.expanduser().resolve()
        with claimed(output) if output else nullcontext():
            displaces = bool(output and resume(table, output, self.overwrite))
            self.reused = _trials_finished(table)
            # A lone trial runs in this process, unless it failed before: it may have crashed.
            missing = table.shape[0] * table.shape[2] - self.reused
            missing += bool((table.status == Status.FAILED).any())
            journal = Journal(output) if output else None
            try:
                with workers_for(count, executor, scheduler, missing) as workers:
                    self._compute(table, workers, journal)
                return self._store(table, journal, displaces)
            except KeyboardInterrupt:
                raise Interrupted(self._store(table, journal, displaces)) from None

    def _store(self, table: Table, journal: Journal | None, displaces: bool) -> xr.Dataset:
        """Save the dataset. Other trials are displaced only by a finished study that has some."""
        results = table.to_dataset()
        if journal and displaces and not (table.status == Status.OK).any():
            journal.remove_attempt()
        elif journal and not (displaces and (table.status == Status.PENDING).any()):
            try:
                save_dataset(results, journal.output)
            except InputError as error:
                raise InputError(f"{error}\nNo trial is lost: mend that, and run again") from None
            journal.remove()
            self.saved = True
        return results

    def _compute(self, table: Table, workers: Workers, journal: Journal | None) -> None:
        pieces = list(_missing_pieces(table))
        if not pieces:
            return
        rules = rules_of(self.scenario, table.layout, self.debug)
        size = rehearse_points(self.scenario, sorted({p.point for p in pieces}), rules, workers)
        if size and isinstance(workers.executor, LocalProcesses):
            fitting = min(workers.capacity(), max(int(total_memory() / size), 1))
            workers.capacity = lambda: fitting
        if journal:
            journal.begin(table.layout)

        failures = FirstFailures({piece.point for piece in pieces}, bool(self.reused))
        batches = Dispatch(run_trial, self.scenario, rules, workers).records(pieces)
        total = sum(len(piece.runs) * len(piece.learners) for piece in pieces)
        with progress_bar(self.scenario.name, total, self.progress) as advance, closing(batches):
            for batch in filter(None, batches):
                for records in batch:
                    table.add(records)
                if journal:
                    journal.append(batch)
                advance(sum(len(records.runs) for records in batch))
                if failures.hopeless_after(batch):
                    break
        if failures.refused and not (table.status == Status.OK).any():
            if journal:
                journal.remove_attempt()
            raise refusal(self.scenario.title, failures.causes)


def _trials_finished(table: Table) -> int:
    return int(table.finished.all(axis=1).sum())


def _missing_pieces(table: Table) -> Iterator[Piece]:
    """For each point, its runs grouped by the learners that they still lack."""
    for point, missing in enumerate(~table.finished):
        changes = np.flatnonzero((missing[:, 1:] != missing[:, :-1]).any(axis=0)) + 1
        groups: dict[tuple[int, ...], list[Any]] = {}
        for runs in np.split(np.arange(table.shape[2]), changes):
            groups.setdefault(tuple(np.flatnonzero(missing[:, runs[0]]).tolist()), []).append(runs)
        for learners, stretches in groups.items():
            if learners:
                # Untried runs go first, or early failures would stop every attempt alike.
                runs = np.concatenate(stretches)
                tried = table.status[point, learners[0], runs] == Status.FAILED
                yield Piece(point, learners, runs[np.argsort(tried, kind="stable")])
