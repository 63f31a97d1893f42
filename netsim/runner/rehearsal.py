"""Judging a study by run 0 of each point, and by its first failures, before it runs for long."""

from collections.abc import Mapping

import attrs

from netsim.components.conversion import shown
from netsim.errors import InputError
from netsim.memory import require_memory
from netsim.results.store import Status, is_finding
from netsim.runner.batch import Report
from netsim.runner.outcomes import Rehearsal
from netsim.scenario.model import Scenario
from netsim.scores.scores import KINDS

_ALIKE_FAILURES = 10


def faults_of(
    scenario: Scenario, tried: Mapping[int, Rehearsal], strictly: bool = False
) -> list[str]:
    """The bad input that rehearsals show; ``strictly``, any failure."""
    failed: dict[str, set[int]] = {}
    for point in sorted(tried):
        for each in tried[point].outcomes:
            if each.status == Status.FAILED and (each.refused or strictly):
                failed.setdefault(each.notes[-1], set()).add(point)
    errors = [
        cause
        if len(where) == len(scenario.points)
        else f"at {_name(scenario, min(where))}: {cause}"
        for cause, where in failed.items()
    ]
    for index, learner in enumerate(scenario.learners):
        outcomes = [tried[point].outcomes[index] for point in sorted(tried)]
        if sum(each.status == Status.SKIPPED for each in outcomes) == len(scenario.points):
            errors.append(f"learners.{learner} can run at no point; {outcomes[-1].notes[-1]}")
    if scenario.keep_scores and not errors:
        try:
            nodes = max((each.nodes for each in tried.values()), default=0)
            require_memory(_kept_bytes(scenario, nodes), "keep_scores")
        except InputError as error:
            errors.append(str(error))
    return errors


def _name(scenario: Scenario, point: int) -> str:
    """A point of the sweep, as in ``graph.n = 100, signal.samples = inf``."""
    where = scenario.points[point].where
    return ", ".join(f"{axis.key} = {shown(where[axis.dimension])}" for axis in scenario.axes)


def _kept_bytes(scenario: Scenario, nodes: int) -> float:
    gives = (each.estimator.gives for each in scenario.points[0].learners)
    dims = max(next((len(KINDS[x].dims) for x in each if x in KINDS), 2) for each in gives)
    trials = len(scenario.points) * len(scenario.learners) * scenario.runs
    return 64.0 * trials * nodes**dims  # Four arrays, held by trial and once more in the dataset.


@attrs.define
class FirstFailures:
    """Watches for a study in which every trial, at every point, fails the same way."""

    untried: set[int]
    any_finding: bool
    _notes: dict[int, set[str]] = attrs.Factory(dict)
    _trials: set[tuple[int, int]] = attrs.Factory(set)
    _all_refused: bool = True

    def add(self, report: Report) -> None:
        self.any_finding |= bool(is_finding(report.records.status).any())
        if not self.any_finding:
            self.untried.difference_update(report.finished)
            for each in report.failures:
                self._trials.add((each.point, each.run))
                self._notes.setdefault(each.learner, set()).add(each.note)
                self._all_refused &= each.refused

    @property
    def hopeless(self) -> bool:
        alike = all(len(notes) == 1 for notes in self._notes.values())
        enough = not self.untried and len(self._trials) >= _ALIKE_FAILURES
        return alike and enough and not self.any_finding

    @property
    def refusals(self) -> list[str]:
        """The causes, if there are only failures and the user's input is at fault in each."""
        notes = (note for each in self._notes.values() for note in each)
        at_fault = self._all_refused and not self.any_finding
        return sorted(note.rpartition("\n")[2] for note in notes) if at_fault else []
