"""Running a trial so that whatever happens becomes a record: figures, notes and a status."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from time import perf_counter

import attrs

from netsim.errors import InputError
from netsim.logbook import Logbook
from netsim.registry.discovery import BUILT_IN
from netsim.results.kept import Kept, kept_from
from netsim.results.layout import Layout
from netsim.results.records import Status
from netsim.runner.trial import Trial
from netsim.scenario.model import RESERVED_NAMES, Learner, Point, Scenario


@attrs.frozen(kw_only=True)
class Rules:
    """What all the trials of a study share."""

    seed: int
    keep_scores: bool
    origins: Mapping[tuple[str, str], str]
    """The plugin of each component that is not a built-in, by kind and type name."""
    taken_names: frozenset[str]
    """The names in the dataset that a recorded figure must not replace."""
    debug: bool = False


def rules_of(scenario: Scenario, layout: Layout, debug: bool = False) -> Rules:
    return Rules(
        seed=scenario.seed,
        keep_scores=scenario.keep_scores,
        origins={
            (component.kind, component.type_name): entry.plugin.title
            for component, entry in scenario.entries.items()
            if entry.plugin.name.partition(".")[0] != BUILT_IN
        },
        taken_names=frozenset({*RESERVED_NAMES, *layout.coords, *layout.variables}),
        debug=debug,
    )


@attrs.define
class Outcome:
    """What became of one learner in one trial. ``refused``: it failed for the user's input."""

    status: Status = Status.OK
    figures: dict[str, float] = attrs.Factory(dict)
    notes: list[str] = attrs.Factory(list)
    kept: Kept | None = None
    refused: bool = False

    def branch(self) -> "Outcome":
        return Outcome(self.status, dict(self.figures), list(self.notes), None, self.refused)


def run_trial(point: Point, learners: Sequence[Learner], run: int, rules: Rules) -> list[Outcome]:
    """Each learner's outcome. Its ``seconds`` are those of the simulation and its own."""
    trial = Trial(point, rules.seed, run)

    def simulate() -> None:
        trial.observe()
        trial.read(list(learners))

    def learn(learner: Learner, outcome: Outcome) -> None:
        try:
            trial.learn(learner)
            if rules.keep_scores:
                scores, decision = trial.scores[learner.name], trial.decisions[learner.name]
                inputs = trial.observation.input_labels
                outcome.kept = kept_from(scores, decision, trial.target(learner), inputs)
            outcome.figures |= trial.measures[learner.name]
        finally:
            for made in (trial.scores, trial.decisions):  # They can take gigabytes.
                made.pop(learner.name, None)

    return _outcomes(trial, learners, rules, simulate, learn)


def rehearse(point: Point, learners: Sequence[Learner], run: int, rules: Rules) -> list[Outcome]:
    """As ``run_trial``, but only as far as a drawn graph can show what is wrong or too large."""
    trial = Trial(point, rules.seed, run)

    def size_up(learner: Learner, outcome: Outcome) -> None:
        outcome.figures["bytes"] = trial.observation.require_memory(learner.estimator.needs)
        outcome.figures["nodes"] = len(trial.observation.labels)

    return _outcomes(trial, learners, rules, trial.observe, size_up)


def _outcomes(
    trial: Trial,
    learners: Sequence[Learner],
    rules: Rules,
    shared_step: Callable[[], None],
    own_step: Callable[[Learner, Outcome], None],
) -> list[Outcome]:
    """Take the step that the learners share; if it succeeds, that of each one that can run."""

    def take_or_skip(learner: Learner, outcome: Outcome) -> None:
        trial.at_work = learner.estimator
        if why := trial.observation.lacks(learner.estimator.needs):
            outcome.status = Status.SKIPPED
            outcome.notes.append(f"{learner.estimator.type_name} cannot run: {why}")
        else:
            own_step(learner, outcome)

    shared = Outcome(figures={"seconds": 0.0})
    _attempt(shared_step, trial, shared, rules)
    outcomes = [shared.branch() for _ in learners]
    if shared.status == Status.OK:
        for learner, outcome in zip(learners, outcomes, strict=True):
            _attempt(partial(take_or_skip, learner, outcome), trial, outcome, rules)
    return outcomes


def _attempt(step: Callable[[], None], trial: Trial, outcome: Outcome, rules: Rules) -> None:
    start = perf_counter()
    with Logbook(notes=outcome.notes) as logbook:
        try:
            step()
        except (Exception, SystemExit) as error:
            if rules.debug:
                raise
            outcome.status, outcome.refused = Status.FAILED, isinstance(error, InputError)
            outcome.notes.append(_blame(trial, error, rules))
    for name, value in logbook.recorded.items():
        outcome.figures[f"recorded_{name}" if name in rules.taken_names else name] = value
    outcome.figures["seconds"] += perf_counter() - start


def _blame(trial: Trial, error: BaseException, rules: Rules) -> str:
    kind, name = trial.at_work.kind, trial.at_work.type_name
    who = kind if kind == name else f"{kind} {name}"
    if origin := rules.origins.get((kind, name)):
        who += f" (from {origin})"
    what = "" if isinstance(error, InputError) else f" raised {type(error).__name__}"
    return f"{who}{what}: {' '.join(str(error).splitlines())}"
