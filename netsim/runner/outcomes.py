"""Running a trial so that whatever happens becomes an outcome: numbers, notes and a status."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter

import attrs

from netsim.components.discovery import BUILT_IN
from netsim.errors import Declined, InputError
from netsim.logbook import Logbook
from netsim.results.outline import Outline, recorded_name
from netsim.results.store import Status
from netsim.scenario.model import Scenario
from netsim.scores.stored import StoredScores
from netsim.trial.learning import Learner
from netsim.trial.sources import Shared
from netsim.trial.trial import Trial


@attrs.frozen(kw_only=True)
class Rules:
    """What all the trials of a study share."""

    seed: int
    keep_scores: bool
    origins: Mapping[tuple[str, str], str]
    """The plugin of each component that is not a built-in, by kind and type name."""
    taken_names: frozenset[str]
    debug: bool = False
    room: float = 0.0
    """A rehearsal may go on to finish its trial if that takes fewer bytes than this."""


def rules_of(scenario: Scenario, outline: Outline, debug: bool = False) -> Rules:
    return Rules(
        seed=scenario.seed,
        keep_scores=scenario.keep_scores,
        origins={
            (component.kind, component.type_name): entry.plugin.title
            for component, entry in scenario.entries.items()
            if entry.plugin.name.partition(".")[0] != BUILT_IN
        },
        taken_names=outline.taken_names,
        debug=debug,
    )


@attrs.define
class Outcome:
    """What became of one learner in one trial. ``refused``: it failed for the user's input."""

    status: Status = Status.OK
    numbers: dict[str, float] = attrs.Factory(dict)
    notes: list[str] = attrs.Factory(list)
    scores: StoredScores | None = None
    refused: bool = False

    def branch(self) -> "Outcome":
        return Outcome(self.status, dict(self.numbers), list(self.notes), None, self.refused)


@attrs.frozen
class Rehearsal:
    """What a trial shows, as far as its observation, of each of its point's learners."""

    outcomes: list[Outcome]
    size: float = 0.0
    """The most bytes that a learner takes."""
    nodes: int = 0


Ending = tuple[list[Outcome], Rehearsal | None]
"""The outcome of each learner that was asked for, if the trial was finished; and its rehearsal."""


def run_trial(trial: Trial, learners: Sequence[Learner], rules: Rules, shared: Shared) -> Ending:
    """Each learner's outcome. Its ``seconds`` are those of the simulation and its own."""
    return _finish(trial, learners, rules, _observe(trial, rules, shared)), None


def rehearse(trial: Trial, learners: Sequence[Learner], rules: Rules, shared: Shared) -> Ending:
    """Go as far as a drawn graph can show what is wrong or too large.

    If that has already cost the simulation, the trial is finished too.
    """
    observed, sizes = _observe(trial, rules, shared), [0.0]

    def size_up(learner: Learner, outcome: Outcome) -> None:
        if not _is_skipped(trial, learner, outcome):
            sizes.append(trial.observation.require_memory(learner.estimator.needs))

    outcomes = _for_each(trial.point.learners, size_up, trial, observed, rules)
    if any(each.status == Status.FAILED for each in outcomes):
        return [], Rehearsal(outcomes)
    finish = learners and trial.is_simulated and max(sizes) < rules.room
    rehearsal = Rehearsal(outcomes, max(sizes), len(trial.observation.labels))
    return _finish(trial, learners, rules, observed) if finish else [], rehearsal


def _observe(trial: Trial, rules: Rules, shared: Shared) -> Outcome:
    shared.spared = 0
    observed = Outcome(numbers={"seconds": 0.0})
    _attempt(partial(trial.observe, shared), trial, observed, rules)
    observed.numbers["seconds"] += shared.spared  # So that it doesn't depend on the order of work.
    return observed


def _finish(
    trial: Trial, learners: Sequence[Learner], rules: Rules, observed: Outcome
) -> list[Outcome]:
    is_read = False

    def read() -> None:
        nonlocal is_read
        with suppress(Exception):  # Then each learner asks alone, and fails alone.
            trial.read(learners)
            is_read = True

    def learn(learner: Learner, outcome: Outcome) -> None:
        if _is_skipped(trial, learner, outcome):
            return
        if not is_read:
            trial.read([learner])
        start = perf_counter()
        try:
            try:
                trial.learn(learner)
            finally:
                outcome.numbers["learner_seconds"] = perf_counter() - start
            trial.measure(learner)
            if rules.keep_scores:
                answer = trial.scores[learner.name], trial.decisions[learner.name]
                inputs = trial.observation.input_labels
                outcome.scores = StoredScores.of(*answer, trial.target(learner), inputs)
            outcome.numbers |= trial.measures[learner.name]
        finally:
            for made in (trial.scores, trial.decisions):  # They can take gigabytes.
                made.pop(learner.name, None)

    if observed.status == Status.OK:
        _attempt(read, trial, observed, rules)
    return _for_each(learners, learn, trial, observed, rules)


def _is_skipped(trial: Trial, learner: Learner, outcome: Outcome) -> bool:
    trial.caller.at_work = trial.point.source.reader  # Counting the samples may run its code.
    if why := trial.observation.lacks(learner.estimator.needs):
        outcome.status = Status.SKIPPED
        outcome.notes.append(f"{learner.estimator.type_name} cannot run: {why}")
    trial.caller.at_work = learner.estimator
    return bool(why)


def _for_each(
    learners: Sequence[Learner],
    step: Callable[[Learner, Outcome], None],
    trial: Trial,
    observed: Outcome,
    rules: Rules,
) -> list[Outcome]:
    outcomes = [observed.branch() for _ in learners]
    if observed.status == Status.OK:
        for learner, outcome in zip(learners, outcomes, strict=True):
            _attempt(partial(step, learner, outcome), trial, outcome, rules)
    return outcomes


def _attempt(step: Callable[[], None], trial: Trial, outcome: Outcome, rules: Rules) -> None:
    start = perf_counter()
    with Logbook(notes=outcome.notes) as logbook:
        try:
            step()
        except (Exception, SystemExit) as error:
            by_learner = trial.caller.at_work.kind in ("estimator", "clusterer")
            if isinstance(error, Declined) and by_learner:
                outcome.status = Status.DECLINED
            elif rules.debug:
                raise
            else:
                outcome.status, outcome.refused = Status.FAILED, isinstance(error, InputError)
            outcome.notes.append(trial.caller.blame(error, rules.origins))
    for name, value in logbook.recorded.items():
        outcome.numbers[recorded_name(name, rules.taken_names)] = value
    outcome.numbers["seconds"] += perf_counter() - start
