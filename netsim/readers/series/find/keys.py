"""Finding the columns that tell apart the rows of one time: a long table's names, or recordings."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from netsim.readers.series.cells import Cells
from netsim.readers.series.dates import mostly
from netsim.readers.series.names import CALENDAR, meaning
from netsim.readers.series.times import group_numbers

_VALUE_NAMES = ("value", "obs_value", "values", "val")


def distinct_rows(frame: pd.DataFrame, labels: Sequence[str]) -> int:
    if len(labels) == 1:
        return int(frame[labels[0]].nunique(dropna=False))
    return int(group_numbers(frame[list(dict.fromkeys(labels))]).max()) + 1 if labels else 1


def fewest_telling(frame: pd.DataFrame, given: Sequence[str], among: Sequence[str]) -> list[str]:
    """The fewest columns that, with those ``given``, tell rows apart as well as all of them do."""
    # A country, which every row has, goes before its province.
    among = sorted(among, key=lambda label: frame[label].isna().sum())
    most = distinct_rows(frame, [*given, *among])
    choices = (each for size in (1, 2, 3) for each in combinations(among[:8], size))
    whole = (each for each in choices if frame[list(each)].notna().any(axis=1).all())
    enough = (each for each in whole if distinct_rows(frame, [*given, *each]) == most)
    return list(next(enough, among))


def categories(cells: Cells, used: Sequence[str]) -> list[str]:
    """The columns of words, and the levels of an index, whose values vary and come again."""
    words = (
        x for x in cells.worded if meaning(x) not in CALENDAR and mostly(cells.frame[x], "text")
    )
    among = dict.fromkeys([*cells.indexed[:-1], *words])
    rows = len(cells.frame)
    return [x for x in among if x not in used and 1 < distinct_rows(cells.frame, [x]) <= rows / 2]


def find_key(cells: Cells, used: Sequence[str]) -> list[str]:
    """The columns that make a long table of one whose ``used`` columns repeat; or none."""
    frame = cells.frame
    rows, times = len(frame), distinct_rows(frame, used)
    if times > 0.75 * rows:
        return []
    if among := categories(cells, used):
        key = fewest_telling(frame, used, among)
        if distinct_rows(frame, [*used, *key]) >= 0.9 * rows:
            return key
    for label in cells.labels[:10]:
        if label in used or label in cells.worded or meaning(label) in ("date", "time", *CALENDAR):
            continue
        # Numbers that name series come again at every time, as those that are measured don't.
        slack = 3 if re.search(r"(?i)(id|code|no|number)$", label) else 1.25
        if times * frame[label].nunique() <= slack * rows and not (frame[label] % 1).any():
            key = fewest_telling(frame, [*used, label], among) if among else []
            for each in ([label], [*key, label]):
                if distinct_rows(frame, [*used, *each]) == rows:
                    return each
    return []


def find_values(cells: Cells, used: Sequence[str], key: Sequence[str]) -> list[str]:
    """A long table's columns of numbers, but for those that only describe a series."""
    frame = cells.frame
    free = [x for x in cells.labels if x not in used and x not in key and x not in cells.indexed]
    if called := [label for label in free if label.lower() in _VALUE_NAMES]:
        return called[:1]
    numeric = [x for x in free if x not in cells.worded or mostly(frame[x], "number")]
    varying = frame[numeric].groupby(group_numbers(frame[list(key)])).nunique().max() > 1
    return [label for label in numeric if varying[label]] or numeric


def has_value_column(cells: Cells) -> bool:
    return any(label.lower() in _VALUE_NAMES for label in cells.labels)


def in_runs(column: pd.Series) -> bool:
    """Whether a column holds each value for a stretch of rows, unlike a count of rare events."""
    codes = pd.factorize(column.ffill())[0]
    lengths = np.diff([0, *np.flatnonzero(np.diff(codes)) + 1, len(codes)])
    each_once = len(lengths) == codes.max() + 1 and lengths.mean() >= 3
    return bool(len(lengths) > 1 and (each_once or lengths.min() >= 5))
