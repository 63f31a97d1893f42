"""Finding trends and level shifts, and telling them from the slow swings of a persistent series.

A model is a polynomial, some steps and autoregressive noise. For each degree, steps are added one
at a time, and the model of best penalised likelihood wins. Since the noise is fitted anew for each
model, a series that merely has a long memory gains little from either.
"""

import math

import numpy as np

from netsim.preparation.fit import Levels, Regression, Terms, polynomials
from netsim.preparation.panel import Mask, Panel, block_means, dot, persistence, tail_sums
from netsim.preparation.pooling import likeness, normal_surprise, pooled, sharing, sure
from netsim.values.arrays import Floats, Indices

# A long series is searched in the means of so many blocks, which makes its length cost nothing.
_MOST_BLOCKS = 256
_FEWEST_BLOCKS = 20
_BRIDGED_BLOCKS = 4  # A longer gap is left out, since a line across it would pass for a trend.
_DEGREES = np.array([0, 1, 2, 3, 5, 8, 12, 16])
_BLOCKS_PER_DEGREE = 8
_MOST_SHIFTS = 8
_SHORTEST_LEVEL = 4  # Rows.
_PROMISING = 11.0  # The squared t of a step that is worth a fit.
_SHARED_TRENDS = 3  # The highest degree that one series takes on the word of others.
_MOST_SHARED = 4


def block_size(rows: int) -> int:
    return math.ceil(rows / _MOST_BLOCKS)


def find_levels(panel: Panel) -> Levels:
    """The trend and the shifts of each series, in a panel that has no cycles."""
    n, rows = panel.values.shape
    size = block_size(rows)
    means = block_means(panel.tamed, size)
    levels = Levels(np.zeros(n, int), np.zeros((n, _MOST_SHIFTS + _MOST_SHARED), int))
    for series, blocks in _by_long_gaps(panel, size):
        if len(blocks) >= _FEWEST_BLOCKS:
            search = _Search(means[np.ix_(series, blocks)], blocks, size, n)
            degrees, shifts = search.with_shared(search.alone(panel.two_valued[series]))
            levels.degrees[series] = degrees
            levels.shifts[series] = np.where(shifts > 0, blocks[shifts] * size, 0)
    if size > 1 or panel.has_gaps:
        for k, place in zip(*np.nonzero(levels.shifts), strict=True):
            levels.shifts[k, place] = _exact_row(panel, k, levels.shifts[k, place], size)
    return levels


def _by_long_gaps(panel: Panel, size: int) -> list[tuple[Indices, Indices]]:
    """Groups of series, each with the blocks that lie in no long gap of theirs."""
    n, rows = panel.values.shape
    if not panel.has_gaps:
        return [(np.arange(n), np.arange(rows // size))]
    groups: dict[bytes, tuple[list[int], Indices]] = {}
    window = np.ones(max(_BRIDGED_BLOCKS // size, 1))
    for k, empty in enumerate(block_means(panel.present, size) < 0.25):
        deep = np.convolve(empty, window, "valid") == len(window)
        blocks = np.flatnonzero(np.convolve(deep, window) == 0)
        groups.setdefault(blocks.tobytes(), ([], blocks))[0].append(k)
    return [(np.array(series), blocks) for series, blocks in groups.values()]


def _exact_row(panel: Panel, k: int, rough: int, size: int) -> int:
    """Where, near the start of a block, two levels or a jump fit best."""
    measured = np.flatnonzero(panel.present[k])
    middle, reach = np.searchsorted(measured, rough), max(3 * size, 8)
    rows = measured[max(middle - reach, 0) : middle + reach]
    near = panel.tamed[k, rows] - panel.tamed[k, rows].mean()
    after = np.arange(len(rows), 0, -1)
    evidence = _step_evidence(near[None], (after * (1 - after / len(rows)))[None])[0]
    return int(rows[evidence.argmax()])


class _Search:
    """Over series of block means. Its shifts count blocks."""

    def __init__(self, means: Floats, times: Indices, size: int, searched: int) -> None:
        self.means, self.size, self.searched = means, size, searched
        self.blocks = len(times)
        self.degrees = _DEGREES[self.blocks // _BLOCKS_PER_DEGREE >= _DEGREES]
        self.trends = np.linalg.qr(polynomials(times, self.degrees[-1]).T)[0].T
        # The squared length of each step, once a trend of each degree is taken out of it.
        self.lengths = np.arange(self.blocks, 0, -1) - np.cumsum(tail_sums(self.trends) ** 2, 0)
        self.margin = math.ceil(_SHORTEST_LEVEL / size)

    def alone(self, two_valued: Mask) -> Levels:
        """The best model of each series, on its own evidence."""
        n, times = len(self.means), np.arange(self.blocks)
        series = np.tile(np.arange(n), len(self.degrees))
        degrees = np.repeat(self.degrees, n)
        within = np.arange(len(self.trends)) <= degrees[:, None]
        left = self.means[series] - ((self.means @ self.trends.T)[series] * within) @ self.trends
        plain, whole = _noise(left[:n])[0], dot(left[:n], left[:n])
        lengths, shifts = self.lengths[degrees], np.zeros((len(left), _MOST_SHIFTS), int)
        steps = np.zeros((len(left), 0, self.blocks))
        best, merits = Levels(np.zeros(n, int), shifts[:n].copy()), np.zeros(n)
        for count in range(_MOST_SHIFTS + 1):
            variance, doubt = _noise(left)
            merit = self.blocks * np.log(plain[series] / variance) / doubt
            merit -= self._penalty(degrees, count)
            # A switch that stays on for long is a state, which its steps would explain entirely.
            merit[two_valued[series] & (dot(left, left) < 0.02 * whole[series])] = 0
            np.maximum.at(merits, series, merit)
            won = (merit == merits[series]) & (merit > 0)
            best.degrees[series[won]], best.shifts[series[won]] = degrees[won], shifts[won]

            evidence = _step_evidence(left, lengths) * self._free(shifts[:, :count])
            going = evidence.max(axis=1) > _PROMISING
            if count == _MOST_SHIFTS or not going.any():
                break
            series, degrees, within, left, lengths, shifts, steps, evidence = (
                x[going] for x in (series, degrees, within, left, lengths, shifts, steps, evidence)
            )
            at = shifts[:, count] = evidence.argmax(axis=1)
            step = (times >= at[:, None]).astype(float)
            step -= ((step @ self.trends.T) * within) @ self.trends
            step -= np.einsum("ks,kst->kt", dot(steps, step[:, None]), steps)
            step /= np.sqrt(dot(step, step))[:, None]
            left -= dot(left, step)[:, None] * step
            lengths -= tail_sums(step) ** 2
            steps = np.concatenate([steps, step[:, None]], axis=1)
            if self.size > 1:  # One of these two blocks holds some of each level.
                each = np.arange(len(left))
                left[each, at - 1] = left[each, np.maximum(at - 2, 0)]
                left[each, at] = left[each, np.minimum(at + 1, self.blocks - 1)]
        return best

    def _penalty(self, degrees: Indices, shifts: int) -> Floats:
        """On twice the log likelihood. A random walk gains about 3 from each degree."""
        first = 2 * sure(self.searched)
        return (first + 4.5 * degrees) * ((degrees > 0) | (shifts > 0)) + shifts * (
            2 * math.log(self.blocks) + 2 + 4 * (shifts > 1)
        )

    def _free(self, shifts: Indices) -> Mask:
        """Where each series can shift: not close to an end, or to a shift that it has."""
        times = np.arange(self.blocks)
        near = np.abs(times - shifts[..., None]) < max(self.margin, 2)
        inner = (times >= self.margin) & (times <= self.blocks - self.margin)
        return inner & ~(near & (shifts > 0)[..., None]).any(axis=1)

    def with_shared(self, own: Levels) -> Levels:
        """Add the trends and shifts that series show weakly but together, or as others do."""
        degrees, shifts = own.degrees, np.pad(own.shifts, [(0, 0), (0, _MOST_SHARED)])
        orders = np.arange(1, min(_SHARED_TRENDS, self.degrees[-1]) + 1)
        everywhere = np.ones(self.means.shape, bool)
        for place in range(_MOST_SHIFTS, shifts.shape[1]):
            trends = Terms(self.trends, np.arange(len(self.trends)) <= degrees[:, None])
            regression = Regression(trends, shifts, everywhere)
            left = self.means - regression.values(regression.weights(self.means))
            memory = persistence(left).clip(0, 0.99)
            alike = likeness(left[:, 1:] - memory[:, None] * left[:, :-1])
            memory = np.minimum(memory + (1 + 3 * memory) / self.blocks, 0.99)
            long_run = dot(left, left) / self.blocks * (1 + memory) / (1 - memory) + 1e-300
            squared = np.hstack(
                [
                    (left @ self.trends[orders].T) ** 2,
                    tail_sums(left) ** 2 / np.maximum(self.lengths[degrees], 1e-9),
                ]
            )
            open_to = np.hstack([orders > degrees[:, None], self._free(shifts)])
            # These tests are too hopeful for a series that swings only a few times.
            open_to &= (self.blocks * (1 - memory) > 15)[:, None]
            surprise = normal_surprise(squared / long_run[:, None]) * open_to

            # What one series has is sought in a few places, and the rest in many.
            known = np.r_[orders <= degrees.max(), np.isin(np.arange(self.blocks), shifts)]
            joint = pooled(surprise, alike) - sure(np.log(self.blocks))
            single = surprise.max(axis=0) - sure(self.searched * known.sum() / 5)
            merit = np.where(known, np.maximum(joint + 2, single), joint)
            if merit[pick := int(merit.argmax())] <= 0:
                break
            chosen = sharing(surprise[:, pick], alike) & open_to[:, pick]
            if pick < len(orders):
                degrees[chosen] = orders[pick]
            else:
                shifts[chosen, place] = pick - len(orders)
        return Levels(degrees, shifts)


def _step_evidence(left: Floats, lengths: Floats) -> Floats:
    """The squared t of a step at each time, in AR(1) noise: from its jump, and from its lasting."""
    memory = persistence(left).clip(0, 0.98)[:, None]
    shocks = np.zeros_like(left)
    shocks[:, 1:] = left[:, 1:] - memory * left[:, :-1]
    shocks[:, 1:] -= shocks[:, 1:].mean(axis=1, keepdims=True)
    products = memory * shocks + (1 - memory) * tail_sums(shocks)
    variance = dot(shocks, shocks)[:, None] / left.shape[1]
    return products**2 / (variance * (memory + (1 - memory) ** 2 * lengths.clip(0.5)) + 1e-300)


def two_lag_fit(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Regress each series' change on its last value and its last change.

    This gives the two slopes and the residuals. It is an AR(2) fit, as Dickey and Fuller write it.
    """
    changes = np.diff(values)
    change, level, last = changes[:, 1:], values[:, 1:-1], changes[:, :-1]
    levels, lasts, both = dot(level, level), dot(last, last), dot(level, last)
    on_level, on_last = dot(change, level), dot(change, last)
    determinant = levels * lasts * (1 + 1e-9) - both**2 + 1e-300
    pull = (on_level * lasts - on_last * both) / determinant
    momentum = (on_last * levels - on_level * both) / determinant
    return pull, momentum, change - pull[:, None] * level - momentum[:, None] * last


def _noise(left: Floats) -> tuple[Floats, Floats]:
    """The variance of the shocks, and how far a gain in their likelihood is to be discounted.

    It overstates the evidence if the shocks are still smooth, or if jumps are usual among them.
    """
    shocks = two_lag_fit(left)[2]
    squares = shocks**2
    variance = squares.mean(axis=1) + 1e-24
    smooth = persistence(shocks).clip(0, 0.95)
    kurtosis = dot(squares, squares) / squares.shape[1] / variance**2
    return variance, (1 + smooth) / (1 - smooth) * np.maximum(kurtosis / 6, 1)
