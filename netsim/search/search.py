"""A search: rounds of trials on all the curves at once, until each has its answer."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.components.tables import plain
from netsim.errors import InputError, NetsimWarning
from netsim.results.outline import Outline
from netsim.results.search import search_notes
from netsim.results.store import Status, is_finding
from netsim.runner.runner import Interrupted, Runner
from netsim.scenario.document import Given
from netsim.scenario.load import load_scenario, refusal
from netsim.scenario.model import Scenario
from netsim.search.curves import Curves, Question
from netsim.search.findings import Track, dataset_of, labelled_table
from netsim.search.strategy import Verdict

if TYPE_CHECKING:
    import xarray as xr


def find_crossing(
    scenario: Given,
    metric: str,
    *,
    along: str,
    level: float,
    precision: float = 0.05,
    between: tuple[float, float] | None = None,
    max_trials: int = 20_000,
    overrides: Mapping[str, Any] | None = None,
    output: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    debug: bool = False,
    progress: bool = True,
) -> xr.Dataset:
    """Find the value of the key ``along`` at which the mean of ``metric`` reaches ``level``.

    It needs no grid. For each learner, at each point of the other swept keys, it gives the
    ``value``, its 95% interval from ``low`` to ``high``, the ``trials`` that it took, and a
    ``verdict``. It stops when the interval is within about ``precision`` of the value, or after
    ``max_trials``. It looks ``between`` two values, or else within a factor of 1,000 of the
    scenario's own. Where a curve never gets there, the value is NaN and a warning says why.
    The other arguments are those of ``run``.

    >>> scenario = {"graph": "bollobas_riordan", "policy": "laplacian", "signal": "var"}
    >>> scenario["learners"] = {"paper": {"estimator": "granger"}}
    >>> options = {"precision": 0.3, "overrides": {"graph.n": 20}, "workers": 1}
    >>> found = netsim.find_crossing(scenario, "auc", along="signal.samples", level=0.9, **options)
    >>> found.verdict.item(), found.low.item() < found.value.item() < found.high.item()
    ('found', True)
    """
    question = Question.checked(
        metric=metric,
        along=along,
        level=plain(level),
        precision=plain(precision),
        between=plain(between),
        max_trials=plain(max_trials),
    )
    runner = Runner(
        output=output,
        overwrite=overwrite,
        workers=workers,
        executor=executor,
        scheduler=scheduler,
        debug=debug,
        progress=progress,
    )
    found = Search(load_scenario(scenario, overrides), question, runner).run()
    for note in search_notes(found):
        warnings.warn(note, NetsimWarning, stacklevel=2)
    return found


class Search:
    """It reads no trial that it has not asked for, so stored ones change its cost alone."""

    def __init__(self, scenario: Scenario, question: Question, runner: Runner) -> None:
        try:
            self._curves = curves = Curves(scenario, question)
        except InputError as error:
            raise refusal(scenario.title, [str(error)]) from None
        self._scenario, self._runner = scenario, runner
        self._tracks = {curve: Track(each) for curve, each in curves.strategies.items()}
        self._visited = {(place, x.line.start): 1 for (place, _), x in curves.strategies.items()}
        """The most runs at each place and value, in this search or an earlier one."""

    def run(self) -> xr.Dataset:
        with self._runner.opened(self._scenario):
            # The trials of earlier searches are all kept, since the next may need them.
            for old in (each for each in self._runner.earlier if each.role == "search"):
                for visit in filter(None, map(self._curves.named, old.settings["streams"])):
                    self._visited[visit] = max(self._visited.get(visit, 0), old.runs)
            self._runner.guard(guarded := self._outline(self._visited)[1])
            self._versions = guarded.attributes["versions"]
            try:
                while unfinished := {k: x for k, x in self._tracks.items() if x.plan.runs}:
                    self._round(unfinished)
                return self._saved()
            except KeyboardInterrupt:
                raise Interrupted(self._saved()) from None

    def _outline(self, runs: Mapping[tuple[int, float], int]) -> tuple[Scenario, Outline]:
        scenario = self._curves.listing(runs, max(runs.values()))
        outline = self._runner.outline(scenario)
        outline.attributes["role"] = "search"
        return scenario, outline

    def _round(self, tracks: Mapping[tuple[int, int], Track]) -> None:
        asked: list[tuple[tuple[int, float], int, Track]] = []
        most: dict[tuple[int, float], int] = {}
        for (place, learner), track in tracks.items():
            for value, runs in track.plan.runs.items():
                try:
                    self._curves.point(place, value)
                except InputError as error:
                    track.rule_out(value, str(error))
                else:
                    asked.append(((place, value), learner, track))
                    most[place, value] = max(most.get((place, value), 0), runs)
        if asked:
            self._visited |= {x: max(runs, self._visited.get(x, 0)) for x, runs in most.items()}
            self._try(asked, most, len(tracks))
        for track in tracks.values():
            track.plan_again()

    def _try(
        self,
        asked: list[tuple[tuple[int, float], int, Track]],
        most: Mapping[tuple[int, float], int],
        unfinished: int,
    ) -> None:
        (scenario, outline), store = self._outline(most), self._runner.store
        index, wanted = {visit: at for at, visit in enumerate(most)}, np.zeros(outline.shape, bool)
        for visit, learner, track in asked:
            had, runs = len(track.seen.get(visit[1], ())), track.plan.runs[visit[1]]
            wanted[index[visit], learner, had:runs] = True
        title = f"{scenario.name}: {unfinished:,} of {len(self._tracks):,} to find"
        refused = self._runner.explore(scenario, outline, wanted, title)
        for visit, learner, track in asked:
            key, value = outline.keys[index[visit] * outline.shape[1] + learner], visit[1]
            if cause := refused.get((index[visit], learner)):
                track.rule_out(value, cause)
            else:
                answers = store.values(self._curves.question.metric, [key], track.plan.runs[value])
                track.seen[value], track.keys[value] = answers[0], key

    def _saved(self) -> xr.Dataset:
        for track in (each for each in self._tracks.values() if each.plan.runs):
            track.plan = attrs.evolve(track.plan, verdict=Verdict.UNFINISHED)
        scenario, outline = self._outline(self._visited)
        outline.attributes["versions"] = self._versions
        table = labelled_table(self._runner.store.table(outline), scenario)
        used = {
            x.keys[value]: len(x.seen[value]) for x in self._tracks.values() for value in x.keys
        }
        own = table.isel(
            trial=table.run < np.take([used.get(x, 0) for x in outline.keys], table.row)
        )
        found = dataset_of(self._curves, self._tracks, own, self._runner.outline)
        found.attrs.update(
            versions=self._versions, failures=int((own.status == Status.FAILED).sum())
        )
        whole = not any(each.plan.runs for each in self._tracks.values())
        self._runner.save(found, {"search": table}, found=is_finding(own.status).any(), whole=whole)
        return found
