"""Finding the rows that a series skips, so that no lag is taken across them."""

import numpy as np
import pandas as pd

from netsim.readers.notes import counted, note, when
from netsim.values.arrays import Indices

# A long gap becomes this many empty rows: more than any lag.
WIDEST_GAP = 30
# Markets close for a week or so at most, and on under a tenth of their weekdays.
_LONGEST_HOLIDAY = 6
_HOLIDAY_SHARE = 0.1


def grid_rows(index: pd.Index, name: str) -> tuple[Indices, Indices]:
    """The place of each row on a grid with a row for each skipped time; and of each first row."""
    times = index.get_level_values(-1)
    steps = np.ones(len(index) - 1, int)
    within = np.ones(len(steps), bool)
    if index.nlevels > 1:
        within = np.diff(pd.factorize(index.get_level_values(0))[0]) == 0
    if within.any():
        steps[within] = _steps(times, within, name)
    if (gaps := within & (steps > 1)).any():
        note(
            f"{name} skips {counted(int((steps[gaps] - 1).sum()), 'row')}, the first after "
            f"{when(times[gaps.argmax()])}; no lag is taken across a skipped row"
        )
    grid = np.concatenate([[0], np.minimum(steps, WIDEST_GAP + 1).cumsum()])
    return grid, grid[np.r_[True, ~within]]


def in_months(times: pd.DatetimeIndex) -> bool:
    """Whether the dates are months, quarters or years apart, whose lengths in days vary."""
    months = np.abs(np.diff(times.year * 12 + times.month))
    days = np.abs(np.diff(times) / np.timedelta64(1, "D"))
    return bool(months.all() and (np.abs(days - 30.44 * months) < 6).all())


def usual(intervals: np.ndarray) -> np.ndarray:
    """The commonest interval, or the median where the clock jitters and none is common."""
    values, counts = np.unique(intervals, return_counts=True)
    if counts.max() >= len(intervals) / 3:
        return values[counts.argmax()]
    return np.sort(intervals)[len(intervals) // 2]


def _steps(times: pd.Index, within: np.ndarray, name: str) -> Indices:
    """How many periods lie between each row and the next of the same recording."""
    intervals = np.diff(times.to_numpy())[within]
    if isinstance(times, pd.DatetimeIndex):
        if in_months(times):
            intervals = np.diff(times.year * 12 + times.month)[within]
        elif (steps := _working_day_steps(times, within, name)) is not None:
            return steps
    periods = intervals / usual(intervals)
    steps = np.maximum(np.rint(periods), 1).astype(int)
    if (np.abs(periods - steps) > 0.3).mean() > 0.2:
        note(f"{name}: the times are unevenly spaced, so each row is taken to follow the last")
        return np.ones_like(steps)
    return steps


def _working_day_steps(times: pd.DatetimeIndex, within: np.ndarray, name: str) -> Indices | None:
    """Steps of a daily series that rests on some days of every week; a holiday is no gap."""
    days = times.to_numpy().astype("datetime64[D]")
    apart = np.diff(days)[within].astype(int)
    rows = np.bincount(times.day_of_week, minlength=7)
    working = rows > rows.max() / 10  # An exchange may open on the odd Saturday.
    if apart.min() < 1 or usual(apart) != 1 or not 4 <= working.sum() <= 6:
        return None
    if len(times) < 10 and working[5:].any():  # Too short to show a week of its own.
        return None
    steps = np.busday_count(days[:-1], days[1:], weekmask=working.tolist())[within].clip(min=1)
    holidays = steps <= _LONGEST_HOLIDAY + 1
    closed = (steps[holidays] - 1).sum()
    if 0 < closed <= _HOLIDAY_SHARE * len(times) + _LONGEST_HOLIDAY:
        note(f"{name}: lags run across weekends, and {counted(closed, 'presumed holiday')}")
        steps[holidays] = 1
    return steps
