"""Finding trends and level shifts, and telling them from the slow swings of a persistent series.

A model is a polynomial, some steps and autoregressive noise. For each degree, steps are added one
at a time, and the model of best penalised likelihood wins. Since the noise is fitted anew for each
model, a series that merely has a long memory gains little from either.
"""

import math

import numpy as np

from netsim.preparation.fit import Levels, Regression, Terms, fitted, polynomials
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
_SETTLING = 0.02  # Of the record. A system that starts far from rest falls toward it: no trend.
_PROMISING = 11.0  # The squared t of a step that is worth a fit.
_LASTING = 10.0  # The least squared t of a step, against the slow swings alone.
_JUMP = 16.0  # In squared shocks.
_SHARED_DEGREES = 3  # How many more a series may take on the word of others.
_MOST_SHARED = 6
_FEWEST_SWINGS = 12
_RECENT_BLOCKS = 8


def block_size(rows: int) -> int:
    return math.ceil(rows / _MOST_BLOCKS)


def find_levels(panel: Panel) -> Levels:
    """The trend and the shifts of each series, in a panel that has no cycles."""
    n, rows = panel.values.shape
    levels = _searched(panel, n, _MOST_SHIFTS)
    if block_size(rows) > 1 and (shifted := np.flatnonzero(levels.shifts.any(axis=1))).size:
        # In blocks, a steep slope looks like a step. Taking a step out of it would put in a jump.
        some = panel.only(shifted)
        slow, _ = fitted(some, Levels(*(x[shifted] for x in levels)), Terms.none(some))
        before, after = (x.tamed[:, int(_SETTLING * rows) :] for x in (some, some.less(slow)))
        worse = _noise(after)[0] > _noise(before)[0] * (1 + _JUMP / rows)
        if worse.any():
            levels.degrees[shifted[worse]] = _searched(some.only(worse), n, 0).degrees
            levels.shifts[shifted[worse]] = 0
    return levels


def _searched(panel: Panel, searched: int, most_shifts: int) -> Levels:
    n, rows = panel.values.shape
    size = block_size(rows)
    means = block_means(panel.tamed, size)
    levels = Levels(np.zeros(n, int), np.zeros((n, _MOST_SHIFTS + _MOST_SHARED), int))
    for series, blocks in _by_long_gaps(panel, size):
        if len(blocks) >= _FEWEST_BLOCKS:
            blocks = blocks[int(_SETTLING * len(blocks)) :]
            search = _Search(means[np.ix_(series, blocks)], blocks, size, searched)
            own = search.alone(panel.held[series], most_shifts)
            degrees, shifts = search.with_shared(own)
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

    def alone(self, held: Mask, most_shifts: int) -> Levels:
        """The best model of each series, on its own evidence."""
        n, times = len(self.means), np.arange(self.blocks)
        series = np.tile(np.arange(n), len(self.degrees))
        degrees = np.repeat(self.degrees, n)
        within = np.arange(len(self.trends)) <= degrees[:, None]
        left = self.means[series] - ((self.means @ self.trends.T)[series] * within) @ self.trends
        centred = left[:n].copy()
        plain, whole, remains = _noise(centred)[0], dot(centred, centred), centred.copy()
        lengths, shifts = self.lengths[degrees], np.zeros((len(left), _MOST_SHIFTS), int)
        steps, explained = np.zeros((len(left), 0, self.blocks)), np.full(len(left), np.inf)
        best, merits = Levels(np.zeros(n, int), shifts[:n].copy()), np.zeros(n)
        for count in range(most_shifts + 1):
            variance, long_run, doubt = _noise(left)
            merit = self.blocks * np.log(plain[series] / variance) / doubt
            merit -= self._penalty(degrees, count)
            # A switch that stays on for long is a state, which its steps would explain entirely.
            merit[held[series] & (dot(left, left) < 0.02 * whole[series])] = 0
            merit[explained < _LASTING * long_run] = 0  # One large shock, which faded.
            np.maximum.at(merits, series, merit)
            won = (merit == merits[series]) & (merit > 0)
            best.degrees[series[won]], best.shifts[series[won]] = degrees[won], shifts[won]
            remains[series[won]] = left[won]

            evidence = _step_evidence(left, lengths) * self._free(shifts[:, :count])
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
        plain, modelled = (_noise(x[found], slow_swings=True) for x in (before, after))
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
        degrees, shifts = own.degrees, np.pad(own.shifts, [(0, 0), (0, _MOST_SHARED)])
        orders = np.arange(1, min(degrees.max() + _SHARED_DEGREES, self.degrees[-1]) + 1)
        everywhere = np.ones(self.means.shape, bool)
        for place in range(_MOST_SHIFTS, shifts.shape[1]):
            trends = Terms(self.trends, np.arange(len(self.trends)) <= degrees[:, None])
            regression = Regression(trends, shifts, everywhere)
            left = self.means - regression.values(regression.weights(self.means))
            coarse = block_means(left, max(self.blocks // 24, 1))
            alike = max(likeness(np.diff(left)), likeness(np.diff(coarse)))
            long_run = np.maximum(
                _noise(left, slow_swings=True)[1],
                dot(coarse, coarse) * self.blocks / coarse.shape[1] ** 2,
            )
            squared = np.hstack(
                [
                    (left @ self.trends[orders].T) ** 2,
                    tail_sums(left) ** 2 / np.maximum(self.lengths[degrees], 1e-9),
                ]
            )
            open_to = np.hstack([orders > degrees[:, None], self._free(shifts)])
            # These tests are too hopeful for a series that swings only a few times.
            open_to &= (dot(left, left) > _FEWEST_SWINGS * long_run)[:, None]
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


def _none_like(levels: Levels) -> Levels:
    return Levels(np.zeros_like(levels.degrees), np.zeros_like(levels.shifts))


def _step_evidence(left: Floats, lengths: Floats) -> Floats:
    """The squared t of a step at each time, in AR(1) noise: from its jump, and from its lasting."""
    memory = persistence(left).clip(0, 0.98)[:, None]
    shocks = np.zeros_like(left)
    shocks[:, 1:] = left[:, 1:] - memory * left[:, :-1]
    shocks[:, 1:] -= shocks[:, 1:].mean(axis=1, keepdims=True)
    products = memory * shocks + (1 - memory) * tail_sums(shocks)
    variance = dot(shocks, shocks)[:, None] / left.shape[1]
    return products**2 / (variance * (memory + (1 - memory) ** 2 * lengths.clip(0.5)) + 1e-300)


def _noise(left: Floats, slow_swings: bool = False) -> tuple[Floats, Floats, Floats]:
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
    pull = np.maximum(1 - weights.sum(axis=(1, 2)), 1 / blocks)
    smooth = persistence(shocks).clip(0, 0.95)
    kurtosis = dot(squares, squares) / squares.shape[1] / variance**2
    doubt = (1 + smooth) / (1 - smooth) * np.maximum(kurtosis / 5, 1)
    # A filter may have emptied the lowest frequencies, but a step has others too.
    return variance, np.maximum(variance / pull**2, dot(left, left) / blocks), doubt
