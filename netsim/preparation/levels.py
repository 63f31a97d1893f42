"""Finding trends and level shifts: roughly in the means of blocks, and then to the row."""

import math

import numpy as np

from netsim.preparation.fit import Levels, Terms, fitted
from netsim.preparation.level_search import (
    MOST_SHARED,
    MOST_SHIFTS,
    LevelSearch,
    noise,
    step_evidence,
)
from netsim.preparation.panel import Panel, block_means
from netsim.values.arrays import Indices

# A long series is searched in the means of so many blocks, which makes its length cost nothing.
_MOST_BLOCKS = 256
_FEWEST_BLOCKS = 20
_BRIDGED_BLOCKS = 4  # A longer gap is left out, since a line across it would pass for a trend.
_SETTLING = 0.02  # Of the record. A system that starts far from rest falls toward it: no trend.
_JUMP = 16.0  # In squared shocks.


def block_size(rows: int) -> int:
    return math.ceil(rows / _MOST_BLOCKS)


def find_levels(panel: Panel) -> Levels:
    """The trend and the shifts of each series, in a panel that has no cycles."""
    n, rows = panel.values.shape
    levels = _searched(panel, n, MOST_SHIFTS)
    if block_size(rows) > 1 and (shifted := np.flatnonzero(levels.shifts.any(axis=1))).size:
        # In blocks, a steep slope looks like a step. Taking a step out of it would put in a jump.
        some = panel.only(shifted)
        slow, _ = fitted(some, Levels(*(x[shifted] for x in levels)), Terms.none(some))
        before, after = (x.tamed[:, int(_SETTLING * rows) :] for x in (some, some.less(slow)))
        worse = noise(after)[0] > noise(before)[0] * (1 + _JUMP / rows)
        if worse.any():
            levels.degrees[shifted[worse]] = _searched(some.only(worse), n, 0).degrees
            levels.shifts[shifted[worse]] = 0
    return levels


def _searched(panel: Panel, searched: int, most_shifts: int) -> Levels:
    n, rows = panel.values.shape
    size = block_size(rows)
    means = block_means(panel.tamed, size)
    levels = Levels(np.zeros(n, int), np.zeros((n, MOST_SHIFTS + MOST_SHARED), int))
    for series, blocks in _by_long_gaps(panel, size):
        if len(blocks) >= _FEWEST_BLOCKS:
            blocks = blocks[int(_SETTLING * len(blocks)) :]
            search = LevelSearch(means[np.ix_(series, blocks)], blocks, size, searched)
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
    evidence = step_evidence(near[None], (after * (1 - after / len(rows)))[None])[0]
    return int(rows[evidence.argmax()])
