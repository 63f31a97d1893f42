"""Finding which way the time runs: down a table or across it, or along which axis of an array."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import pandas as pd

from netsim.errors import InputError
from netsim.readers.layout import Layout
from netsim.readers.notes import option, remark
from netsim.readers.series.cells import Cells
from netsim.readers.series.dates import first_cells, is_date, mostly
from netsim.readers.series.find.keys import distinct_rows, fewest_telling
from netsim.readers.series.names import meaning
from netsim.readers.series.turning import heading_time, without_words

_NOT_TIMES = (None, "serial", "recording")


def find_orientation(cells: Cells, layout: Layout) -> Layout:
    """Settle ``transpose``; and for a table to be turned, the columns that name its rows."""
    if layout.transpose is None:
        # To name a column of times, or of values, is to say that the time runs down.
        down = layout.time or layout.value or layout.recording
        layout = layout.filled(transpose=not down and _runs_across(cells, layout))
    if layout.transpose and layout.name is None:
        texts = _text_columns(cells) or list(cells.indexed)
        return layout.filled(name=fewest_telling(cells.frame, [], texts))
    return layout


def _text_columns(cells: Cells) -> list[str]:
    """The columns of words at the left, which may name the rows."""
    return [x for x in cells.worded[:20] if not heading_time(x) and mostly(cells.frame[x], "text")]


def _runs_across(cells: Cells, layout: Layout) -> bool:
    rows, texts = len(cells.frame), _text_columns(cells)
    if _has_time_down(cells, texts):
        return False
    headings = [x for x in cells.labels if x not in texts and x not in cells.indexed]
    sample = [] if cells.numbered else headings[:: len(headings) // 200 + 1]
    sample = without_words(cells, sample)
    times = [time for time in map(heading_time, sample) if time]
    named_rows = bool(texts) and distinct_rows(cells.frame, texts) >= 0.9 * rows
    doubtful = False
    if len(times) >= max(3, 0.7 * len(sample)):
        dated = all(is_date(time.text) for time in times)
        told = sum(time.telling for time in times) >= 0.7 * len(times)
        told = told or (named_rows and meaning(texts[0]) in ("date", "time"))
        if (told and named_rows) or (dated and (texts or len(times) == len(sample))):
            remark(
                f"it has its {'dates' if dated else 'times'} across the top, so each row is taken "
                f"for a series; {option('transpose', False)} takes each column"
            )
            return True
        # Numbers that rise may be minutes, or the numbers of stations.
        doubtful = named_rows and all(a.value < b.value for a, b in pairwise(times))
    elif named_rows and layout.format is not None:
        doubtful = _numbers_samples(headings, cells.frame[texts[0]])
    if layout.format is None:  # In memory, time × series is the rule.
        doubtful |= rows < 10 and len(headings) > 5 * rows
    elif cells.numbered or named_rows:  # Nothing in the file says that its columns are series.
        doubtful |= len(headings) > 2 * rows
    if doubtful and rows > 1:
        raise InputError(
            f"it has {rows:,} rows and {len(headings):,} columns, and no column of times; give "
            f"{option('transpose', True)} if each row is a series, or "
            f"{option('transpose', False)} if each column is"
        )
    return False


def _numbers_samples(headings: list[str], names: pd.Series) -> bool:
    """Whether headings such as ``GSM101, GSM102`` count off the columns, while the rows have names.

    That is how genes are listed. Rows that are counted off too, as ``obs1, obs2``, may be times.
    """

    def counted_off(labels: list[str]) -> bool:
        return len({re.sub(r"\d+$", "#", label) for label in labels}) == 1

    genes = re.search(r"(?i)gene|probe|id_ref", str(names.name))
    return (
        len(headings) > 5
        and counted_off(headings)
        and bool(genes or not counted_off(first_cells(names)))
    )


def _has_time_down(cells: Cells, texts: list[str]) -> bool:
    for label in cells.labels[:5]:
        column = cells.frame[label]
        called_so = meaning(label) in ("date", "time", "year")
        timed = called_so or column.dtype.kind in "Mm" or mostly(column, "date")
        if timed and label not in texts and column.iloc[:1000].nunique() > 1:
            return True
    return False


def find_table_arrays(arrays: Mapping[str, Any]) -> list[str]:
    """The arrays that could be the series. A square one beside them is likelier their network."""
    shapes = {key: x[0].shape if x.dtype == object else x.shape for key, x in arrays.items()}
    tables = [key for key, x in shapes.items() if len(x) in (2, 3) and sorted(x)[-2] > 1]
    oblong = [key for key in tables if shapes[key][-1] != shapes[key][-2]]
    return oblong or tables or [key for key, each in arrays.items() if each.size > 1]


def find_axes(shape: tuple[int, ...], layout: Layout) -> Layout:
    """Settle ``recording`` and ``time`` as axes of an array of three dimensions."""
    # MATLAB's users put the recordings last, and MNE-Python the time.
    unusual = shape[2] > 8 * shape[1] or (layout.format == "mat" and shape[1] < max(shape))
    if unusual and layout.time is layout.recording is layout.transpose is None:
        raise InputError(
            f"its shape is {' × '.join(map(str, shape))}, which may not be recordings × time × "
            f"series; give {option('transpose', True)} if the time is last, or name the axes, "
            f"as in {option('recording', 0)} and {option('time', 1)}"
        )
    layout = layout.filled(recording=2 if list(map(str, layout.time or ())) == ["0"] else 0)
    free = [axis for axis in range(3) if str(axis) not in map(str, layout.recording or ())]
    return layout.filled(time=free[-1 if layout.transpose else 0])


def find_dimensions(dated: Mapping[str, bool], layout: Layout) -> Layout:
    """Settle ``time`` and ``recording`` as dimensions; ``dated`` says which have dates."""
    named = [dim for dim in dated if meaning(dim) == "recording" or dim.lower() == "epoch"]
    layout = layout.filled(recording=named[:1] if len(dated) > 2 else ())
    others = [dim for dim in dated if dim not in (layout.recording or ())]
    in_turn = reversed(others) if layout.transpose else others
    time = max(
        in_turn, key=lambda x: (dated[x], x != "index" and meaning(x) not in _NOT_TIMES), default=()
    )
    return layout.filled(time=time)
