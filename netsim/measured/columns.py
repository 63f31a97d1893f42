"""Choosing the columns of a series, and leaving out those that can tell nothing."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from netsim.errors import InputError, suggest
from netsim.readers.notes import counted, listed, named, note
from netsim.readers.series.find.clocks import is_ramp


def matching(key: str, patterns: Iterable[str | int], labels: Sequence[str]) -> list[str]:
    """The labels that these names, or patterns such as ``Close *``, stand for, in their order."""
    found: list[str] = []
    known = set(labels)
    for pattern in map(str, patterns):
        hits = [pattern] if pattern in known else [x for x in labels if fnmatchcase(x, pattern)]
        if not hits and "," in pattern:  # A list typed as one word; but a label may hold a comma.
            hits = matching(key, filter(None, map(str.strip, pattern.split(","))), labels)
        if not hits:
            raise InputError(f"{key}: no series is named {pattern!r}; {suggest(pattern, labels)}")
        found += hits
    return list(dict.fromkeys(found))


def informative(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """The frame without its empty, constant, straight and repeated columns, which are named."""
    values = frame.to_numpy()
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    empty = np.isnan(low)
    constant = high - low <= 1e-14 * np.abs(high)
    straight = _straight(values)
    for dropped, why in ((empty, "empty"), (constant, "constant"), (straight, "a straight line")):
        if dropped.any():
            note(f"{name}: left out as {why}: {named(frame.columns[dropped])}")
    kept = ~(empty | constant | straight)
    if repeats := _repeats(values, np.flatnonzero(kept)):
        labels = frame.columns
        pairs = listed(
            f"{labels[copy]!r} (of {labels[first]!r})" for copy, first in repeats.items()
        )
        note(f"{name}: left out as a repeat: {pairs}")
        kept[list(repeats)] = False
    return frame if kept.all() else frame.loc[:, kept]


def _straight(values: np.ndarray) -> np.ndarray:
    """Which columns only count the rows. A few rows clear nearly all the others."""
    steps = np.sign(np.diff(values[:8], axis=0))
    suspects = np.abs(steps.sum(axis=0)) == 7
    suspects[suspects] = [is_ramp(values[:, column]) for column in np.flatnonzero(suspects)]
    return suspects


def _repeats(values: np.ndarray, columns: Iterable[int]) -> dict[int, int]:
    """For each column that equals an earlier one, that one."""
    sample = values[:: max(len(values) // 256, 1)]
    alike: dict[bytes, list[int]] = {}
    repeats = {}
    for column in columns:
        earlier = alike.setdefault(sample[:, column].tobytes(), [])
        for other in earlier:
            if np.array_equal(values[:, column], values[:, other], equal_nan=True):
                repeats[column] = other
                break
        else:
            earlier.append(column)
    return repeats


def note_missing(frame: pd.DataFrame, name: str) -> float:
    """Say how many cells are empty, and where. Returns their share."""
    missing = np.isnan(frame.to_numpy())
    if total := int(missing.sum()):
        counts = pd.Series(missing.sum(axis=0), frame.columns)
        counts = counts[counts > 0].sort_values(ascending=False, kind="stable")
        note(
            f"{name} lacks {counted(total, 'value')} ({100 * total / missing.size:.2g}%), in "
            f"{counted(int(missing.any(axis=1).sum()), 'row')} and {counted(len(counts), 'column')}"
            f": {listed(f'{label!r} ({count:,})' for label, count in counts.items())}"
        )
    return total / missing.size
