"""A worker's side: a batch of trials in, their records out."""

import io
import math
import pickle
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import attrs
import cloudpickle
import numpy as np
from numpy.typing import NDArray

from netsim import progress_bar
from netsim.errors import InputError
from netsim.files import file_digest
from netsim.fingerprints.code import code_of
from netsim.logbook import trial_conditions
from netsim.memory import keep_freed_memory
from netsim.results import identity
from netsim.results.store import Records, Status
from netsim.runner.outcomes import Ending, Rehearsal, Rules
from netsim.trial.learning import Learner
from netsim.trial.sources import Shared
from netsim.trial.trial import Point, Trial
from netsim.values.arrays import Indices

Task = Callable[[Trial, Sequence[Learner], Rules, Shared], Ending]

# A batch reports by then, whatever is left in it, so that a kill costs little.
_DEADLINE_SECONDS = 1.0

this_thread = threading.local()
"""The ``study`` that it last worked on, and what that study's points have ``shared``."""


@attrs.frozen(eq=False)
class Work:
    """Trials in order: each one's point and run, and which learners it is for."""

    points: Indices
    runs: Indices
    learners: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, part: Any) -> "Work":
        return Work(self.points[part], self.runs[part], self.learners[part])


@attrs.frozen(eq=False, kw_only=True)
class Batch:
    """Work, with all that a worker needs for it. The dicts are by point."""

    study: str
    task: Task
    rules: Rules
    work: Work
    points: Mapping[int, Point]
    keys: Mapping[int, list[str]]
    numerics: int
    codes: Mapping[type, str]
    """The code of each class that a worker imports for itself."""


class Failure(NamedTuple):
    point: int
    learner: int
    run: int
    note: str
    refused: bool


@attrs.frozen(eq=False)
class Report:
    """On the first trials of a batch: one for each of ``seconds``."""

    seconds: list[float]
    records: Records
    finished: list[int]
    """The point of each trial that has records."""
    failures: list[Failure]
    rehearsals: dict[int, Rehearsal]


def run_batch(batch: Batch) -> Report:
    """Report on the trials in order, as far as the deadline allows, and on one at least."""
    if getattr(this_thread, "study", None) != batch.study:
        _require_same_numerics(batch)
        this_thread.study, this_thread.shared = batch.study, Shared()
    endings, times, work = [], [perf_counter()], batch.work
    silenced = progress_bar.shown.set(False)
    try:
        with trial_conditions():
            for index, run, wanted in zip(
                *map(np.ndarray.tolist, attrs.astuple(work)), strict=True
            ):
                point = batch.points[index]
                learners = [
                    x for x, is_wanted in zip(point.learners, wanted, strict=True) if is_wanted
                ]
                trial = Trial(point, batch.rules.seed, run)
                endings.append(batch.task(trial, learners, batch.rules, this_thread.shared))
                times.append(perf_counter())
                if times[-1] > times[0] + _DEADLINE_SECONDS:
                    break
    finally:
        progress_bar.shown.reset(silenced)
    return report_on(batch, endings, np.diff(times).tolist())


def _require_same_numerics(batch: Batch) -> None:
    other = [x.type_name for x, code in batch.codes.items() if code_of(x, as_loaded=False) != code]  # type: ignore[attr-defined]
    if other or batch.numerics != identity.NUMERICS:
        what = ", ".join(other) or "netsim"
        raise InputError(f"it has another version of {what}, which gives other numbers")


def report_on(batch: Batch, endings: list[Ending], seconds: list[float]) -> Report:
    points, runs = batch.work.points.tolist(), batch.work.runs.tolist()
    done = [at for at, (outcomes, _) in enumerate(endings) if outcomes]
    outcomes = [each for at in done for each in endings[at][0]]
    trials, learners = np.nonzero(batch.work.learners[done])
    cells = [
        (points[done[t]], k, runs[done[t]])
        for t, k in zip(trials.tolist(), learners.tolist(), strict=True)
    ]
    notes = ["\n".join(dict.fromkeys(each.notes)) for each in outcomes]
    keys, row = _distinct([batch.keys[point][learner] for point, learner, _ in cells])
    texts, note = _distinct(notes)
    records = Records(
        keys=keys,
        row=row,
        run=np.array([run for *_, run in cells], int),
        status=np.array([each.status for each in outcomes], np.int8),
        texts=texts,
        note=note,
        numbers={
            name: np.array([each.numbers.get(name, math.nan) for each in outcomes], float)
            for name in {name: None for each in outcomes for name in each.numbers}
        },
        scores={at: each.scores for at, each in enumerate(outcomes) if each.scores},
    )
    failures = [
        Failure(*cell, text, each.refused)
        for cell, text, each in zip(cells, notes, outcomes, strict=True)
        if each.status == Status.FAILED
    ]
    rehearsals = {points[at]: each for at, (_, each) in enumerate(endings) if each}
    return Report(seconds, records, [points[at] for at in done], failures, rehearsals)


def _distinct(texts: list[str]) -> tuple[list[str], Indices]:
    codes: dict[str, int] = {}
    positions = [codes.setdefault(each, len(codes)) for each in texts]
    return list(codes), np.array(positions, int)


class MissingFiles(Exception):
    """A worker lacks a data file, and must be sent it."""


def pack(batch: Batch, files: Mapping[Path, str]) -> bytes:
    """Pickle a batch, plugin classes included, with each data file as its path and hash."""

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, value: Any) -> Any:
            return (
                (str(value), files[value]) if isinstance(value, Path) and value in files else None
            )

    buffer = io.BytesIO()
    (Packer if files else cloudpickle.Pickler)(buffer).dump(batch)
    return buffer.getvalue()


def run_packed(packed: bytes, sent: Mapping[str, bytes]) -> Report:
    """Run a packed batch, on the original data files or else on copies, ``sent`` by path."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, file: tuple[str, str]) -> Path:
            return _local_file(Path(file[0]), file[1], sent.get(file[0]))

    keep_freed_memory()
    return run_batch(Unpacker(io.BytesIO(packed)).load())


def _local_file(original: Path, digest: str, content: bytes | None) -> Path:
    copy = Path(_scratch().name, digest, original.name)
    if copy.exists():
        return copy
    if content is not None:
        copy.parent.mkdir(exist_ok=True)
        # Another thread of this worker must not find half a file.
        with tempfile.NamedTemporaryFile(dir=copy.parent, delete=False) as partial:
            partial.write(content)
        return Path(partial.name).replace(copy)
    try:
        if file_digest(original) == digest:
            return original
    except OSError:
        pass
    raise MissingFiles


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="netsim-")
