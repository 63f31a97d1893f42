"""Trying each learner's candidates on runs of their own, and choosing one at each point."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.components.conversion import shown
from netsim.errors import InputError
from netsim.parameters import own_values
from netsim.results.notes import notes_of
from netsim.results.outline import Outline, coordinate, dimension_name
from netsim.results.store import Status
from netsim.runner.runner import Interrupted, Runner
from netsim.scenario.load import refusal
from netsim.scenario.model import Scenario, Tuning
from netsim.scenario.sweep import labels_of
from netsim.trial.trial import Point
from netsim.values.arrays import Floats, Indices

if TYPE_CHECKING:
    import xarray as xr


def tuned(scenario: Scenario, runner: Runner) -> tuple[Scenario, Outline, xr.Dataset]:
    """The scenario with each choice in its place, its outline, and the trials that chose."""
    tunings, trying = scenario.tunings, candidates_of(scenario)
    tried = runner.outline(trying)
    tried.attributes["role"] = "tuning"
    runs = np.repeat([each.runs for each in tunings], [each.size for each in tunings])
    wanted = np.arange(trying.runs) < runs[:, None]

    # Whatever can be refused is refused before the tuning, which may take long.
    if runner.earlier:
        runner.guard(runner.outline(every_choice(scenario)), tried)
    try:
        if runner.lacks(tried, wanted):
            runner.check(scenario, runner.outline(scenario))
        runner.complete(trying, tried, wanted)
    except KeyboardInterrupt:
        raise Interrupted(runner.store.dataset(tried)) from None
    trials = runner.store.dataset(tried)
    if (((status := trials.status.values) == Status.PENDING) & wanted).any():
        stopped = "the tuning stopped, since its first trials all failed the same way"
        raise refusal(scenario.title, [stopped, *notes_of(trials)])

    choices, notes = {}, [f"in tuning, {note}" for note in _notes_on_gaps(trials)]
    keys = np.reshape(tried.keys, (len(scenario.points), -1))
    parts = np.split(keys, np.cumsum([each.size for each in tunings])[:-1], axis=1)
    for tuning, own in zip(tunings, parts, strict=True):
        values = runner.store.values(tuning.metric, own.ravel().tolist(), tuning.runs)
        values = values.reshape(*own.shape, -1) * (1 if tuning.better == "higher" else -1)
        choices[tuning.learner] = np.array([best_of(each) for each in values])
        notes += _doubts(tuning, values, choices[tuning.learner])

    scenario = attrs.evolve(scenario, points=_points_with(scenario, choices))
    outline = runner.outline(scenario)
    _record(outline, scenario, choices)
    outline.attributes["tuning_notes"] = json.dumps(notes)
    outline.attributes["tuning_failures"] = int(((status == Status.FAILED) & wanted).sum())
    try:
        runner.guard(outline, tried)
    except InputError as error:
        raise InputError(
            f"the tuning, whose trials are kept, now chooses otherwise.\n{error}"
        ) from None
    return scenario, outline, trials.assign_attrs(tried.attributes)


def candidates_of(scenario: Scenario) -> Scenario:
    """The study that tunes: all the candidates are its learners, and its random numbers are new."""
    names = [list(_names(each)) for each in scenario.tunings]
    points = []
    for index, point in enumerate(scenario.points):
        learners = (
            attrs.evolve(learner, name=name, candidate_for=tuning.learner)
            for tuning, own in zip(scenario.tunings, names, strict=True)
            for learner, name in zip(tuning.candidates[index], own, strict=True)
        )
        points.append(attrs.evolve(point, learners=tuple(learners), streams="tuning"))
    runs = max(each.runs for each in scenario.tunings)
    return attrs.evolve(scenario, points=points, runs=runs, keep_scores=False, labels={})


def _names(tuning: Tuning) -> Iterator[str]:
    """By value and not by place, so that a candidate keeps its trials when others are added."""
    said = (
        [f"{axis.key} = {x if isinstance(x, str) else shown(x)}" for x in _labels(axis.values)]
        for axis in tuning.axes
    )
    return (f"{tuning.learner} ({', '.join(each)})" for each in itertools.product(*said))


def _labels(values: list[Any]) -> list[Any]:
    return [labels_of([each]).item() for each in values]


def best_of(values: Floats) -> int:
    """The row with the highest mean, of ``candidates × runs``. Of equals, the first.

    A run that gives a candidate no value counts as the worst that was seen, or else a candidate
    would gain by answering only when the answer is easy.
    """
    known = ~np.isnan(values)
    if not known.any():
        return 0
    means = np.where(known, values, values[known].min())[:, known.any(axis=0)].mean(axis=1)
    return int(np.lexsort([-known.sum(axis=1), -means])[0])


def _points_with(scenario: Scenario, choices: Mapping[str, Indices]) -> list[Point]:
    points = []
    for index, point in enumerate(scenario.points):
        chosen = {
            x.learner: x.candidates[index][choices[x.learner][index]] for x in scenario.tunings
        }
        learners = tuple(chosen.get(each.name, each) for each in point.learners)
        points.append(attrs.evolve(point, learners=learners))
    return points


def every_choice(scenario: Scenario) -> Scenario:
    """All the points that a tuning could lead to."""
    points, count = [], len(scenario.points)
    for place in range(max(each.size for each in scenario.tunings)):
        choices = {x.learner: np.full(count, place % x.size) for x in scenario.tunings}
        points += _points_with(scenario, choices)
    return scenario.listing(points)


def _places(tuning: Tuning, choices: Indices) -> tuple[Indices, ...]:
    """For each tuned key, the place of the chosen value in its list, at each point."""
    return np.unravel_index(choices, [len(axis.values) for axis in tuning.axes])


def _record(outline: Outline, scenario: Scenario, choices: Mapping[str, Indices]) -> None:
    """Give the outline a coordinate for each tuned key, and the attribute that lists them."""
    dims, shape, listed = outline.dims[:-2], outline.shape[:-2], {}
    resolved = [
        {f"{slot}.{key}": x for slot, each in point.slots() for key, x in own_values(each).items()}
        for point in scenario.points
    ]
    for tuning in scenario.tunings:
        names = {}
        for axis, places in zip(tuning.axes, _places(tuning, choices[tuning.learner]), strict=True):
            key = f"learners.{tuning.learner}.{axis.key}"
            # A formula is stored as the number that it gave.
            values = [x.get(key, axis.values[at]) for x, at in zip(resolved, places, strict=True)]
            names[axis.key] = name = dimension_name(key)
            outline.coords[name] = coordinate(dims, labels_of(values).reshape(shape), key)
        said = {"metric": tuning.metric, "better": tuning.better, "runs": tuning.runs}
        listed[tuning.learner] = {"keys": names, **said}
    outline.attributes["tuned"] = json.dumps(listed)


def _notes_on_gaps(trials: xr.Dataset) -> list[str]:
    """Only those of the trials with no answer. The reported runs show a chosen one's others."""
    return notes_of(trials.assign(note=trials.note.where(trials.status != Status.OK, 0)))


def _doubts(tuning: Tuning, values: Floats, choices: Indices) -> Iterator[str]:
    """Say where there was nothing to choose by, and where the best may lie beyond the list."""

    def at(count: int) -> str:
        return f" at {count:,} of {len(values):,} points" if len(values) > 1 else ""

    if count := int(np.isnan(values).all(axis=(1, 2)).sum()):
        yield (
            f"no candidate of {tuning.learner} gave a value of {tuning.metric}{at(count)}, "
            "so the first one stands"
        )
    # Were it a tie, the last candidate that is as good would be another.
    clear = choices == [len(each) - 1 - best_of(each[::-1]) for each in values]
    for axis, places in zip(tuning.axes, _places(tuning, choices), strict=True):
        if axis.labels.dtype.kind in "fi" and len(axis.values) > 2:
            for end, place in (
                ("smallest", axis.labels.argmin()),
                ("largest", axis.labels.argmax()),
            ):
                if count := int((clear & (places == place)).sum()):
                    yield (
                        f"{tuning.learner} did best with its {end} {axis.key}, "
                        f"{shown(axis.labels[place].item())}{',' * bool(at(count))}{at(count)}; "
                        "a better value may lie beyond the candidates"
                    )
