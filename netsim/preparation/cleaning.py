"""Taking trends, shifts and cycles out of recordings, by putting the searches for each together."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from netsim.preparation.course import common_course, remove_own_slopes
from netsim.preparation.cycles import cycle_terms, find_cycles
from netsim.preparation.findings import Findings
from netsim.preparation.fit import Levels, fitted
from netsim.preparation.folding import folded_cycles, repeat_exactly, sharp_features
from netsim.preparation.levels import block_size, find_levels
from netsim.preparation.panel import Mask, Panel, dot, persistence
from netsim.preparation.periods import Cycle, Cycles, Dates, calendar_cycles
from netsim.preparation.pooling import sure
from netsim.preparation.wandering import Signs, wandering
from netsim.values.arrays import Floats, Indices

_FEWEST_VALUES = 20
# In one of several recordings that is shorter, a response to a disturbance looks like a shift.
_BRIEF = 60
_FEWEST_MOVES = 12  # A series that changes less often is its few steps or events, and nothing else.
_NOTHING_LEFT = 1e-9  # Of a series' variance.
_ROWS_SORTED_BY = 5000
_MOST_CELLS, _MOST_SERIES = 4_000_000, 2000  # In one portion.
_SECOND_LOOK = 5000  # Rows. In more, a shift is too small a part of the spectrum to hide a cycle.


def cleaned(
    recordings: list[Floats], dates: Sequence[Dates] | None, series: Indices, findings: Findings
) -> tuple[list[Floats], Mask]:
    """Copies of the recordings without trends, shifts and cycles; and which series wander."""
    recordings, n = [_copy(each) for each in recordings], len(series)
    if several := len(recordings) > 1:
        for each in recordings:
            each -= own_means(each)[:, None]
        course, found = common_course(recordings)
        findings.add("the course that all recordings follow", series[found])
        for each in recordings if found.any() else []:
            each[:, : course.shape[1]] -= course[:, : each.shape[1]]
        brief = [each for each in recordings if each.shape[1] < _BRIEF]
        findings.add("a straight trend", series[remove_own_slopes(brief, n)])

    # Recordings on the same clock are searched as one panel, so that they back each other up.
    groups = defaultdict(list)
    for number, each in enumerate(recordings):
        if each.shape[1] >= _FEWEST_VALUES:
            groups[each.shape[1] if dates is None else dates[number].tobytes()].append(number)
    wandering_rows = np.zeros(n)
    for group in groups.values():
        stack = np.vstack([recordings[k] for k in group]) if group[1:] else recordings[group[0]]
        times = None if dates is None else dates[group[0]]
        is_brief = several and len(stack.T) < _BRIEF
        wanders = _clean(stack, times, np.tile(series, len(group)), len(group), is_brief, findings)
        wandering_rows += wanders.reshape(-1, n).sum(axis=0) * len(stack.T)
        for k, each in zip(group, np.split(stack, len(group)), strict=True):
            recordings[k] = each
    return recordings, wandering_rows > sum(each.shape[1] for each in recordings) / 2


def own_means(recording: Floats) -> Floats:
    """Each series' mean, or 0 if it has no value."""
    return np.nansum(recording, axis=1) / np.maximum((~np.isnan(recording)).sum(axis=1), 1)


def _copy(recording: Floats) -> Floats:
    """Contiguous in time. Turning a large array in one go would miss the cache at every cell."""
    copy: Floats = np.empty_like(recording, order="C")
    for start in range(0, recording.shape[1], 256):
        copy[:, start : start + 256] = recording[:, start : start + 256]
    return copy


def _clean(
    stack: Floats, dates: Dates | None, series: Indices, count: int, brief: bool, findings: Findings
) -> Mask:
    """Clean a stack of ``count`` recordings in place. Gives the rows of it that wander."""
    rows = len(stack.T)
    moves = (stack[:, 1:] != stack[:, :-1]) & ~np.isnan(stack[:, 1:])
    varies = np.fmax.reduce(stack, axis=1) > np.fmin.reduce(stack, axis=1)
    searched = varies & (np.isfinite(stack).sum(axis=1) >= _FEWEST_VALUES)
    searched &= (changes := moves.sum(axis=1)) >= _FEWEST_MOVES
    findings.exact.update(series[clocks := searched & repeat_exactly(stack)].tolist())
    searched &= ~clocks
    for k in np.flatnonzero(searched & (changes < rows / 3)):
        if _is_coarser(stack[k], starts := _starts(stack[k], moves[k])):
            searched[k], values = False, stack[k, starts][None]
            times = None if dates is None else dates[starts]
            _clean(values, times, series[[k]], 1, False, findings)
            part = stack[k, starts] - values[0]
            stack[k, starts[0] :] -= part.repeat(np.diff(starts, append=rows))
    usable = np.flatnonzero(searched)
    calendar = [] if dates is None else calendar_cycles(dates)
    plain, likely = np.zeros((2, len(stack)), bool)
    means = np.zeros((len(stack), rows // block_size(rows)))
    portions = _portions(stack, usable)
    for some in portions:
        panel = Panel.of(stack[some])
        levels, cycles, left = _explained(panel, calendar, brief)
        _describe(levels, cycles, series[some], rows, findings)
        exact = dot(left.values, left.values) < _NOTHING_LEFT * rows
        findings.exact.update(series[some[exact]].tolist())
        has_cycle = np.any([has for _, has in cycles], axis=0)
        for k in np.flatnonzero((levels.found | has_cycle) & ~exact):
            stack[some[k]] -= (panel.values[k] - left.values[k]) * panel.spread[k]
        if not brief:
            plain[some], likely[some], means[some] = Signs.of(panel, left)
            plain[some[exact]] = likely[some[exact]] = False
        nothing = not (cycles or levels.found.any() or plain.any())
        if nothing and some is portions[0] and len(usable) > 2 * _MOST_SERIES:
            # Nothing is shared, so only the series that stand out by themselves are worth a search.
            portions[1:] = _portions(stack, _outstanding(stack, np.concatenate(portions[1:])))
    by_recording = (np.split(each, count) for each in (plain, likely, means))
    return np.concatenate([*map(wandering, *by_recording)])


def _starts(values: Floats, moves: Mask) -> Indices:
    return np.flatnonzero(np.r_[~np.isnan(values[0]), moves])


def _is_coarser(values: Floats, starts: Indices) -> bool:
    """Whether new values come at even intervals and are held, as weekly ones among daily rows."""
    runs = np.diff(starts)
    even = np.abs(runs / np.median(runs) - 1) < 0.3
    is_switch = len(np.unique(values[starts])) < 4
    return np.median(runs) >= 3 and even.mean() > 0.7 and not is_switch


def _portions(stack: Floats, usable: Indices) -> list[Indices]:
    """A large panel as fair samples of its series. Their order doesn't decide them."""
    share = max(stack.shape[1] / _MOST_CELLS, 1 / _MOST_SERIES)
    parts = min(math.ceil(len(usable) * share), len(usable))
    if parts > 1:
        start = np.nan_to_num(np.diff(stack[usable, :_ROWS_SORTED_BY]))
        usable = usable[np.argsort(persistence(start))]
    return [usable[first::parts] for first in range(parts)]


def _outstanding(stack: Floats, among: Indices) -> Indices:
    """The series that are plainly not white noise, by Box and Pierce's test at two lags."""
    values = stack[among]
    values = np.nan_to_num(values - own_means(values)[:, None], copy=False)
    squares = sum(dot(values[:, lag:], values[:, :-lag]) ** 2 for lag in (1, 2))
    return among[values.shape[1] * squares > 2 * sure(len(among)) * dot(values, values) ** 2]


def _explained(panel: Panel, calendar: list[Cycle], brief: bool) -> tuple[Levels, Cycles, Panel]:
    """Levels and cycles hide each other, so each is sought where the other has been taken out."""
    n, rows = panel.values.shape
    levels = Levels(np.full(n, 2), np.zeros((n, 0), int))  # A stand-in, until they are known.
    if (folded := folded_cycles(panel)) and (rough := sharp_features(panel, folded)) is not None:
        panel = panel.less(rough)  # Large spikes would mislead the other searches.
    cycles = find_cycles(panel, calendar, folded)
    terms = cycle_terms(cycles, panel)
    if brief:
        levels = levels._replace(degrees=np.zeros(n, int))
    else:
        levels = find_levels(panel.less(fitted(panel, levels, terms)[1]) if cycles else panel)
    if not (cycles or levels.found.any()):
        return levels, cycles, panel
    slow, cyclic = fitted(panel, levels, terms)
    if rows <= _SECOND_LOOK and (levels.degrees.max() > 1 or levels.shifts.any()):
        before, cycles = cycles, find_cycles(panel.less(slow), calendar, folded)
        if before or cycles:
            terms = cycle_terms(cycles, panel)
            levels = find_levels(panel.less(fitted(panel, levels, terms)[1]))
            slow, cyclic = fitted(panel, levels, terms)
    slow += cyclic
    left = panel.less(slow)
    if cycles and (features := sharp_features(left, cycles)) is not None:
        left = left.less(features)
    return levels, cycles, left


def _describe(
    levels: Levels, cycles: Cycles, series: Indices, rows: int, findings: Findings
) -> None:
    findings.add("a straight trend", series[levels.degrees == 1])
    findings.add("a curved trend", series[levels.degrees > 1])
    longest_first = sorted((wave.cycle for wave, _ in cycles), key=lambda cycle: -cycle.period)
    for wave, has in cycles:
        whole = next(each for each in longest_first if each.includes(wave.cycle, rows))
        findings.add(whole.name, series[has])
    findings.add("level shifts", series[levels.shifts.any(axis=1)])
