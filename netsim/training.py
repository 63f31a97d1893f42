"""Fitting the default estimator's model to the trials of a scenario."""

import os
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np

import netsim
from netsim import defaults
from netsim.errors import InputError, NetsimWarning
from netsim.files import refuse_to_replace, replacing
from netsim.logbook import Logbook, trial_conditions
from netsim.runner.trials import trials
from netsim.runner.workers import Workers, workers_for
from netsim.scenario.document import Given
from netsim.scenario.load import load_scenario
from netsim.scenario.model import Scenario

_FEWEST_TRIALS = 50
_RUNS_IN_A_SHARD = 50
# Each point has runs of its own, for variety. No study gets so far, so it meets other trials.
_RUNS_APART = 10**9


class Training(NamedTuple):
    """How a fit went. The losses are on trials that were kept out of it, and lower is better."""

    trials: int
    loss_before: float
    loss_after: float


class _Shard(NamedTuple):
    examples: list[Any]
    refusals: list[str]


def train(
    scenario: Given,
    output: str | os.PathLike[str],
    *,
    runs: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    fresh: bool = False,
    passes: int = 12,
    workers: int | None = None,
    overwrite: bool = False,
) -> Training:
    """Fit ``auto`` to a scenario's trials, and write a model for its parameter ``model``.

    The fit starts from the shipped model, or with ``fresh`` from nothing, and goes through the
    trials ``passes`` times. They are not the trials that ``run`` meets. It gives the number of
    ``trials``, and ``loss_before`` and ``loss_after`` on some that were kept out of the fit: minus
    the log probability of the true edges, for each series.

    >>> graph = {"type": "sparse_shape", "n": 4}
    >>> scenario = {"graph": graph, "policy": "weighted", "signal": {"type": "var", "samples": 100}}
    >>> netsim.train(scenario, "mine.npz", runs=50, passes=1, workers=1, overwrite=True).trials
    50
    """
    output = Path(output)
    refuse_to_replace(output, overwrite)
    if output.suffix != ".npz":
        raise InputError(f"a model's name must end in .npz, got {output}")
    if passes < 1:
        raise InputError(f"passes must be at least 1, got {passes}")
    loaded = load_scenario(scenario, overrides, runs, needs_learners=False)
    if "data" in loaded.points[0].stages:
        raise InputError(f"{loaded.title}: training needs simulated trials, and [data] gives none")
    if (count := loaded.runs * len(loaded.points)) < _FEWEST_TRIALS:
        raise InputError(
            f"{loaded.title}: training needs at least {_FEWEST_TRIALS} trials, and a few hundred "
            f"are better; there are {count}, so raise runs"
        )
    estimator = netsim.component("estimator", defaults.EDGE_ESTIMATOR)
    with replacing(output) as partial, partial.open("wb") as file:
        examples = _examples(loaded, estimator, workers)
        rng = np.random.default_rng(loaded.seed)
        with netsim.progress("Fitting", passes) as advance, trial_conditions():
            losses = estimator.fit(examples, file, fresh, passes, rng, advance)
    training = Training(len(examples), *losses)
    if training.loss_after >= training.loss_before:
        advice = "the new model does no better on the trials that were kept out; raise runs"
        warnings.warn(advice, NetsimWarning, stacklevel=2)
    return training


def _examples(scenario: Scenario, estimator: Any, count: int | None) -> list[Any]:
    """What the estimator keeps of each trial, in an order that no number of workers changes."""
    jobs = []
    for place, point in enumerate(scenario.points, 1):
        runs = range(place * _RUNS_APART, place * _RUNS_APART + scenario.runs)
        for start in range(0, len(runs), _RUNS_IN_A_SHARD):
            alone = attrs.evolve(scenario, points=[point])
            jobs.append((estimator, alone, runs[start : start + _RUNS_IN_A_SHARD]))
    shards = {}
    with (
        workers_for(count, None, None, len(jobs)) as workers,
        netsim.progress("Simulating", len(jobs)) as advance,
    ):
        for number, shard in _finished(jobs, workers):
            if not shard.examples and len(shard.refusals) == _RUNS_IN_A_SHARD:
                raise InputError(f"{scenario.title}: no trial can be used: {shard.refusals[0]}")
            shards[number] = shard
            advance(1)
    examples = [each for number in sorted(shards) for each in shards[number].examples]
    if refusals := [each for number in sorted(shards) for each in shards[number].refusals]:
        share = f"{len(refusals):,} of {len(examples) + len(refusals):,}"
        message = f"{share} trials were left out; the first: {refusals[0]}"
        if len(examples) < _FEWEST_TRIALS / 2:
            raise InputError(f"{scenario.title}: {message}")
        warnings.warn(message, NetsimWarning, stacklevel=3)
    return examples


def _finished(jobs: list[Any], workers: Workers) -> Iterator[tuple[int, _Shard]]:
    if workers.executor is None:
        yield from enumerate(_shard(*job) for job in jobs)
        return
    waiting = list(enumerate(jobs))[::-1]
    running: dict[Future[_Shard], int] = {}
    while waiting or running:
        while waiting and len(running) < workers.capacity():
            number, job = waiting.pop()
            running[workers.executor.submit(_shard, *job)] = number
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()


def _shard(estimator: Any, scenario: Scenario, runs: range) -> _Shard:
    shard = _Shard([], [])
    # The logbook takes the notes of single trials, which nobody would read.
    with trial_conditions(), Logbook():
        for run in runs:
            try:
                [trial] = trials(scenario, range(run, run + 1))
                if why := trial.observation.lacks(estimator.needs):
                    raise InputError(f"{estimator.type_name} cannot run, since {why}")
                shard.examples.append(estimator.example(trial.observation, trial.truth))
            except InputError as error:
                shard.refusals.append(str(error).removeprefix(f"run {run}: "))
    return shard
