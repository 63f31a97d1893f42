"""A scenario's trials one by one, as far as their observations, for the caller's own use."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from netsim.errors import InputError
from netsim.logbook import noted
from netsim.scenario.document import Given
from netsim.scenario.load import load_scenario
from netsim.scenario.model import Scenario
from netsim.trial.trial import Trial


def trials(
    scenario: Given | Scenario,
    runs: int | range | None = None,
    seed: int | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    on_failure: Literal["raise", "skip"] = "raise",
) -> Iterator[Trial]:
    """Yield each trial of a scenario, with its ``graph``, ``truth`` and ``observation``.

    They are the trials that ``run`` would meet, run by run; ``where`` tells each one's point. The
    scenario needs no learners. ``runs`` is a number of runs, or a range of them. A trial that
    cannot be drawn raises, unless ``on_failure`` is ``"skip"``. The signal is simulated when read.

    >>> scenario = {"graph": "bollobas_riordan", "policy": "laplacian", "signal": "var"}
    >>> for trial in netsim.trials(scenario | {"sweep": {"graph.n": [10, 20]}}, runs=2):
    ...     answer = netsim.learn(trial.observation, "granger")
    ...     print(trial.run, trial.where, len(answer.scores))
    0 {'graph_n': 10} 90
    0 {'graph_n': 20} 380
    1 {'graph_n': 10} 90
    1 {'graph_n': 20} 380
    """
    if on_failure not in ("raise", "skip"):
        raise InputError(f'on_failure must be "raise" or "skip", got {on_failure!r}')
    if isinstance(runs, range) and runs and min(runs[0], runs[-1]) < 0:
        raise InputError(f"runs are counted from 0, got {runs}")
    if not isinstance(scenario, Scenario):
        changes = {**(overrides or {}), **({} if seed is None else {"seed": seed})}
        count = None if isinstance(runs, range) else runs
        scenario = load_scenario(scenario, changes, count, needs_learners=False)
        runs, seed = runs if isinstance(runs, range) else None, None
    elif overrides:
        raise InputError("a scenario that is loaded already takes no overrides")
    wanted = runs if isinstance(runs, range) else range(runs or scenario.runs)
    return _trials(scenario, wanted, scenario.seed if seed is None else seed, on_failure == "skip")


def _trials(scenario: Scenario, runs: range, seed: int, skip: bool) -> Iterator[Trial]:
    for run in runs:
        for point in scenario.points:
            trial = Trial(point, seed, run)
            try:
                with noted():
                    trial.observe()  # Nothing is shared, since the caller may change what it gets.
            except InputError as error:
                if not skip:
                    raise InputError(f"run {run}: {trial.caller.blame(error, {})}") from None
            else:
                yield trial
