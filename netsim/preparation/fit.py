"""One least-squares fit of all that was found, so that no part is mistaken for another."""

from typing import NamedTuple

import numpy as np

from netsim.preparation.panel import Mask, Panel, tail_sums
from netsim.values.arrays import Floats, Indices


class Terms(NamedTuple):
    """Functions of time, and which series has which."""

    functions: Floats
    """Terms × time."""
    used: Mask
    """Series × terms."""

    @classmethod
    def none(cls, panel: Panel) -> "Terms":
        n, rows = panel.values.shape
        return cls(np.zeros((0, rows)), np.zeros((n, 0), bool))


class Levels(NamedTuple):
    """The slow part of each series."""

    degrees: Indices
    """The degree of its trend: 0 for none."""
    shifts: Indices
    """Series × shifts: the first row of each new level, or 0 in a place that is not used."""

    @property
    def found(self) -> Mask:
        return (self.degrees > 0) | self.shifts.any(axis=1)


def polynomials(times: Floats | Indices, degree: int) -> Floats:
    """Legendre's, over the span of the times: ``degree + 1`` of them."""
    scaled = 2 * (times - times[0]) / (times[-1] - times[0]) - 1
    return np.polynomial.legendre.legvander(scaled, degree).T


def fitted(panel: Panel, levels: Levels, cycles: Terms) -> tuple[Floats, Floats]:
    """The slow part of each series, and the cyclic part. Wild values don't pull at them."""
    trends = polynomials(np.arange(panel.values.shape[1]), levels.degrees.max())
    has_trend = np.arange(len(trends)) <= levels.degrees[:, None]
    terms = Terms(np.vstack([trends, cycles.functions]), np.hstack([has_trend, cycles.used]))
    regression = Regression(terms, levels.shifts, panel.present)
    weights = regression.weights(panel.values)
    left = panel.less(regression.values(weights))
    if (wild := (left.values - left.tamed) * panel.present).any():
        weights -= regression.weights(wild)
    cyclic = slice(len(trends), len(terms.functions))
    cycle = weights[:, cyclic] @ cycles.functions
    weights[:, cyclic] = 0
    return regression.values(weights), cycle


class Regression:
    """Of each series on its own terms and steps, over the rows that it has."""

    def __init__(self, terms: Terms, shifts: Indices, present: Mask) -> None:
        functions = self._functions = terms.functions
        self._shifts = shifts = shifts[:, shifts.any(axis=0)]
        self._used = np.hstack([terms.used, shifts > 0])
        (n, size), (count, rows) = self._used.shape, functions.shape
        gram = np.empty((n, size, size))
        gram[:, :count, :count] = functions @ functions.T
        if shifts.size:
            gram[:, count:, :count] = tail_sums(functions).T[shifts]
            gram[:, :count, count:] = gram[:, count:, :count].swapaxes(1, 2)
            gram[:, count:, count:] = rows - np.maximum(shifts[:, None], shifts[..., None])
        for k in np.flatnonzero(~present.all(axis=1)):
            missing = np.flatnonzero(~present[k])
            unseen = np.vstack([functions[:, missing], missing >= shifts[k, :, None]])
            gram[k] -= unseen @ unseen.T
        gram *= self._used[:, None] & self._used[..., None]
        # The ridge settles terms that are not used, and those that a gap makes alike.
        self._gram = gram + 1e-11 * rows * np.eye(size)

    def weights(self, values: Floats) -> Floats:
        """For values that are zero where they are missing."""
        products = values @ self._functions.T
        if self._shifts.size:
            steps = np.take_along_axis(tail_sums(values), self._shifts, axis=1)
            products = np.hstack([products, steps])
        return np.linalg.solve(self._gram, (products * self._used)[..., None])[..., 0]

    def values(self, weights: Floats) -> Floats:
        count = len(self._functions)
        values = weights[:, :count] @ self._functions
        for k, place in zip(*np.nonzero(self._shifts), strict=True):
            values[k, self._shifts[k, place] :] += weights[k, count + place]
        return values
