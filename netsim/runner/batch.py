"""A worker's side: a batch of trials in, their records out."""

import io
import math
import pickle
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any

import attrs
import cloudpickle
import numpy as np

from netsim.fingerprints.content import file_digest
from netsim.logbook import trial_conditions
from netsim.results.records import Records
from netsim.runner.outcomes import Outcome, Rules
from netsim.scenario.model import Learner, Point
from netsim.values.arrays import Indices

Task = Callable[[Point, Sequence[Learner], int, Rules], list[Outcome]]

# A batch reports by then, whatever is left in it, so that a kill costs little.
_DEADLINE_SECONDS = 1.0


@attrs.frozen(eq=False)
class Piece:
    """Some runs of some learners at one point, all by position."""

    point: int
    learners: tuple[int, ...]
    runs: Indices


@attrs.frozen(eq=False)
class Report:
    """The first ``done`` runs of a piece: each learner's records, and how long they took."""

    done: int
    seconds: float
    records: list[Records]


def run_batch(task: Task, rules: Rules, work: Sequence[tuple[Piece, Point]]) -> list[Report]:
    """Report on the pieces in order, as far as the deadline allows, and on one trial at least."""
    reports, deadline = [], perf_counter() + _DEADLINE_SECONDS
    with trial_conditions():
        for piece, point in work:
            learners = [point.learners[index] for index in piece.learners]
            trials, start = [], perf_counter()
            for run in piece.runs.tolist():
                trials.append(task(point, learners, run, rules))
                if perf_counter() > deadline:
                    break
            reports.append(report_on(piece, trials, perf_counter() - start))
            if perf_counter() > deadline:
                break
    return reports


def report_on(piece: Piece, trials: list[list[Outcome]], seconds: float) -> Report:
    records = []
    for learner, outcomes in zip(piece.learners, zip(*trials, strict=True), strict=True):
        names = {name: None for outcome in outcomes for name in outcome.figures}
        records.append(
            Records(
                point=piece.point,
                learner=learner,
                runs=piece.runs[: len(trials)],
                status=np.array([each.status for each in outcomes], np.int8),
                notes=["\n".join(dict.fromkeys(each.notes)) for each in outcomes],
                figures={
                    name: np.array([each.figures.get(name, math.nan) for each in outcomes])
                    for name in names
                },
                kept=[each.kept for each in outcomes],
                refused=all(each.refused for each in outcomes),
            )
        )
    return Report(len(trials), seconds, records)


class MissingFiles(Exception):
    """A worker lacks a data file, and must be sent it."""


def pack(batch: Any, files: Mapping[Path, str]) -> bytes:
    """Pickle a batch, plugin classes included, with each data file as its path and hash."""

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, value: Any) -> Any:
            return (
                (str(value), files[value]) if isinstance(value, Path) and value in files else None
            )

    buffer = io.BytesIO()
    (Packer if files else cloudpickle.Pickler)(buffer).dump(batch)
    return buffer.getvalue()


def run_packed(packed: bytes, sent: Mapping[str, bytes]) -> list[Report]:
    """Run a packed batch, on the original data files or else on copies, ``sent`` by path."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, file: tuple[str, str]) -> Path:
            return _local_file(Path(file[0]), file[1], sent.get(file[0]))

    return run_batch(*Unpacker(io.BytesIO(packed)).load())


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
