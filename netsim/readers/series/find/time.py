"""Choosing, among the columns that tell the time, those by which the rows are put in order."""

import re
from collections.abc import Iterator

import numpy as np

from netsim.errors import InputError
from netsim.readers.notes import option, remark
from netsim.readers.numbers import column_numbers
from netsim.readers.series.cells import Cells
from netsim.readers.series.dates import seconds_of
from netsim.readers.series.find.clocks import Clock, restarts
from netsim.readers.series.find.date_format import are_years, number_format
from netsim.readers.series.find.keys import categories, distinct_rows, find_key
from netsim.readers.series.names import CALENDAR, MEANINGS, meaning
from netsim.readers.series.times import group_numbers, unreadable

_MAY_COUNT_DOWN = re.compile(r"(?i)remain|left|until|period|epoch")
_WITHIN_A_YEAR = ("month day", "dayofyear", "day", "week", "month", "quarter", "")


def find_time(cells: Cells, clocks: dict[str, Clock], apart: list[str]) -> list[str]:
    """The columns of the time. Rows of one time may differ in the columns ``apart``."""
    choices = [*_dates(cells, clocks), *_counts(cells, clocks)]
    # Row numbers say nothing, where the table is a long one whose time has an unusual name.
    if all(clocks[each[0]].kind in ("serial", "ramp", "count") for each in choices):
        numbering = [label for label, clock in clocks.items() if clock.kind != "ramp"]
        if time := _panel_time(cells, numbering, apart):
            return time
    if not choices:
        _refuse_unread_dates(cells, clocks)
        return []
    time = _finest(cells, clocks, choices, apart)
    if len(time) == 1:
        _check_count(cells, time[0], clocks[time[0]])
    return time


def _panel_time(cells: Cells, used: list[str], apart: list[str]) -> list[str]:
    """A column of numbers, whatever its name, that has each value once for each category."""
    frame, key = cells.frame, [*apart, *categories(cells, [*used, *apart])]
    groups = distinct_rows(frame, key)
    for label in cells.labels[:10] if groups > 1 else ():
        if label in (*used, *key, *cells.worded):
            continue
        times = frame[label].nunique()
        filled = times > 2 and times * groups <= 1.5 * len(frame)
        if not filled or distinct_rows(frame, [*key, label]) < len(frame):
            continue
        falls = frame[label].groupby(group_numbers(frame[key])).diff().dropna() < 0
        if not falls.any() or are_years(frame[label].dropna().to_numpy(float)):
            remark(f"{label!r} is taken for the time, and is no series; see {option('time')}")
            return [label]
        # What is shuffled within each recording, as a trial's stimulus is, is a series.
        if falls.all() or any(meaning(each) != "recording" for each in key):
            raise _doubtful_order(label)
    return []


def _finest(
    cells: Cells, clocks: dict[str, Clock], choices: list[list[str]], apart: list[str]
) -> list[str]:
    """The first choice, unless it is too coarse: a year for months, a clock for its samples."""
    rows, (best, *others) = len(cells.frame), choices
    if distinct_rows(cells.frame, [*apart, *best]) > 0.75 * rows:
        return best  # If a few times repeat, they are copies or faults.
    if categories(cells, [*apart, *best]) or find_key(cells, [*apart, *best]):
        # A long table, which may also have a date such as that of its last update.
        named = (x for x in choices if clocks[x[0]].kind in ("dates", "date", "time", "year"))
        return max(named, key=lambda each: distinct_rows(cells.frame, each), default=best)
    for each in others:
        clock = clocks[each[0]]
        unique = distinct_rows(cells.frame, [*apart, *each]) == rows
        if clock.values is not None and not unique and clock.values.max() in (255, 65535):
            return []  # A device's count overflows, and begins no new recording.
        if clock.kind != "serial" and (unique or restarts(clock.values)):
            return each
    first = clocks[best[0]]
    return [] if first.kind in CALENDAR and not restarts(first.values) else best


def _dates(cells: Cells, clocks: dict[str, Clock]) -> Iterator[list[str]]:
    """The columns, or groups of them, that give a date or a time of day; the best first."""
    frame, parts = cells.frame, _calendar(clocks)
    clock = [label for label, each in clocks.items() if each.kind == "time of day"][:1]
    of_day = clock or [parts[x] for x in ("hour", "minute", "second") if {x, "hour"} <= {*parts}]
    dates = [label for label, each in clocks.items() if each.kind == "dates"]
    coded = [x for x in _by_name(clocks) if clocks[x].kind != "year" and _is_coded_date(clocks[x])]
    if dates := dates or coded[:1]:
        best = _likeliest_dates(cells, dates) if dates[1:] else dates[0]
        finer = of_day and distinct_rows(frame, [best, *of_day]) > distinct_rows(frame, [best])
        yield [best, *of_day] if finer else [best]
    if "year" in parts:
        within = next(x.split() for x in _WITHIN_A_YEAR if set(x.split()) <= set(parts))
        yield [parts["year"], *(parts[name] for name in within), *(of_day if within else ())]
    if clock:
        yield [*([parts["day"]] if "day" in parts else []), *clock]


def _likeliest_dates(cells: Cells, dates: list[str]) -> str:
    """The finest; and of those that are about as fine, one that is called a date."""
    counts = cells.frame[dates].nunique()
    fine = [label for label in dates if counts[label] >= 0.9 * counts.max()]
    return max(fine, key=lambda label: (meaning(label) in ("date", "time"), counts[label]))


def _counts(cells: Cells, clocks: dict[str, Clock]) -> Iterator[list[str]]:
    """The columns of plain numbers that could be the time; the best first."""
    parts = _calendar(clocks)
    repeating = [label for label in parts.values() if not cells.frame[label].is_unique]
    for label in _by_name(clocks):
        if label not in repeating and _gives_order(cells, label, clocks[label]):
            yield [label]
    if len(together := [label for part, label in parts.items() if part != "weekday"]) > 1:
        yield together  # Such as a day and an hour.
    yield from ([label] for label in repeating)


def _calendar(clocks: dict[str, Clock]) -> dict[str, str]:
    first = {clock.kind: label for label, clock in reversed(clocks.items())}
    return {part: first[part] for part in CALENDAR if part in first}


def _by_name(clocks: dict[str, Clock]) -> list[str]:
    """The columns of numbers, those with the most telling names first."""
    ranks = [*MEANINGS[: MEANINGS.index("serial")], "ramp", "serial"]
    numbers = [label for label, clock in clocks.items() if clock.values is not None]
    return sorted(numbers, key=lambda label: ranks.index(clocks[label].kind))


def _is_coded_date(clock: Clock) -> bool:
    """Whether numbers are dates. Large ones that fall may as well be a disk's free bytes."""
    date_format = "none" if clock.values is None else number_format(clock.values, clock.kind)
    named = clock.kind in ("date", "time", *CALENDAR)
    return date_format != "none" and (named or "%" in date_format or not clock.falls)


def _gives_order(cells: Cells, label: str, clock: Clock) -> bool:
    assert clock.values is not None
    steps = np.diff(clock.values)
    if clock.kind == "serial":  # One that falls or jumps about is what sorting left behind.
        return bool((steps > 0).mean() > 0.8 or (are_years(clock.values) and clock.falls))
    # What drains as a battery does is no time. What counts down, or has no name, may be.
    nameless = cells.numbered and label == "0"
    return clock.kind != "ramp" or not clock.falls or np.median(steps) == -1 or nameless


def _check_count(cells: Cells, label: str, clock: Clock) -> None:
    """Numbers under no clear name of time must not turn the rows, nor vanish without a word."""
    clear = meaning(label) in ("date", "time", "year") or clock.kind in ("dates", "date")
    if not clear or _MAY_COUNT_DOWN.search(label):
        values = seconds_of(cells.frame[label]) if clock.kind == "time of day" else clock.values
        steps = np.zeros(1) if values is None else np.diff(values)
        if (steps > 0).mean() < min(0.2, (steps < 0).mean()) and not _is_coded_date(clock):
            raise _doubtful_order(label)
    if clear or clock.values is None:
        return
    evident = clock.kind == "serial" or label in cells.indexed or _is_coded_date(clock)
    if clock.kind == "ramp" or not evident:
        which = "the first column" if cells.numbered and label == "0" else repr(label)
        remark(f"{which} only counts the rows, so it is no series; see {option('time')}")


def _doubtful_order(label: str) -> InputError:
    return InputError(
        f"{label!r} does not rise down the rows, and may be the time or a countdown; give "
        f"{option('time', label)} if the newest row is first, or "
        f"{option('time', 'none')} if the oldest is"
    )


def _refuse_unread_dates(cells: Cells, clocks: dict[str, Clock]) -> None:
    """Without its dates, a table that is newest first would be read backwards."""
    for label in cells.worded:
        if meaning(label) in ("date", "time", *CALENDAR) and label not in clocks:
            column = cells.frame[label].dropna()
            if column_numbers(column, ".")[1].sum() > len(column) / 2 and column.is_unique:
                raise unreadable(column)
