"""Finding what each column is for: the time, a counter, the recording, a name or a value."""

from collections.abc import Iterator

import attrs
import numpy as np

from netsim.errors import InputError
from netsim.readers.layout import Layout, columns_named
from netsim.readers.notes import named, option, remark
from netsim.readers.numbers import column_numbers
from netsim.readers.series.cells import Cells
from netsim.readers.series.find import keys
from netsim.readers.series.find.clocks import Clock, find_clocks
from netsim.readers.series.find.date_format import find_date_format, number_format
from netsim.readers.series.names import CALENDAR, MEANINGS, calendar_parts, is_unnamed, meaning
from netsim.readers.series.times import unreadable

_ROLES = ("time", "counters", "recording", "name", "value")


def find_roles(cells: Cells, layout: Layout) -> Layout:
    """Settle those five options, as labels of the columns, and ``date_format``."""
    given = {key: each for key in _ROLES if (each := getattr(layout, key)) is not None}
    given = {key: tuple(columns_named(key, each, cells.labels)) for key, each in given.items()}
    layout = attrs.evolve(layout, **given)
    used = [label for each in given.values() for label in each]
    marks = [] if "recording" in given else _recording_marks(cells, used)
    settled = "time" in given and "counters" in given
    clocks = {} if settled else find_clocks(cells, layout, used + marks)
    apart = [*marks, *given.get("recording", ()), *given.get("name", ())]

    time = list(given["time"]) if "time" in given else _time(cells, clocks, apart)
    key = [] if not time or "name" in given else keys.find_key(cells, [*apart, *time])
    counters = [x for x, clock in clocks.items() if x not in time + key and _counts(clock, given)]
    if time and layout.date_format is None:
        layout = layout.filled(date_format=find_date_format(cells.frame, time, layout.decimal))
    if "time" not in given:
        _check_time(cells, time, clocks, layout)

    taken = [*used, *marks, *time, *counters]
    if "recording" not in given:
        if key and _tells_recordings(cells, key, taken, layout):
            marks, key = marks + key, []
        if not key and not layout.name and _restarts(cells, time, marks, layout):
            marks = marks + time
    layout = layout.filled(time=time, counters=counters, recording=marks, name=key)
    if layout.name and layout.value is None:
        layout = layout.filled(value=keys.find_values(cells, taken, list(map(str, layout.name))))
    if key:
        remark(
            f"it is a long table, with a series for each {' and '.join(map(repr, key))} and its "
            f"rows in time order; see {option('name')} and {option('recording')}"
        )
    if "counters" not in given and (counters or (len(time) > 1 and "time" not in given)):
        remark(
            f"taken for times or row numbers, not series: {named([*time, *counters])}; "
            f"see {option('time')} and {option('counters')}"
        )
    return layout


def _recording_marks(cells: Cells, used: list[str]) -> list[str]:
    """The columns named as recordings are, and the outer levels of an index that have no name."""
    outer = [x for x in cells.indexed[:-1] if is_unnamed(x) and cells.frame[x].dtype.kind != "M"]
    called = [label for label in cells.labels if meaning(label) == "recording"]
    among = [label for label in (*outer, *called) if label not in used]
    return [x for x in among if x in cells.indexed[:-1] or keys.in_runs(cells.frame[x])]


def _counts(clock: Clock, given: dict[str, tuple[str, ...]]) -> bool:
    """``time = "none"`` makes a series of plain numbers that would have been the time."""
    if given.get("time") != () or clock.values is None:
        return True
    plain = number_format(clock.values, clock.kind) == "none"
    return not (plain and len(np.unique(clock.values)) == len(clock.values))


def _time(cells: Cells, clocks: dict[str, Clock], apart: list[str]) -> list[str]:
    """The best columns of time that tell the rows apart, alone or with a long table's names."""
    frame = cells.frame
    choices = list(_choices(cells, clocks))
    if not choices:
        return []
    best, *others = choices
    if keys.distinct_rows(frame, [*apart, *best]) > 0.75 * len(frame):
        return best  # If a few times repeat, they are copies or faults.
    if keys.find_key(cells, [*apart, *best]) or keys.categories(cells, [*apart, *best]):
        return best
    # The best is too coarse, as a year is for monthly rows, or a logger's clock for its samples.
    for each in others:
        unique = keys.distinct_rows(frame, [*apart, *each]) == len(frame)
        if (unique or clocks[each[0]].restarts) and clocks[each[0]].kind != "serial":
            return each
    return [] if clocks[best[0]].kind in CALENDAR and not clocks[best[0]].restarts else best


def _choices(cells: Cells, clocks: dict[str, Clock]) -> Iterator[list[str]]:
    """The columns, or groups of them, that could be the time; the most telling first."""
    frame = cells.frame
    parts = calendar_parts(x for x, clock in clocks.items() if clock.kind in CALENDAR)
    of_day = [label for label, clock in clocks.items() if clock.kind == "time of day"][:1]
    of_day = of_day or [parts[x] for x in ("hour", "minute", "second") if {x, "hour"} <= {*parts}]
    numbers = {x: clock.values for x, clock in clocks.items() if clock.values is not None}
    rank = {x: MEANINGS.index("count" if clocks[x].kind == "ramp" else clocks[x].kind) for x in numbers}
    counts = sorted(numbers, key=lambda x: (rank[x], clocks[x].kind == "ramp"))

    dates = [label for label, clock in clocks.items() if clock.kind == "dates"]
    coded = [x for x in counts if clocks[x].kind != "year" and _is_coded_date(clocks[x])]
    if dates := dates or coded[:1]:
        best = max(dates, key=lambda label: frame[label].nunique())
        finer = keys.distinct_rows(frame, [best, *of_day]) > keys.distinct_rows(frame, [best])
        yield [best, *of_day] if finer else [best]
    if "year" in parts:
        for names in (("month", "day"), ("dayofyear",), ("day",), ("week",), ("month",), ("quarter",)):
            if set(names) <= set(parts):
                yield [parts["year"], *(parts[name] for name in names), *of_day]
                break
        else:
            yield [parts["year"]]
    elif len(several := [x for part, x in parts.items() if part != "weekday"]) > 1:
        counts.append("")  # They go after any count of the rows.
    if of_day and clocks[of_day[0]].kind == "time of day":
        yield [*([parts["day"]] if "day" in parts else []), *of_day]
    counts.sort(key=lambda x: x in parts.values() and not frame[x].is_unique)
    for label in counts:
        if not label:
            yield several
        # A serial number that falls or jumps about is what sorting the rows left behind.
        elif clocks[label].kind != "serial" or (np.diff(numbers[label]) > 0).mean() > 0.8:
            if not (clocks[label].kind == "ramp" and _drains(cells, label, clocks[label])):
                yield [label]


def _is_coded_date(clock: Clock) -> bool:
    if clock.values is None or (clock.falls and clock.kind in ("ramp", "amount", "elapsed")):
        return False
    return number_format(clock.values, clock.kind) != "none"


def _drains(cells: Cells, label: str, clock: Clock) -> bool:
    """Whether a ramp falls as a battery's level does, and not as a count or a nameless time."""
    assert clock.values is not None
    by_one = np.median(np.diff(clock.values)) == -1
    return clock.falls and not by_one and not (cells.numbered and label == "0")


def _check_time(cells: Cells, time: list[str], clocks: dict[str, Clock], layout: Layout) -> None:
    """Refuse a time, or the lack of one, that may turn the rows the wrong way."""
    if not time:
        for label in cells.worded:
            column = cells.frame[label].dropna()
            if meaning(label) in ("date", "time", *CALENDAR) and label not in clocks:
                if column_numbers(column, ".")[1].sum() > len(column) / 2 and column.is_unique:
                    raise unreadable(column)
    elif len(time) == 1 and layout.date_format == "none":
        [label], clock = time, clocks[time[0]]
        if clock.falls and clock.kind not in ("date", "time", "year") and _steady(clock):
            raise InputError(
                f"{label!r} falls from row to row, and may be the time or a countdown; give "
                f"{option('time', label)} if the newest row is first, or "
                f"{option('time', 'none')} if the oldest is"
            )
        if clock.kind in ("ramp", "amount") and label not in cells.indexed:
            which = "the first column" if cells.numbered and label == "0" else repr(label)
            remark(f"{which} only counts the rows, so it is no series; see {option('time')}")


def _steady(clock: Clock) -> bool:
    return clock.values is not None and (np.diff(clock.values) > 0).mean() < 0.2


def _tells_recordings(cells: Cells, key: list[str], taken: list[str], layout: Layout) -> bool:
    """Whether a long table's key is rather a ``subject``, or heads stretches of a wide table."""
    if all(meaning(label) == "recording" for label in key):
        return True
    if layout.date_format != "none" or layout.value or keys.has_value_column(cells):
        return False
    stretches = all(keys.in_runs(cells.frame[label]) for label in key)
    return stretches and len(keys.find_values(cells, taken, key)) > 1


def _restarts(cells: Cells, time: list[str], marks: list[str], layout: Layout) -> bool:
    """Whether the time is a count that starts again, where no other column says so."""
    if len(time) != 1 or layout.date_format != "none":
        return False
    if keys.distinct_rows(cells.frame, [*marks, *time]) == len(cells.frame):
        return False
    values = column_numbers(cells.frame[time[0]], layout.decimal)[0]
    return Clock("count", values[~np.isnan(values)]).restarts
