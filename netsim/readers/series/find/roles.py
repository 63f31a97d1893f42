"""Finding what each column is for: the time, a counter, the recording, a name or a value."""

from dataclasses import replace

import numpy as np

from netsim.readers.layout import Layout, columns_named
from netsim.readers.notes import named, option, remark
from netsim.readers.numbers import column_numbers
from netsim.readers.series.cells import Cells
from netsim.readers.series.find import keys
from netsim.readers.series.find.clocks import Clock, find_clocks, restarts
from netsim.readers.series.find.date_format import find_date_format, number_format
from netsim.readers.series.find.time import find_time
from netsim.readers.series.names import is_unnamed, meaning

_ROLES = ("time", "counters", "recording", "name", "value")


def find_roles(cells: Cells, layout: Layout) -> Layout:
    """Settle those five options, as labels of the columns, and ``date_format``."""
    given = {key: each for key in _ROLES if (each := getattr(layout, key)) is not None}
    given = {key: tuple(columns_named(key, each, cells.labels)) for key, each in given.items()}
    layout = replace(layout, **given)
    used = [label for each in given.values() for label in each]

    marks = [] if "recording" in given else _recording_marks(cells, used)
    apart = [*marks, *given.get("recording", ()), *given.get("name", ())]
    settled = "time" in given and "counters" in given
    clocks = {} if settled else find_clocks(cells, layout, used + marks)
    time = list(given["time"]) if "time" in given else find_time(cells, clocks, apart)
    if time and layout.date_format is None:
        layout = layout.filled(date_format=find_date_format(cells.frame, time, layout.decimal))
    key = [] if not time or "name" in given else keys.find_key(cells, [*apart, *time])
    others = [] if "counters" in given else [x for x in clocks if x not in time + key]
    counters = [label for label in others if _is_counter(clocks[label], layout)]

    taken = [*used, *marks, *time, *counters]
    layout = layout.filled(time=time, counters=counters)
    if layout.recording is None:
        marks, key = _recordings_and_names(cells, layout, marks, key, taken)
    layout = layout.filled(recording=marks, name=key)
    if layout.name and layout.value is None:
        names = list(map(str, layout.name))
        layout = layout.filled(value=keys.find_values(cells, taken + marks, names))

    if key:
        remark(
            f"it is a long table, with a series for each {' and '.join(map(repr, key))}; "
            f"see {option('name')} and {option('recording')}"
        )
    if counters or ("time" not in given and len(time) > 1):
        remark(
            f"taken for times or row numbers, not series: {named([*time, *counters])}; "
            f"see {option('time')} and {option('counters')}"
        )
    return layout


def _recordings_and_names(
    cells: Cells, layout: Layout, marks: list[str], key: list[str], taken: list[str]
) -> tuple[list[str], list[str]]:
    """What tells the rows of one time apart either marks recordings, or names series."""
    marks = marks + [label for label in key if meaning(label) == "recording"]
    key = [label for label in key if label not in marks]
    if key and _heads_stretches(cells, key, taken + marks, layout):
        if key[0] not in cells.indexed:
            remark(f"{named(key)} tells recordings apart; see {option('name')}")
        marks, key = marks + key, []
    time = list(map(str, layout.time or ()))
    if not key and not layout.name and _starts_again(cells, time, marks, layout):
        marks = marks + time
    return marks, key


def _recording_marks(cells: Cells, used: list[str]) -> list[str]:
    """The columns named as recordings are, and the outer levels of an index that have no name."""
    outer = [x for x in cells.indexed[:-1] if is_unnamed(x) and cells.frame[x].dtype.kind != "M"]
    called = [label for label in cells.labels if meaning(label) == "recording"]
    among = [label for label in (*outer, *called) if label not in used]
    return [x for x in among if x in cells.indexed[:-1] or keys.in_runs(cells.frame[x])]


def _is_counter(clock: Clock, given: Layout) -> bool:
    """``time = "none"`` makes a series of plain numbers that could have been the time."""
    if given.time != () or clock.values is None:
        return True
    plain = number_format(clock.values, clock.kind) == "none"
    return not (plain and len(np.unique(clock.values)) == len(clock.values))


def _heads_stretches(cells: Cells, key: list[str], taken: list[str], layout: Layout) -> bool:
    """Whether a key marks the recordings of a wide table, as ``mouse`` beside a count may."""
    if layout.date_format != "none" or layout.value or keys.has_value_column(cells):
        return False
    stretches = all(keys.in_runs(cells.frame[label]) for label in key)
    return stretches and len(keys.find_values(cells, taken, key)) > 1


def _starts_again(cells: Cells, time: list[str], marks: list[str], layout: Layout) -> bool:
    """Whether the time is a count that restarts, where no other column says so."""
    if len(time) != 1 or layout.date_format != "none":
        return False
    if keys.distinct_rows(cells.frame, [*marks, *time]) == len(cells.frame):
        return False
    values = column_numbers(cells.frame[time[0]], layout.decimal)[0]
    return restarts(values[~np.isnan(values)])
