"""Making one table of several: side by side, one after another, or as recordings."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from netsim.errors import InputError
from netsim.readers.notes import counted, named, option, remark, when
from netsim.readers.series.arrange import Reading
from netsim.readers.series.cells import Cells


def are_recordings(readings: Sequence[Reading], *, files: bool) -> bool:
    """Tables of the same series are recordings, unless they are files with dates, as one of each
    stock is."""
    tables = [each.table for each in readings]
    alike = all(set(table) == set(tables[0]) for table in tables) and tables[0].shape[1] > 1
    dated = all(isinstance(table.index, pd.DatetimeIndex) for table in tables)
    if not alike and tables[0].shape[1] > 1 and all("0" in table for table in tables):
        return True  # Arrays of different widths, which will be refused.
    return alike and not (files and dated)


def as_recordings(readings: Sequence[Reading], titles: Sequence[str]) -> Reading:
    first = readings[0].table
    blocks = []
    for title, reading in zip(titles, readings, strict=True):
        table = reading.table
        if odd := set(table) ^ set(first):
            raise InputError(
                f"recordings need the same series, and only one of {titles[0]} and {title} has "
                f"{named(sorted(odd))}; {option('recording', 'none')} puts them side by side"
            )
        inner = table.groupby(level=0) if table.index.nlevels > 1 else None
        blocks += [table] if inner is None else [block.droplevel(0) for _, block in inner]
    if len({isinstance(block.index, pd.DatetimeIndex) for block in blocks}) > 1:
        blocks = [block.reset_index(drop=True) for block in blocks]
    names = ["recording", first.index.names[-1] or "time"]
    table = pd.concat(blocks, keys=range(len(blocks)), names=names)[first.columns]
    return _merged(table, readings, [list(each.table) for each in readings])


def side_by_side(
    readings: Sequence[Reading], titles: Sequence[str], stems: Sequence[str]
) -> Reading:
    """Join tables by their times. A label that several have gets the stem of its file's name."""
    tables = [each.table for each in readings]
    dated = [isinstance(x.index.get_level_values(-1), pd.DatetimeIndex) for x in tables]
    if all(dated) and all(set(x) == set(tables[0]) for x in tables) and _follow_on(tables):
        remark(f"{counted(len(tables), 'table')} of the same columns are put one after another")
        return _merged(pd.concat(tables).sort_index(), readings, [list(x) for x in tables])
    counts = Counter(label for table in tables for label in table)
    labels = [
        [x if counts[x] == 1 else stem if table.shape[1] == 1 else f"{x} {stem}" for x in table]
        for table, stem in zip(tables, stems, strict=True)
    ]
    for title, table, has_dates in zip(titles[1:], tables[1:], dated[1:], strict=True):
        _require_common_rows(tables[0], table, has_dates != dated[0], f"{titles[0]} and {title}")
    table = pd.concat(tables, axis=1, sort=True).rename_axis(tables[0].index.names)
    shared = sum(map(len, tables)) == len(tables) * len(table)
    remark(
        f"{counted(len(tables), 'table')} are joined by {'date' if dated[0] else 'row'}"
        + ("" if shared else ", with gaps where one lacks a time that another has")
        + f"; {option('recording', 'file')} takes each for a recording"
    )
    table = Cells.labelled(table, [label for each in labels for label in each]).frame
    return _merged(table, readings, labels)


def _follow_on(tables: Sequence[pd.DataFrame]) -> bool:
    """Whether each table begins after another ends, as a file for each year does."""
    spans = sorted((table.index[0], table.index[-1]) for table in tables)
    return tables[0].shape[1] > 1 and all(before[1] < after[0] for before, after in pairwise(spans))


def _require_common_rows(first: pd.DataFrame, other: pd.DataFrame, mixed: bool, both: str) -> None:
    if mixed or first.index.nlevels != other.index.nlevels:
        raise InputError(f"{both} cannot be joined: only one has dates, or several recordings")
    untimed = isinstance(first.index, pd.RangeIndex) and first.index.name is None
    if untimed and len(first) != len(other):
        raise InputError(
            f"{both} have {len(first):,} and {len(other):,} rows, and no times to join them by; "
            f"see {option('time')}, or {option('recording', 'file')} if each is a recording"
        )
    if not first.index.isin(other.index).any():
        raise InputError(
            f"{both} have no time in common: they begin at {when(first.index[0])} and "
            f"{when(other.index[0])}; {option('time', 'none')} joins them row by row"
        )


def _merged(table: pd.DataFrame, readings: Sequence[Reading], labels: list[list[str]]) -> Reading:
    spoilt = {
        new: reading.spoilt[old]
        for reading, renamed in zip(readings, labels, strict=True)
        for old, new in zip(reading.table, renamed, strict=True)
        if old in reading.spoilt
    }
    return Reading(table, [label for each in readings for label in each.others], spoilt)
