"""What a search has found of each curve, as a dataset and in words."""

from __future__ import annotations

import json
import math
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.components.conversion import shown
from netsim.results.naming import in_words
from netsim.results.notes import notes_of
from netsim.results.outline import Outline
from netsim.results.search import in_digits
from netsim.scenario.model import Scenario
from netsim.search.curves import Curves
from netsim.search.evidence import Sums, answers_in, clear_sides
from netsim.search.strategy import Plan, Strategy, Verdict
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    import xarray as xr


@attrs.define
class Track:
    """One curve's search so far. Its dicts are by the value of the key."""

    strategy: Strategy
    seen: dict[float, Floats] = attrs.Factory(dict)
    keys: dict[float, str] = attrs.Factory(dict)
    """Of the trials in the store."""
    refusals: dict[float, str] = attrs.Factory(dict)
    plan: Plan = attrs.field(default=attrs.Factory(lambda x: x.strategy.plan({}), takes_self=True))

    def rule_out(self, value: float, cause: str) -> None:
        self.seen[value], self.refusals[value] = np.empty(0), cause

    def plan_again(self) -> None:
        self.plan = self.strategy.plan(self.seen)

    @property
    def trials(self) -> int:
        return sum(map(len, self.seen.values()))


def labelled_table(table: xr.Dataset, scenario: Scenario) -> xr.Dataset:
    """A table of trials, with each one's learner and its label on each dimension."""
    point, learner = np.divmod(table.row.values, len(scenario.learners))
    labels = {"learner": np.array(scenario.learners, object)[learner]}
    for dim in scenario.points[0].where:
        column = np.array([each.where[dim] for each in scenario.points])
        labels[dim] = (column.astype(object) if column.dtype.kind == "U" else column)[point]
    return table.assign_coords({dim: ("trial", each) for dim, each in labels.items()})


def dataset_of(
    curves: Curves,
    tracks: Mapping[tuple[int, int], Track],
    trials: xr.Dataset,
    outline_of: Callable[[Scenario], Outline],
) -> xr.Dataset:
    """The crossings, over the other swept keys and the learners."""
    starts = [curves.start(place) for place in curves.places]
    grid = curves.grid(starts)
    outline = outline_of(grid)
    # A formula's value is a coordinate only if it stays the same along the way.
    tried = {place: x.keys for (place, _), x in tracks.items()}
    last = [[x, *tried.get(place, ())][-1] for place, x in zip(curves.places, starts, strict=True)]
    there = outline_of(curves.grid(last)).coords
    moving = [x for x in outline.coords if repr(outline.coords[x]) != repr(there.get(x))]
    found = outline.empty_dataset().drop_vars(["run", curves.dimension, *moving], errors="ignore")

    cells = [(place, k) for place in curves.places for k in range(len(curves.learners))]
    plans = [tracks[x].plan if x in tracks else Plan(Verdict.NO_ANSWERS, {}) for x in cells]
    slots = [x for point in grid.points for x in point.slots()]
    owners = {type(x) for slot, x in slots if slot == curves.key.rpartition(".")[0]}
    about = {"long_name": curves.key, "words": in_words(curves.key, owners)}
    columns: dict[str, tuple[Any, Any]] = {
        name: (np.array([getattr(x, name) for x in plans], float), about)
        for name in ("value", "low", "high")
    }
    columns["trials"] = np.array([tracks[x].trials if x in tracks else 0 for x in cells]), {}
    columns["verdict"] = np.array([str(each.verdict) for each in plans], object), {}
    for name, (values, attributes) in columns.items():
        found[name] = outline.dims[:-1], values.reshape(outline.shape[:-1]), attributes

    notes = [*_notes_on_curves(curves, tracks, grid), *_notes_on_trials(curves, trials)]
    asked = {k: x for k, x in attrs.asdict(curves.question).items() if x} | {"along": curves.key}
    asked["level"] = curves.question.level
    words = [str(x) for k, v in asked.items() for x in (f"--{k.replace('_', '-')}", *np.ravel(v))]
    kept = {key: each for key, each in found.attrs.items() if not key.startswith("plot_")}
    plot = {k: x for k, x in outline_of(curves.given).attributes.items() if k.startswith("plot_")}
    found.attrs = kept | plot | asked | {"role": "search", "command": shlex.join(words)}
    metric = curves.question.metric
    name = outline.variables.get(metric, {}).get("long_name", metric)
    found.attrs.update(metric_name=name, notes=json.dumps(notes))
    return found


def _notes_on_trials(curves: Curves, trials: xr.Dataset) -> Iterator[str]:
    for name in curves.learners:
        own = trials[["status", "note", "note_text"]].isel(trial=trials.learner == name)
        if own.sizes["trial"]:
            notes = notes_of(own.drop_vars("learner").assign_coords(learner=name))
            yield from (f"{name}: {note}" for note in notes)


def _notes_on_curves(
    curves: Curves, tracks: Mapping[tuple[int, int], Track], grid: Scenario
) -> Iterator[str]:
    for index, name in enumerate(curves.learners):
        for place, point in zip(curves.places, grid.points, strict=True):
            where = [f"{x.key} = {shown(point.where[x.dimension])}" for x in grid.axes]
            who = " at ".join(filter(None, [name, ", ".join(where)]))
            if (place, index) not in tracks:
                yield f"{who}: none of its metrics reports {curves.question.metric}"
            elif said := list(_remarks(tracks[place, index], curves.question.metric, curves.key)):
                yield f"{who}: {'; '.join(said)}"


def _remarks(track: Track, metric: str, key: str) -> Iterator[str]:
    """Why there is no value, or what a reader should know of the one there is."""
    plan, level = track.plan, track.strategy.level
    answers, void = answers_in(track.seen)
    values, sums = list(answers), Sums.of(list(answers.values()))

    def span(these: list[float]) -> str:
        ends = dict.fromkeys(map(in_digits, (these[0], these[-1])))
        return f"{key} = {' to '.join(ends)}"

    if plan.verdict == Verdict.UNFINISHED:
        return
    if plan.verdict == Verdict.NO_ANSWERS:
        yield f"there is no value of {metric} at {span(void)}"
        yield from list(track.refusals.values())[:1]
    elif plan.verdict in (Verdict.BELOW, Verdict.ABOVE, Verdict.UNDECIDED):
        side = {Verdict.BELOW: "stays below", Verdict.ABOVE: "stays above"}
        ends = (
            f"{sums.mean[at]:.3g} in {sums.size[at]:,.0f} runs"
            for at in sorted({0, len(values) - 1})
        )
        yield (
            f"{metric} {side.get(plan.verdict, 'does not clearly cross')} {level:g} at "
            f"{span(values)}, where its mean goes from {' to '.join(ends)}"
        )
        walls = [x for x in void if x < values[0]][-1:] + [x for x in void if x > values[-1]][:1]
        for wall in walls:
            yield f"at {in_digits(wall)}, {track.refusals.get(wall, 'it has no value')}"
        if plan.verdict == Verdict.UNDECIDED:
            yield "--max-trials allows more trials"
        elif len(walls) < 2:
            yield "--between says where else to look"
    elif math.isnan(plan.value):
        yield f"{metric} crosses {level:g} where it has no value, at {span([plan.low, plan.high])}"
    else:
        if plan.verdict == Verdict.IMPRECISE:
            yield f"{track.trials:,} trials did not reach the precision; --max-trials allows more"
        sides = clear_sides(sums, level, None)
        if np.count_nonzero(np.diff(sides[sides != 0])) > 1:
            yield f"{metric} seems to cross {level:g} more than once, and this is the first time"
        if (answered := sums.size.sum()) < 0.9 * (runs := sum(len(track.seen[x]) for x in values)):
            yield f"the means are of the {answered / runs:.0%} of trials that gave a value"
