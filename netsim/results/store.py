"""The store of trials. A study asks it what is missing, and its dataset is a view of it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.results.outline import Outline, recorded_name
from netsim.scores.stored import StoredScores, scores_in, with_scores
from netsim.values.arrays import Floats, Indices

if TYPE_CHECKING:
    import xarray as xr

_TIMES = {
    "seconds": {"long_name": "time to simulate and learn", "units": "s"},
    "learner_seconds": {"long_name": "time to learn", "units": "s"},
}


class Status(IntEnum):
    OK = 0
    FAILED = 1
    SKIPPED = 2
    PENDING = 3
    DECLINED = 4


def is_finding(status: Any) -> Any:
    """Where a learner answered, or found that its assumptions don't hold."""
    return (status == Status.OK) | (status == Status.DECLINED)


def is_finished(status: Any) -> Any:
    """Where there is nothing left to do. A failure is tried again."""
    return (status != Status.PENDING) & (status != Status.FAILED)


@attrs.frozen(eq=False, kw_only=True)
class Records:
    """Trials in columns, as they come from a worker, a journal or a file.

    Each has the identity ``keys[row]``, a run, a status, the note ``texts[note]`` and numbers.
    ``scores`` are by position in the columns.
    """

    keys: list[str]
    row: Indices
    run: Indices
    status: NDArray[np.int8]
    texts: list[str]
    note: Indices
    numbers: dict[str, Floats]
    scores: dict[int, StoredScores]

    @classmethod
    def of_dataset(cls, dataset: xr.Dataset, outline: Outline) -> Records:
        row, run = np.divmod(np.arange(dataset.status.size), outline.runs)
        learners = dataset.sizes["learner"]
        return cls(
            keys=outline.keys,
            row=row,
            run=run,
            status=dataset.status.values.ravel(),
            texts=dataset.note_text.values.tolist(),
            note=dataset.note.values.ravel(),
            numbers={name: dataset[name].values.ravel() for name in outline.variables},
            scores={
                (p * learners + k) * outline.runs + r: x for (p, k, r), x in scores_in(dataset)
            },
        )

    @classmethod
    def of_table(cls, table: xr.Dataset, outline: Outline) -> Records:
        """The inverse of ``Store.table``."""
        columns = {str(name): each.values for name, each in table.data_vars.items()}
        return cls(
            keys=outline.keys,
            row=table.row.values,
            run=table.run.values,
            status=columns.pop("status"),
            texts=table.note_text.values.tolist(),
            note=columns.pop("note"),
            numbers=columns,
            scores={},
        )


class Store:
    """Trials by the key of their identity and their run, in arrays of ``keys × runs``."""

    def __init__(self) -> None:
        self._rows: dict[str, int] = {}
        self._status = np.empty((0, 0), np.int8)
        self._note = np.empty((0, 0), np.int32)
        self._texts = {"": 0}
        self._numbers: dict[str, Floats] = {}
        self._givers: dict[str, set[int]] = {}
        """The rows that each number came with."""
        self._scores: dict[tuple[int, int], StoredScores] = {}

    def status(self, keys: Sequence[str], runs: int) -> NDArray[np.int8]:
        """Of the first ``runs`` runs of these keys. What the store lacks is pending."""
        return self._part(self._status, keys, runs, Status.PENDING)

    def values(self, name: str, keys: Sequence[str], runs: int) -> Floats:
        """Likewise, of one variable. It is NaN unless the learner answered."""
        if name not in self._numbers:
            return np.full((len(keys), runs), np.nan)
        values = self._part(self._numbers[name], keys, runs, np.nan)
        return np.where(self.status(keys, runs) == Status.OK, values, np.nan)

    def _part(self, array: Any, keys: Sequence[str], runs: int, lacking: Any) -> Any:
        rows = np.array([self._rows.get(key, -1) for key in keys], int)
        part = np.full((len(keys), runs), lacking, array.dtype)
        part[rows >= 0, : array.shape[1]] = array[rows[rows >= 0], :runs]
        return part

    def names_with_values(self, key: str) -> set[str]:
        row = self._rows[key]
        return {name for name, values in self._numbers.items() if not np.isnan(values[row]).all()}

    def make_room(self, keys: Sequence[str], runs: int) -> Indices:
        """Give the rows of these keys. Growing once is cheaper than growing batch by batch."""
        rows = np.array([self._rows.setdefault(key, len(self._rows)) for key in keys], int)
        more = [(0, max(x, 0)) for x in np.subtract((len(self._rows), runs), self._status.shape)]
        if np.any(more):
            self._note = np.pad(self._note, more)
            for name, values in self._numbers.items():
                self._numbers[name] = np.pad(values, more, constant_values=np.nan)
            self._status = np.pad(self._status, more, constant_values=Status.PENDING)
        return rows

    def add(self, records: Records) -> None:
        """Take the trials that are not finished here already."""
        rows = self.make_room(records.keys, int(records.run.max(initial=-1)) + 1)[records.row]
        new = ~is_finished(self._status[rows, records.run]) & (records.status != Status.PENDING)
        where = rows[new], records.run[new]
        givers = np.unique(where[0]).tolist()
        for name in records.numbers:
            if name not in self._numbers:
                self._numbers[name] = np.full(self._status.shape, np.nan)
            self._givers.setdefault(name, set()).update(givers)
        for name, values in self._numbers.items():
            values[where] = records.numbers[name][new] if name in records.numbers else np.nan
        codes = np.array([self._texts.setdefault(x, len(self._texts)) for x in records.texts], int)
        self._note[where] = codes[records.note[new]]
        for at, scores in records.scores.items():
            if new[at]:
                self._scores[int(rows[at]), int(records.run[at])] = scores
        # Last, so that an interruption leaves it pending.
        self._status[where] = records.status[new]

    def dataset(self, outline: Outline) -> xr.Dataset:
        """The trials that an outline names."""
        rows, runs = self.make_room(outline.keys, outline.runs), outline.runs
        arrays, texts = self._variables(outline, (rows, slice(runs)))
        dataset = outline.empty_dataset().assign(
            {name: (outline.dims, v.reshape(outline.shape), a) for name, (v, a) in arrays.items()}
        )
        dataset = dataset.assign_coords(note_text=("note_id", texts))
        scores = {
            (*divmod(position, outline.shape[-2]), run): self._scores[row, run]
            for position, row in enumerate(rows.tolist() if self._scores else ())
            for run in range(runs)
            if (row, run) in self._scores
        }
        sizes = dict(zip(outline.dims, outline.shape, strict=True))
        return with_scores(dataset, sizes, scores) if scores else dataset

    def table(self, outline: Outline) -> xr.Dataset:
        """Those of an outline's trials that were run, along the one dimension ``trial``.

        This suits a search, where each key has its own number of runs. ``row`` is the key's place.
        """
        import xarray as xr

        row, run = np.nonzero(self.status(outline.keys, outline.runs) != Status.PENDING)
        rows = np.array([self._rows.get(key, 0) for key in outline.keys])[row]
        arrays, texts = self._variables(outline, (rows, run))
        return xr.Dataset(
            {name: ("trial", *each) for name, each in arrays.items()},
            {"row": ("trial", row), "run": ("trial", run), "note_text": ("note_id", texts)},
            {"outline": json.dumps(attrs.asdict(outline), default=str)},
        )

    def _variables(
        self, outline: Outline, cells: tuple[Indices, Any]
    ) -> tuple[dict[str, Any], Any]:
        """The values and attributes of each variable at these cells, and their notes' texts."""
        rows, status = set(cells[0].tolist()), self._status[cells]
        given = {name for name, givers in self._givers.items() if not givers.isdisjoint(rows)}
        declared = [name for name in outline.variables if name in given or name in outline.expected]
        described = {name: outline.variables[name] for name in declared}
        for name in sorted(given - {*declared, *_TIMES}):
            described[name] = {"long_name": name.replace("_", " ")}
        arrays: dict[str, Any] = {}
        for name, attributes in (described | _TIMES).items():
            known = self._numbers.get(name)
            values = np.full(status.shape, np.nan) if known is None else known[cells]
            arrays[recorded_name(name, outline.coords)] = values, attributes

        flags = {
            "flag_values": np.array(list(Status), np.int8),
            "flag_meanings": " ".join(each.name.lower() for each in Status),
        }
        arrays["status"] = status, {"long_name": "status", **flags}
        # Sorted, so that the codes don't depend on the order in which trials finished.
        note, texts = self._note[cells], np.array(list(self._texts), object)
        used = np.union1d([0], np.flatnonzero(np.bincount(note.ravel())))
        used = used[np.argsort(texts[used])]
        recoded = np.zeros(len(texts), np.int32)
        recoded[used] = np.arange(len(used))
        arrays["note"] = recoded[note], {"long_name": "index into note_text"}
        return arrays, texts[used]
