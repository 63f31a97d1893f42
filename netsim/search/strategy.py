"""Where to spend the next trials on one curve, and when to stop.

A search steps out until the curve is clearly on both sides of the level. It narrows that bracket by
thirds for as long as few runs tell the sides apart. Then it spends its trials just either side of
the crossing, and fits a line there. Each plan depends on the trials so far and on nothing else.
"""

import math
from collections.abc import Iterable, Mapping
from enum import StrEnum

import attrs
import numpy as np

from netsim.search.evidence import Fit, Sums, answers_in, clear_sides, local_fit
from netsim.search.line import Line
from netsim.values.arrays import Floats, Indices

_FIRST_RUNS, _TELLING_RUNS, _PATIENT_RUNS = 8, 32, 64
_MOST_VOID = 13
"""A learner that gives no answer within six strides of the start is probably at fault itself."""


class Verdict(StrEnum):
    FOUND = "found"
    IMPRECISE = "imprecise"
    BELOW = "always below"
    ABOVE = "always above"
    UNDECIDED = "undecided"
    NO_ANSWERS = "no answers"
    UNFINISHED = "unfinished"


@attrs.frozen
class Plan:
    """What is known of a crossing, and how many runs each value should have next, if any."""

    verdict: Verdict
    runs: Mapping[float, int]
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


@attrs.frozen(kw_only=True)
class Strategy:
    """The search of one curve."""

    line: Line
    level: float
    share: bool
    precision: float
    max_trials: int

    def plan(self, seen: Mapping[float, Floats]) -> Plan:
        """``seen`` has each run's answer at each value that was tried, NaN where it gave none."""
        plan = (now := _Round(self, seen)).plan()
        more = {x: runs - len(seen.get(x, ())) for x, runs in plan.runs.items()}
        more = {x: count for x, count in more.items() if count > 0}
        left = max(self.max_trials - sum(map(len, seen.values())), 0)
        affordable = min(left / max(sum(more.values()), 1), 1)
        runs = {x: len(seen.get(x, ())) + n for x in more if (n := int(more[x] * affordable))}
        # When the trials run out, the interval may be narrow enough all the same.
        enough = not runs and plan.verdict == Verdict.IMPRECISE and now.is_precise(plan)
        return attrs.evolve(plan, runs=runs, verdict=Verdict.FOUND if enough else plan.verdict)


def _first_runs(values: Iterable[float | None]) -> dict[float, int]:
    return {x: _FIRST_RUNS for x in values if x is not None}


class _Round:
    def __init__(self, strategy: Strategy, seen: Mapping[float, Floats]) -> None:
        self.line, self.level, self.share = strategy.line, strategy.level, strategy.share
        self.runs = {x: len(each) for x, each in seen.items()}
        self.spent = sum(self.runs.values())
        self.answers, self.void = answers_in(seen)
        self.values, self.sums = list(self.answers), Sums.of(list(self.answers.values()))
        self.margin = self.line.distance(strategy.precision)
        # Farther out the slope shows better, but the curve's bend does too.
        self.reach = self.margin * float(np.clip(math.sqrt(0.25 / self.margin), 1, 3))

    def plan(self) -> Plan:
        if not self.runs:
            return Plan(Verdict.UNDECIDED, {self.line.start: _FIRST_RUNS})
        if not self.values:
            ends = self._stride(self.void[0], -1), self._stride(self.void[-1], 1)
            return Plan(
                Verdict.NO_ANSWERS, _first_runs(ends if len(self.void) < _MOST_VOID else ())
            )
        sides = clear_sides(self.sums, self.level, None)
        if len(set(sides) - {0}) < 2:
            return self._stepping_out(sides)
        rising = bool(sides[np.flatnonzero(sides)[0]] < 0)
        passed = clear_sides(self.sums, self.level, rising) * (1 if rising else -1)
        first = np.flatnonzero(passed < 0)[0]
        after = first + np.flatnonzero(passed[first:] > 0)[0]
        before = np.flatnonzero(passed[:after] < 0)[-1]
        return self._closing_in(self.values[before], self.values[after], rising)

    def _near(self, place: float) -> float:
        return self.line.near(place, self.margin / 2)

    def _between(self, one: float, other: float, share: float = 0.5) -> float | None:
        """A value strictly between two, if the lattice has one about there."""
        place = (1 - share) * self.line.place(one) + share * self.line.place(other)
        value = self._near(place)
        return value if min(one, other) < value < max(one, other) else None

    def _beyond(self, end: float, way: int) -> float | None:
        """The next value outwards, a stride away.

        Where there were no answers, it first finds their edge, and then looks a little past them.
        """
        if not (walls := [x for x in self.void[::way] if (x - end) * way > 0]):
            return self._stride(end, way)
        if (edge := self._between(end, walls[0])) is not None:
            return edge
        passed = abs(self.line.place(walls[-1]) - self.line.place(end))
        return self._stride(walls[-1], way) if passed < 2 * self.line.stride else None

    def _stride(self, start: float, way: int) -> float | None:
        value = self._near(self.line.place(start) + way * self.line.stride)
        value = start + way if value == start and self.line.whole else value
        within = self.line.low <= value <= self.line.high
        return value if within and (value - start) * way > 0 else None

    def _doubled(self, values: Iterable[float]) -> dict[float, int]:
        return {x: 2 * self.runs[x] for x in values}

    def _stepping_out(self, sides: Indices) -> Plan:
        side, means = int(np.sign(sides.sum())), self.sums.mean
        # Stepping out may make trials dearer, so first see whether the level is passed already.
        maybe = (sides == 0) & (np.sign(means - self.level) != side)
        doubtful = [x for x, is_so in zip(self.values, maybe, strict=True) if is_so]
        if few := [x for x in doubtful if self.runs[x] < _PATIENT_RUNS]:
            return Plan(Verdict.UNDECIDED, self._doubled(few))
        ends = {-1: self.values[0], 1: self.values[-1]}
        ways = self._promising_ways(side)
        if further := _first_runs(self._beyond(ends[way], way) for way in ways):
            return Plan(Verdict.UNDECIDED, further)
        alone = [clear_sides(Sums.of([y]), self.level, None)[0] for y in self.answers.values()]
        if not doubtful and all(alone[min(-way, 0)] for way in ways):
            return Plan(Verdict.ABOVE if side > 0 else Verdict.BELOW, {})
        unclear = doubtful or [ends[way] for way in ways if not alone[min(-way, 0)]]
        return Plan(Verdict.UNDECIDED, self._doubled(unclear))

    def _promising_ways(self, side: int) -> tuple[int, ...]:
        """Up (1) or down (-1), if that end is clearly nearer to the level; else both."""
        count, mean, squares = (each[[0, -1]] for each in self.sums[:3])
        gain = -side * (mean[1] - mean[0])
        if count.min() < _FIRST_RUNS or abs(gain) <= 4 * math.sqrt((squares / count**2).sum()):
            return -1, 1
        return (int(np.sign(gain)),)

    def _closing_in(self, before: float, after: float, rising: bool) -> Plan:
        """``before`` and ``after`` are the nearest values that are clearly on either side."""
        bracket = self._bracket(before, after)
        inner = [x for x in self.values if before < x < after]
        if self.is_precise(bracket):
            runs = {x: _TELLING_RUNS for x in (before, after) if self.runs[x] < _TELLING_RUNS}
            return attrs.evolve(
                bracket, verdict=bracket.verdict if runs else Verdict.FOUND, runs=runs
            )
        if not inner and (gap := [x for x in self.void if before < x < after]):
            edges = self._between(before, gap[0]), self._between(gap[-1], after)
            return attrs.evolve(bracket, value=math.nan, runs=_first_runs(edges))
        return self._within(bracket, [before, *inner, after], rising)

    def _within(self, bracket: Plan, values: list[float], rising: bool) -> Plan:
        """Narrow a wide bracket by thirds, and in a narrow one try either side of the crossing."""
        before, *inner, after = values
        # An end that only seemed clear by chance is found out, as its runs grow with the rest.
        runs = dict.fromkeys((before, after), self.spent // 50)
        spaced = (self._between(before, after, x) for x in (1 / 3, 1 / 2, 2 / 3))
        thirds = [x for x in spaced if x is not None and x not in self.void] or inner
        thirds = thirds[:1] + thirds[-1:]
        low, high = self.line.place(before), self.line.place(after)
        rough = self._fit(values, rising)
        middle = float(np.clip(rough.place, low, high)) if rough else (low + high) / 2
        doubt = min(high - low, 2 * (rough.high - rough.low) if rough else math.inf)
        centre, fit = self._following(middle, rising)
        # With too few trials for a local fit, that of the whole bracket is the best there is.
        best = min(filter(None, [fit, rough]), key=lambda x: x.high - x.low, default=None)
        found = self._finding(*best) if best and best.high - best.low < high - low else bracket
        flanks = {self._near(centre + way * self.reach) for way in (-1, 1)} - {*self.void}
        if self.line.whole and self.line.place(before + 1) - low > self.reach:
            found, flanks = bracket, set()  # Whole numbers lie too far apart here for a line.
        if doubt > 8 * self.reach or not flanks:
            least = max(self.spent // 12, _FIRST_RUNS)
            runs |= {x: max(2 * self.runs.get(x, 0), least) for x in thirds}
            return attrs.evolve(found, runs=runs)

        near = sum(self.runs[x] for x in self._window(centre))
        if fit and near >= 4 * _TELLING_RUNS and self.is_precise(local := self._finding(*fit)):
            return attrs.evolve(local, verdict=Verdict.FOUND)
        # The width falls as the root of the trials. Ask for less than that says, and look again.
        lacking = ((fit.high - fit.low) / (2 * self.margin)) ** 2 - 1 if fit else math.inf
        more = max(math.ceil(near * float(np.clip(lacking / 4, 0.02, 0.25))), _FIRST_RUNS)
        runs |= {x: self.runs.get(x, 0) + more for x in flanks}
        # Where the curve is steep, or its trials agree, a few more runs narrow the bracket itself.
        for x in (x for x in thirds if self.runs.get(x, 0) < _TELLING_RUNS):
            runs[x] = max(runs.get(x, 0), 2 * self.runs.get(x, 0), _FIRST_RUNS)
        return attrs.evolve(found, runs=runs)

    def _window(self, centre: float) -> list[float]:
        return [x for x in self.values if abs(self.line.place(x) - centre) <= 1.7 * self.reach]

    def _fit(self, values: list[float], rising: bool) -> Fit | None:
        places = np.array([self.line.place(x) for x in values])
        sums = Sums.of([self.answers[x] for x in values])
        return local_fit(places, sums, self.level, self.share, rising)

    def _following(self, centre: float, rising: bool) -> tuple[float, Fit | None]:
        """A fit to the trials about a centre, which moves towards the crossing that is fitted."""
        for _ in range(2):
            if fit := self._fit(self._window(centre), rising):
                centre += float(np.clip(fit.place - centre, -self.reach / 2, self.reach / 2))
        return centre, self._fit(self._window(centre), rising)

    def _bracket(self, before: float, after: float) -> Plan:
        """The ends as an interval, which needs no model, and a straight line between them."""
        low, high = self.line.place(before), self.line.place(after)
        one, other = (self.answers[x].mean() - self.level for x in (before, after))
        found = self._finding(low + (high - low) * one / (one - other), low, high)
        first = before + 1 if self.line.whole else before
        return attrs.evolve(found, value=min(max(found.value, first), after), low=first, high=after)

    def _finding(self, *places: float) -> Plan:
        """Of a whole-number key, it is the first value at which the level has been passed."""
        least, most = self.line.place(self.line.low), self.line.place(self.line.high)
        values = (self.line.value(min(max(each, least), most)) for each in places)
        whole = self.line.whole
        return Plan(Verdict.IMPRECISE, {}, *(math.ceil(x - 1e-9) if whole else x for x in values))

    def is_precise(self, found: Plan) -> bool:
        width = self.line.place(found.high) - self.line.place(found.low)
        return width <= 2 * self.margin and not math.isnan(found.value)
