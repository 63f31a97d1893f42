"""A study's results in memory, filled in as trials finish."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.results.kept import Cell, Kept, read_kept, with_kept
from netsim.results.layout import Layout
from netsim.results.records import Records, Status
from netsim.results.settings import differences, identities, key_of
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    import xarray as xr


class Table:
    """Arrays over ``points × learners × runs``. ``note`` holds the codes of ``notes``."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.shape = (math.prod(layout.shape[:-2]), *layout.shape[-2:])
        self.status = np.full(self.shape, Status.PENDING, np.int8)
        self.note = np.zeros(self.shape, np.int32)
        self.notes = {"": 0}
        self.figures: dict[str, Floats] = {}
        self.kept: dict[Cell, Kept] = {}

    @property
    def finished(self) -> Any:
        """Where there is nothing left to do. A failure is tried again."""
        return (self.status == Status.OK) | (self.status == Status.SKIPPED)

    def add(self, records: Records) -> None:
        where = records.point, records.learner, records.runs
        for name in self.figures | records.figures:
            self._figure(name)[where] = records.figures.get(name, np.nan)
        self.note[where] = [self._code(text) for text in records.notes]
        for run, kept in zip(records.runs.tolist(), records.kept, strict=True):
            if kept is not None:
                self.kept[records.point, records.learner, run] = kept
        self.status[where] = records.status  # Last, so that an interruption leaves it pending.

    def _figure(self, name: str) -> Floats:
        if name not in self.figures:
            self.figures[name] = np.full(self.shape, np.nan)
        return self.figures[name]

    def _code(self, text: str) -> int:
        return self.notes.setdefault(text, len(self.notes))

    @cached_property
    def _rows(self) -> dict[tuple[int, int], str]:
        """The identity of each point and learner."""
        keys = map(key_of, identities(self.layout.settings))
        return dict(zip(np.ndindex(self.shape[:2]), keys, strict=True))

    def adopt(self, other: Table) -> None:
        """Take over each trial of ``other`` that is also a trial of this study, and is needed."""
        theirs: dict[str, list[Any]] = {}
        for row, key in other._rows.items():
            theirs.setdefault(key, []).append(row)
        runs = min(self.shape[2], other.shape[2])
        needed = ~self.finished[..., :runs]
        codes = np.array([self._code(text) for text in other.notes], np.int32)
        figures = {
            f"recorded_{name}" if name in self.layout.coords else name: values
            for name, values in other.figures.items()
        }
        for row, key in self._rows.items():
            for source in theirs.get(key, ()):
                taken = np.flatnonzero(
                    needed[row] & (other.status[source][:runs] != Status.PENDING)
                )
                if not len(taken):
                    continue
                for name in self.figures | figures:
                    given = figures.get(name)
                    self._figure(name)[row][taken] = (
                        np.nan if given is None else given[source][taken]
                    )
                self.note[row][taken] = codes[other.note[source][taken]]
                self.status[row][taken] = other.status[source][taken]
                needed[row][taken] = self.status[row][taken] == Status.FAILED
                for run in taken.tolist() if other.kept else ():
                    if kept := other.kept.get((source[0], source[1], run)):
                        self.kept[(*row, run)] = kept

    def would_lose(self, other: Table) -> tuple[int, list[str]]:
        """How many of the good results of ``other`` have no place in this study, and why."""
        mine, good = set(self._rows.values()), other.status == Status.OK
        orphans = [row for row, key in other._rows.items() if key not in mine and good[row].any()]
        lost = np.zeros(other.shape, bool)
        lost[..., self.shape[2] :] = True
        causes = [f"runs was {other.shape[2]} and is now {self.shape[2]}"] * (
            lost & good
        ).any().item()
        for row in orphans:
            lost[row] = True
        if orphans:
            old = list(identities(other.layout.settings))[
                orphans[0][0] * other.shape[1] + orphans[0][1]
            ]
            candidates = list(identities(self.layout.settings))
            same_name = [each for each in candidates if each["learner"] == old["learner"]]
            causes += sorted((differences(old, each) for each in same_name or candidates), key=len)[
                0
            ]
        return int((lost & good).any(axis=1).sum()), causes

    def to_dataset(self) -> xr.Dataset:
        layout = self.layout
        # Sorted, so that the codes don't depend on the order in which trials finished.
        texts = np.array(list(self.notes), object)
        used = np.union1d([0], np.flatnonzero(np.bincount(self.note.ravel())))
        used = used[np.argsort(texts[used])]
        recoded = np.zeros(len(texts), np.int32)
        recoded[used] = np.arange(len(used))

        declared = [n for n in layout.variables if n in layout.expected or n in self.figures]
        recorded = sorted(self.figures.keys() - {*declared, "seconds"})
        described = {name: {"long_name": name.replace("_", " ")} for name in recorded}
        described["seconds"] = {"long_name": "time to simulate and learn", "units": "s"}
        arrays: dict[str, Any] = {
            name: (self._figure(name), (layout.variables | described)[name])
            for name in [*declared, *recorded, "seconds"]
        }
        flags = {
            "flag_values": np.array(list(Status), np.int8),
            "flag_meanings": " ".join(each.name.lower() for each in Status),
        }
        arrays["status"] = self.status, {"long_name": "status", **flags}
        arrays["note"] = recoded[self.note], {"long_name": "index into note_text"}
        dataset = layout.empty_dataset().assign(
            {name: (layout.dims, v.reshape(layout.shape), a) for name, (v, a) in arrays.items()}
        )
        dataset = dataset.assign_coords(note_text=("note_id", texts[used]))
        return with_kept(dataset, self.kept) if self.kept else dataset

    @classmethod
    def from_dataset(cls, dataset: xr.Dataset) -> Table:
        table = cls(Layout.of_dataset(dataset))
        table.status = dataset.status.values.reshape(table.shape)
        table.note = dataset.note.values.reshape(table.shape)
        table.notes = {text: code for code, text in enumerate(dataset.note_text.values.tolist())}
        table.figures = {
            name: dataset[name].values.reshape(table.shape) for name in table.layout.variables
        }
        table.kept = dict(read_kept(dataset))
        return table
