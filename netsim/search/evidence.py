"""What the trials so far say of a crossing: with no model, and with a local one."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, stdtrit

from netsim.values.arrays import Floats, Indices

_CLEAR = 2.6
"""Standard errors. More than the usual 2, since a search looks at each value several times."""


def answers_in(seen: Mapping[float, Floats]) -> tuple[dict[float, Floats], list[float]]:
    """In order, the answers at each value that has some, and the values that have none."""
    answers = {x: y for x in sorted(seen) if len(y := seen[x][np.isfinite(seen[x])])}
    return answers, sorted(seen.keys() - answers.keys())


class Sums(NamedTuple):
    """At each value of the key, in order: how many answers, their mean, and squares about it."""

    size: Floats
    mean: Floats
    squares: Floats
    whole: bool
    """Whether every answer is a whole number."""

    @classmethod
    def of(cls, answers: Sequence[Floats]) -> "Sums":
        columns = [(len(x), x.mean(), ((x - x.mean()) ** 2).sum()) for x in answers]
        count, mean, squares = np.reshape(columns, (-1, 3)).T
        return cls(count, mean, squares, all((x == np.round(x)).all() for x in answers))

    def about(self, centre: Floats | float) -> Floats:
        """The sums of squares about another centre."""
        return self.squares + self.size * (self.mean - centre) ** 2


def clear_sides(sums: Sums, level: float, rising: bool | None) -> Indices:
    """At each value, 1 if the curve is clearly above the level, -1 if clearly below, and else 0.

    Neighbours whose means lie on one side are pooled. On a curve whose direction is known, a pool
    speaks only for its member that is farthest from the level; otherwise it speaks for all.
    """
    excess, side = sums.size * (sums.mean - level), np.sign(sums.mean - level).astype(int)
    # Whole numbers whose mean is 0.9 vary by 0.09 at least, though a few may all be alike.
    least = (level % 1) * (1 - level % 1) * sums.whole
    variance = np.maximum(sums.about(level), least * sums.size)
    clear = np.zeros(len(side), int)
    for run in np.split(np.arange(len(side)), np.flatnonzero(np.diff(side)) + 1):
        for first in range(len(run)):
            pool = run[first:]
            enough = abs(excess[pool].cumsum()) > _CLEAR * np.sqrt(variance[pool].cumsum())
            if not enough.any():
                continue
            if rising is None:
                clear[pool[: enough.argmax() + 1]] = side[pool[0]]
            else:
                clear[pool[0] if (side[pool[0]] < 0) == rising else pool[enough]] = side[pool[0]]
    return clear


class Fit(NamedTuple):
    """The place of a crossing, and its 95% interval, which is infinite if the slope is in doubt."""

    place: float
    low: float
    high: float


def local_fit(places: Floats, sums: Sums, level: float, share: bool, rising: bool) -> Fit | None:
    """Fit a line to the means, or to a share's logit. ``None`` if it doesn't slope as it should.

    The errors are the sandwich's, so the answers may have any distribution, and the interval is
    Fieller's, so the slope need not be known well.
    """
    if len(places) < 2:
        return None
    centre = np.average(places, weights=sums.size)
    design = np.c_[np.ones(len(places)), places - centre]
    line = np.zeros(2)  # Its height above the level at the centre, and its slope.
    for _ in range(30):
        fitted = expit(logit(level) + design @ line) if share else level + design @ line
        weights = sums.size * (fitted * (1 - fitted) if share else 1)
        bread = np.linalg.pinv(design.T * weights @ design)
        change = bread @ design.T @ (sums.size * (sums.mean - fitted))
        # Newton's method overshoots where a logit is far from its start.
        line += change / max(abs(design @ change).max() / 2 * share, 1)
        if abs(design @ change).max() <= 1e-7 * abs(design @ line).max():
            break
    else:
        return None  # The shares leap from 0 to 1, and any steep line fits.
    (height, slope), total = line, sums.size.sum()
    if slope == 0 or (slope > 0) != rising:
        return None
    spread = bread @ (design.T * sums.about(fitted) @ design) @ bread
    spread *= stdtrit(max(total - 2, 1), 0.975) ** 2
    place = centre - height / slope
    # The places x at which (height + slope x)² is within its squared margin of 0.
    a, b, c = slope**2 - spread[1, 1], height * slope - spread[0, 1], height**2 - spread[0, 0]
    if a <= 0:
        return Fit(place, -np.inf, np.inf)
    low, high = centre + (-b + np.array([-1, 1]) * np.sqrt(max(b**2 - a * c, 0))) / a
    # A curve that bends as exp(x) does would move the crossing by this much.
    bend = np.average((places - place) ** 2, weights=weights) / 2
    return Fit(place, low - bend, high + bend)
