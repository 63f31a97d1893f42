"""Choosing a trend and steps for each series, and telling them from its slow swings.

A model is a polynomial, some steps and autoregressive noise. For each degree, steps are added one
at a time, and the model of best penalised likelihood wins. Since the noise is fitted anew for each
model, a series that merely has a long memory gains little from either.
"""

import math

import numpy as np

from netsim.preparation.fit import Levels, Regression, Terms, polynomials
from netsim.preparation.panel import Mask, dot, persistence, tail_sums
from netsim.preparation.pooling import chi_square_surprise, likeness, pooled, sharing, sure
from netsim.values.arrays import Floats, Indices

_DEGREES = np.array([0, 1, 2, 3, 5, 8, 12, 16])
_BLOCKS_PER_DEGREE = 8
MOST_SHIFTS = 8
_SHORTEST_LEVEL = 4  # Rows.
_PROMISING = 11.0  # The squared t of a step that is worth a fit.
_LASTING = 10.0  # The least squared t of a step, against the slow swings alone.
_SHARED_DEGREES = 4  # How many more a series may take on the word of others.
MOST_SHARED = 6
_FEWEST_SWINGS = 6
_ALLOWANCE = 1.3  # A long-run variance is only known so well, and a large pool would notice.
_RECENT_BLOCKS = 8


class LevelSearch:
    """Over series of block means. Its shifts count blocks."""

    def __init__(self, means: Floats, times: Indices, size: int, searched: int) -> None:
        self.means, self.size, self.searched = means, size, searched
        self.blocks = len(times)
        self.degrees = _DEGREES[self.blocks // _BLOCKS_PER_DEGREE >= _DEGREES]
        self.trends = np.linalg.qr(polynomials(times, self.degrees[-1]).T)[0].T
        # The squared length of each step, once a trend of each degree is taken out of it.
        self.lengths = np.arange(self.blocks, 0, -1) - np.cumsum(tail_sums(self.trends) ** 2, 0)
        self.margin = math.ceil(_SHORTEST_LEVEL / size)

    def alone(self, held: Mask, most_shifts: int) -> Levels:
        """The best model of each series, on its own evidence."""
        n, times = len(self.means), np.arange(self.blocks)
        series = np.tile(np.arange(n), len(self.degrees))
        degrees = np.repeat(self.degrees, n)
        within = np.arange(len(self.trends)) <= degrees[:, None]
        left = self.means[series] - ((self.means @ self.trends.T)[series] * within) @ self.trends
        centred = left[:n].copy()
        plain, whole, remains = noise(centred)[0], dot(centred, centred), centred.copy()
        lengths, shifts = self.lengths[degrees], np.zeros((len(left), MOST_SHIFTS), int)
        steps, explained = np.zeros((len(left), 0, self.blocks)), np.full(len(left), np.inf)
        best, merits = Levels(np.zeros(n, int), shifts[:n].copy()), np.zeros(n)
        for count in range(most_shifts + 1):
            variance, long_run, doubt = noise(left)
            merit = self.blocks * np.log(plain[series] / variance) / doubt
            merit -= self._penalty(degrees, count)
            # A switch that stays on for long is a state, which its steps would explain entirely.
            merit[held[series] & (dot(left, left) < 0.02 * whole[series])] = 0
            merit[explained < _LASTING * long_run] = 0  # One large shock, which faded.
            np.maximum.at(merits, series, merit)
            won = (merit == merits[series]) & (merit > 0)
            best.degrees[series[won]], best.shifts[series[won]] = degrees[won], shifts[won]
            remains[series[won]] = left[won]

            evidence = step_evidence(left, lengths) * self._free(shifts[:, :count])
            going = evidence.max(axis=1) > _PROMISING
            if count == most_shifts or not going.any():
                break
            series, degrees, within, left, lengths, shifts, steps, evidence = (
                x[going] for x in (series, degrees, within, left, lengths, shifts, steps, evidence)
            )
            at = shifts[:, count] = evidence.argmax(axis=1)
            step = (times >= at[:, None]).astype(float)
            step -= ((step @ self.trends.T) * within) @ self.trends
            step -= np.einsum("ks,kst->kt", dot(steps, step[:, None]), steps)
            step /= (length := np.linalg.norm(step, axis=1, keepdims=True))
            weights = dot(left, step)
            left -= weights[:, None] * step
            explained = weights**2
            lengths -= tail_sums(step) ** 2
            steps = np.concatenate([steps, step[:, None]], axis=1)
            if self.size > 1:  # One of these two blocks holds some of each level.
                each, height = np.arange(len(left)), weights / length[:, 0]
                for block, beside, sign in (at - 1, at - 2, -1), (at, at + 1, 1):
                    apart = left[each, beside.clip(0, self.blocks - 1)] - left[each, block]
                    left[each, block] += sign * height * (sign * apart / height).clip(0, 1)
        return best if self._is_convincing(best, centred, remains) else _none_like(best)

    def _is_convincing(self, levels: Levels, before: Floats, after: Floats) -> bool:
        """Whether any series' model also beats a slow swing under quick noise.

        Networks with a slow mode make those. The test is too blunt to put to every series.
        """
        if not (found := levels.found).any():
            return False
        plain, modelled = (noise(x[found], slow_swings=True) for x in (before, after))
        gain = self.blocks * np.log(plain[0] / modelled[0]) / modelled[2]
        penalty = self._penalty(levels.degrees[found], (levels.shifts[found] > 0).sum(axis=1))
        return bool((gain > 0.8 * penalty).any())

    def _penalty(self, degrees: Indices, shifts: Indices | int) -> Floats:
        """On twice the log likelihood. A random walk gains about 3 from each degree."""
        for_shifts = shifts * (2 * math.log(self.blocks) + 2 + 4 * (shifts > 1))
        for_any = 2 * sure(self.searched) * ((degrees > 0) | (shifts > 0))
        return (for_any + 4.5 * degrees + for_shifts) / (
            1 - 2 * (degrees + shifts) / self.blocks
        ).clip(0.1)

    def _free(self, shifts: Indices) -> Mask:
        """Where each series can shift: not close to an end, or to a shift that it has."""
        times = np.arange(self.blocks)
        near = np.abs(times - shifts[..., None]) < max(self.margin, 2)
        inner = (times >= self.margin) & (times <= self.blocks - self.margin)
        return inner & ~(near & (shifts > 0)[..., None]).any(axis=1)

    def with_shared(self, own: Levels) -> Levels:
        """Add the trends and shifts that series show weakly but together, or as others do."""
        levels = Levels(own.degrees, np.pad(own.shifts, [(0, 0), (0, MOST_SHARED)]))
        for place in range(MOST_SHIFTS, MOST_SHIFTS + MOST_SHARED):
            left = self._without(levels)
            offers = [self._judged(left, *each) for each in self._offers(left, levels, place)]
            merit, takers, offer = max(offers, key=lambda each: each[0])
            if merit <= 0 or not takers.any():
                break
            for held, offered in zip(levels, offer, strict=True):
                held[takers] = offered[takers]
        return levels

    def _without(self, levels: Levels) -> Floats:
        if not levels.shifts.any():
            within = np.arange(len(self.trends)) <= levels.degrees[:, None]
            return self.means - (self.means @ self.trends.T * within) @ self.trends
        trends = Terms(self.trends, np.arange(len(self.trends)) <= levels.degrees[:, None])
        regression = Regression(trends, levels.shifts, np.ones(self.means.shape, bool))
        return self.means - regression.values(regression.weights(self.means))

    def _offers(
        self, left: Floats, levels: Levels, place: int
    ) -> list[tuple[Levels, Indices, float]]:
        """The likeliest trend and shift for all series to take, by a rough measure.

        Each comes with the terms that it adds to each series, and the number that it was one among.
        """
        memory = persistence(left).clip(0, 0.7)[:, None]
        rough = dot(left, left)[:, None] / self.blocks * (1 + memory) / (1 - memory) + 1e-300
        by_degree = (left @ self.trends.T) ** 2 / rough
        lacking = np.arange(len(self.trends)) > levels.degrees[:, None]
        highest = levels.degrees.max() + _SHARED_DEGREES
        degree = 1 + ((by_degree - 2) * lacking).sum(axis=0)[1 : highest + 1].cumsum().argmax()
        trend = Levels(np.maximum(levels.degrees, degree), levels.shifts)

        free = self._free(levels.shifts)
        by_time = tail_sums(left) ** 2 / np.maximum(self.lengths[levels.degrees], 0.1) / rough
        totals, known = (by_time * free).sum(axis=0), np.unique(levels.shifts[levels.shifts > 0])
        time, among = totals.argmax(), self.blocks / 8
        if known.size and totals[best := known[totals[known].argmax()]] > 0.7 * totals[time]:
            time, among = best, known.size / 5
        shift = Levels(levels.degrees, levels.shifts.copy())
        shift.shifts[free[:, time], place] = time
        return [
            (trend, trend.degrees - levels.degrees, 0.2 if degree <= levels.degrees.max() else 3),
            (shift, free[:, time].astype(int), among),
        ]

    def _judged(
        self, left: Floats, offer: Levels, added: Indices, among: float
    ) -> tuple[float, Mask, Levels]:
        """By how much an offer passes, judged by the noise that it leaves; and who takes it."""
        after = self._without(offer)
        terms = offer.degrees + (offer.shifts > 0).sum(axis=1)
        long_run = np.maximum(*(noise(after, slow, terms)[1] for slow in (False, True)))
        # These tests are too hopeful for a series that swings only a few times.
        is_open = (added > 0) & (
            dot(after, after) > (_FEWEST_SWINGS + 3 * offer.degrees) * long_run
        )
        # Among many such series, a few seem to swing more often by luck.
        if is_open.sum() <= (0.7 if among >= 1 else 0.3) * np.count_nonzero(added):
            return 0, is_open, offer
        gain = np.maximum(dot(left, left) - dot(after, after), 0) / long_run
        surprise = chi_square_surprise(gain[is_open], added[is_open])
        # Series that are coupled swing together. That shows in the blend that the offer favours.
        scale = np.sqrt(long_run[is_open, None])
        taken = (left - after)[is_open] / scale
        blend = taken @ taken[dot(taken, taken).argmax()]
        blend = taken @ (blend @ taken)
        swings = (blend / (np.linalg.norm(blend) + 1e-300)) @ (after[is_open] / scale)
        alike = noise(swings[None], slow_swings=True, terms=int(terms[is_open].mean()))[1][0]
        alike = max(alike, likeness(np.diff(after[is_open])))
        merit = pooled(surprise / _ALLOWANCE, alike) - sure(among)
        if among < 1:  # Another series has it for sure, so one more may take it alone.
            merit = max(merit, surprise.max() - sure(among * self.searched))
        is_open[is_open] = sharing(surprise, alike)
        return float(merit), is_open, offer


def _none_like(levels: Levels) -> Levels:
    return Levels(np.zeros_like(levels.degrees), np.zeros_like(levels.shifts))


def step_evidence(left: Floats, lengths: Floats) -> Floats:
    """The squared t of a step at each time, in AR(1) noise: from its jump, and from its lasting."""
    memory = persistence(left).clip(0, 0.98)[:, None]
    shocks = np.zeros_like(left)
    shocks[:, 1:] = left[:, 1:] - memory * left[:, :-1]
    shocks[:, 1:] -= shocks[:, 1:].mean(axis=1, keepdims=True)
    products = memory * shocks + (1 - memory) * tail_sums(shocks)
    variance = dot(shocks, shocks)[:, None] / left.shape[1]
    return products**2 / (variance * (memory + (1 - memory) ** 2 * lengths.clip(0.5)) + 1e-300)


def noise(
    left: Floats, slow_swings: bool = False, terms: Indices | int = 0
) -> tuple[Floats, Floats, Floats]:
    """The variance of the shocks; the long-run variance; and the doubt due to a gain in likelihood.

    A value is predicted from the last two, and with ``slow_swings`` from the mean of several too.
    A gain overstates the evidence if the shocks are still smooth, or if jumps are usual among them.
    """
    blocks, lags = left.shape[1], [left[:, 1:-1], left[:, :-2]]
    if slow_swings:
        sums = np.cumsum(left, axis=1)
        sums[:, _RECENT_BLOCKS:] = sums[:, _RECENT_BLOCKS:] - sums[:, :-_RECENT_BLOCKS]
        lags.append(sums[:, 1:-1] / np.arange(2, blocks).clip(max=_RECENT_BLOCKS))
    past, diagonal = np.stack(lags, axis=1), np.eye(len(lags))
    gram = dot(past[:, None], past[:, :, None]) * (1 + 1e-10 * diagonal) + 1e-20 * diagonal
    weights = np.linalg.solve(gram, past @ left[:, 2:, None])
    shocks = left[:, 2:] - (weights.swapaxes(1, 2) @ past)[:, 0]
    squares = shocks**2
    variance = squares.mean(axis=1) + 1e-24
    pull = 1 - weights.sum(axis=(1, 2))
    # Each term that was fitted took a slow swing with it, and makes the memory look shorter.
    pull = np.maximum(pull - (1 + terms) * (2 - pull).clip(1) / blocks, 1 / blocks)
    smooth = persistence(shocks).clip(0, 0.95)
    kurtosis = dot(squares, squares) / squares.shape[1] / variance**2
    doubt = (1 + smooth) / (1 - smooth) * np.maximum(kurtosis / 5, 1)
    # A filter may have emptied the lowest frequencies, but a step has others too.
    return variance, np.maximum(variance / pull**2, dot(left, left) / blocks), doubt
