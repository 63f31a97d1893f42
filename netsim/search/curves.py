"""The curves that a question asks about: one for each learner at each point of the other keys."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import attrs

from netsim.components.conversion import converted, rounded_if_whole, shown
from netsim.errors import InputError, suggest
from netsim.parameters import own_values
from netsim.results.outline import dimension_name
from netsim.scenario.model import Scenario
from netsim.search.line import Line
from netsim.search.strategy import Strategy
from netsim.trial.trial import Point

_WIDEST = 1000
"""Unless it is told where to look, a search goes this many times beyond the scenario's values."""
_TAKEN = {"value", "low", "high", "trials", "verdict", "trial", "row", "search"}
_TIMES = ("seconds", "learner_seconds")


@attrs.frozen(kw_only=True)
class Question:
    """The arguments of ``find_crossing`` that settle its answer."""

    metric: str
    along: str
    level: float
    precision: float
    between: tuple[float, float] | None
    max_trials: int

    @classmethod
    def checked(cls, **given: Any) -> "Question":
        fields = attrs.fields_dict(cls)
        asked = cls(**{k: converted(k, x, fields[k].type, None) for k, x in given.items()})  # type: ignore[arg-type]
        if not math.isfinite(asked.level):
            raise InputError(f"level must be finite, got {asked.level}")
        if not 0.001 <= asked.precision <= 0.5:
            raise InputError(
                f"precision is a share of the value, from 0.001 to 0.5, got {asked.precision:g}"
            )
        if asked.max_trials < 100:
            raise InputError(f"max_trials must be at least 100, got {asked.max_trials}")
        if asked.between and not -math.inf < asked.between[0] < asked.between[1] < math.inf:
            raise InputError(
                f"between must be two finite numbers, the lower first, got {shown(asked.between)}"
            )
        return asked


class Curves:
    """A scenario with one key set free. A curve is a pair: one of ``places``, and a learner."""

    def __init__(self, scenario: Scenario, question: Question) -> None:
        if scenario.tunings:
            raise InputError(
                f"learners.{scenario.tunings[0].learner} is tuned, which a search cannot do, since "
                "the best value changes along its way. Tune it with netsim run, near the crossing, "
                "and give the learner the value that was chosen"
            )
        for name in _TAKEN.intersection(each.dimension for each in scenario.axes):
            raise InputError(
                f"sweep: the name {name} is taken in a search's result; choose another"
            )
        self.given, self.question = scenario, question
        self.key = _key(scenario, question.along)
        self.dimension = dimension_name(self.key)
        self._swept = next((each for each in scenario.axes if each.key == self.key), None)
        self._points: dict[tuple[int, float], Point | InputError] = {}
        # A learner's own key moves no other learner's curve.
        owner = self.key.split(".")[1] if self.key.startswith("learners.") else None
        self.learners = [each for each in scenario.learners if owner in (None, each)]
        self._indices: dict[str, int] = {}
        for index, point in enumerate(scenario.points):
            self._indices.setdefault(self._name(point.where), index)
        self.places = list(self._indices.values())
        """For each point of the other keys, the index of one such in the scenario."""
        self._lines = {place: self._line(place) for place in self.places}
        self.strategies = dict(self._strategies())

    def _name(self, where: Any, **more: float) -> str:
        others = {dim: label for dim, label in where.items() if dim != self.dimension}
        return json.dumps(others | more, sort_keys=True)

    def point(self, place: int, value: float) -> Point:
        """It has random numbers of its own, so the trials at any two values are independent."""
        if (place, value) not in self._points:
            exact = {self.dimension: rounded_if_whole(value)}
            try:
                made = self.given.moved(place, self.key, exact[self.dimension])
            except InputError as error:
                self._points[place, value] = error
            else:
                self._points[place, value] = attrs.evolve(
                    made,
                    learners=tuple(x for x in made.learners if x.name in self.learners),
                    where={**made.where, **exact},
                    streams=self._name(made.where, **exact),
                )
        if isinstance(point := self._points[place, value], InputError):
            raise InputError(str(point).splitlines()[0])
        return point

    def start(self, place: int) -> float:
        return self._lines[place].start

    def takes(self, place: int, value: float) -> bool:
        with suppress(InputError):
            return bool(self.point(place, value))
        return False

    def named(self, streams: str) -> tuple[int, float] | None:
        """The place and value of the point with these streams, if this scenario has it."""
        where = json.loads(streams)
        place, value = self._indices.get(self._name(where)), where.get(self.dimension)
        known = place is not None and isinstance(value, int | float) and self.takes(place, value)
        return (place, value) if known else None  # type: ignore[return-value]

    def listing(self, visits: Any, runs: int) -> Scenario:
        """The scenario at these pairs of a place and a value."""
        points = [self.point(*each) for each in visits]
        return self.given.listing(points, runs=runs, keep_scores=False)

    def grid(self, values: list[float]) -> Scenario:
        """The scenario over its other keys, with one of these values at each place."""
        points = [self.point(*each) for each in zip(self.places, values, strict=True)]
        axes = [each for each in self.given.axes if each is not self._swept]
        return attrs.evolve(self.given, axes=axes, points=points)

    def _strategies(self) -> Iterator[tuple[tuple[int, int], Strategy]]:
        """Of each curve whose learner reports the metric."""
        asked, known, count = self.question, [*_TIMES], 0
        for place, line in self._lines.items():
            for index, learner in enumerate(self.point(place, line.start).learners):
                known += learner.variables
                if not (asked.metric in learner.variables or asked.metric in _TIMES):
                    continue
                share = asked.metric not in _TIMES and learner.variables[asked.metric].share
                if share and not 0 < asked.level < 1:
                    raise InputError(
                        f"level must be between 0 and 1 for the share {asked.metric}, "
                        f"got {asked.level:g}"
                    )
                limits: Any = {"precision": asked.precision, "max_trials": asked.max_trials}
                count += 1
                yield (place, index), Strategy(line=line, level=asked.level, share=share, **limits)
        if not count:
            hint = suggest(asked.metric, dict.fromkeys(known))
            raise InputError(f"no metric reports {asked.metric!r}; {hint}")

    def _line(self, place: int) -> Line:
        own = _values(self.given.points[place])
        if self.key not in own and "." in self.key:
            self.point(place, 1)  # Its error names the component that lacks the key.
        stated: Any = self._swept.labels.tolist() if self._swept else [own.get(self.key)]
        given = sorted(x for x in stated if _is_number(x) and math.isfinite(x))
        if self.question.between:
            low, high = self.question.between
            if low == 0 and not self.takes(place, 0):  # It only says that there is no lower limit.
                low = high / _WIDEST**2
        elif positive := [x for x in given if x > 0 and given[0] >= 0]:
            low, high = positive[0] / _WIDEST, positive[-1] * _WIDEST
        else:
            raise InputError(
                f"{self.key} has no positive, finite value to start from; "
                "give it one, or say where to look with --between LOW HIGH"
            )
        inside = [x for x in given if low <= x <= high]
        middle = float(f"{math.sqrt(low * high) if low > 0 else (low + high) / 2:.9g}")
        starts = [*inside[(len(inside) - 1) // 2 :], middle, round(middle), low, high]
        start = next((x for x in starts if low <= x <= high and self.takes(place, x)), middle)
        self.point(place, start)
        # Trying tells more than a type: the key may be a float, or a name that formulas use.
        whole = start % 1 == 0 and not any(
            self.takes(place, start + x * 0.0123457) for x in (-1, 1)
        )
        return (
            Line(start, math.ceil(low), math.floor(high), True) if whole else Line(start, low, high)
        )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _values(point: Point) -> dict[str, Any]:
    slots = ((slot, x) for slot, x in point.slots() if ".defaults." not in slot)
    return {f"{slot}.{key}": value for slot, x in slots for key, value in own_values(x).items()}


def _key(scenario: Scenario, along: str) -> str:
    """The dotted key, which may have been given as its dimension."""
    values = {key: x for point in scenario.points for key, x in _values(point).items()}
    values |= {axis.key: axis.labels.tolist()[0] for axis in scenario.axes}
    numeric = [key for key, value in values.items() if value is None or _is_number(value)]
    for key in values:
        if dimension_name(key) == dimension_name(along):
            if key not in numeric:
                raise InputError(f"cannot search along {key}, which is not a number")
            return key
    meant = [key for key in numeric if key.endswith(f".{along}")]
    hint = f"did you mean {meant[0]!r}?" if meant else suggest(along, numeric)
    raise InputError(f"cannot search along {along!r}, which is no key of this scenario; {hint}")
