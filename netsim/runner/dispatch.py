"""The coordinator's side: cutting work into batches, and trying again when a worker dies."""

from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any

import attrs

from netsim.errors import InputError
from netsim.fingerprints.content import file_digest
from netsim.results.records import Records, Status
from netsim.runner.batch import (
    MissingFiles,
    Piece,
    Report,
    Task,
    pack,
    report_on,
    run_batch,
    run_packed,
)
from netsim.runner.outcomes import Outcome, Rules
from netsim.runner.workers import Workers
from netsim.scenario.model import Scenario

Batch = list[Piece]

_BATCH_SECONDS = 0.2
# loky's, Dask's and the standard library's errors for a lost worker share no class.
_DEATHS = {"BrokenExecutor", "BrokenProcessPool", "KilledWorker"}
_DIED = "the worker died twice in this trial: it crashed, or was killed, perhaps for lack of memory"


@attrs.define
class Dispatch:
    """Runs one task on many pieces. They take turns, so a partial study covers every point."""

    task: Task
    scenario: Scenario
    rules: Rules
    workers: Workers
    _queue: deque[Piece] = attrs.Factory(deque)
    _retries: deque[Batch] = attrs.Factory(deque)
    _in_flight: dict[Future[list[Report]], Batch] = attrs.Factory(dict)
    _seconds: dict[int, float] = attrs.Factory(dict)
    _latest_seconds: float = _BATCH_SECONDS
    _deaths: Counter[tuple[int, int]] = attrs.Factory(Counter)

    def records(self, pieces: Iterable[Piece]) -> Generator[list[Records]]:
        """The records of the trials, as they finish."""
        self._queue.extend(pieces)
        try:
            while self._queue or self._retries or self._in_flight:
                self._fill()
                finished, _ = wait(self._in_flight, timeout=1, return_when=FIRST_COMPLETED)
                self._check_files()
                yield [each for future in finished for each in self._collect(future)]
        finally:
            for future in self._in_flight:
                future.cancel()

    def _fill(self) -> None:
        while len(self._in_flight) < self.workers.capacity() and (self._retries or self._queue):
            self._submit(self._retries.popleft() if self._retries else self._next_batch())

    def _next_batch(self) -> Batch:
        batch, left = [], _BATCH_SECONDS
        for _ in range(len(self._queue)):
            piece = self._queue.popleft()
            # A point's first trial shows how many more will fit in a batch.
            known = self._seconds.get(piece.point)
            size = max(int(left / known), 1) if known else 1
            batch.append(attrs.evolve(piece, runs=piece.runs[:size]))
            if size < len(piece.runs):
                self._queue.append(attrs.evolve(piece, runs=piece.runs[size:]))
            left -= len(batch[-1].runs) * (known or max(self._latest_seconds, 0.005))
            if left < 0.1 * _BATCH_SECONDS:
                break
        return batch

    def _submit(self, batch: Batch, *, with_files: bool = False) -> None:
        work = self.task, self.rules, [(each, self.scenario.points[each.point]) for each in batch]
        future: Future[list[Report]]
        if self.workers.executor is None:
            future = Future()
            future.set_result(run_batch(*work))
        else:
            files = self.scenario.files
            sent = {str(path): path.read_bytes() for path in files if with_files}
            try:
                packed = pack(work, files)
            except Exception as error:
                message = f"a component cannot be sent to a worker ({error}); use one worker"
                raise InputError(message) from None
            try:
                future = self.workers.executor.submit(run_packed, packed, sent)
            except BrokenExecutor as error:
                raise InputError(f"the executor takes no more work: {error}") from None
        self._in_flight[future] = batch

    def _collect(self, future: Future[list[Report]]) -> Iterator[Records]:
        batch = self._in_flight.pop(future)
        try:
            reports = future.result()
        except MissingFiles:
            self._submit(batch, with_files=True)
            return
        except Exception as error:
            if not _DEATHS & {each.__name__ for each in type(error).__mro__}:
                cause = f"{type(error).__name__}: {error}"
                raise InputError(f"a worker could not run its trials: {cause}") from error
            yield from self._after_death(batch)
            return
        self._queue.extendleft(batch[len(reports) :])
        for piece, report in zip(batch, reports, strict=False):
            self._latest_seconds = self._seconds[piece.point] = report.seconds / report.done
            if report.done < len(piece.runs):
                self._queue.append(attrs.evolve(piece, runs=piece.runs[report.done :]))
            yield from report.records

    def _after_death(self, batch: Batch) -> Iterator[Records]:
        """Halve the batch until the trial that kills its worker, if one does, stands alone."""
        piece = batch[0]
        if len(batch) > 1:
            self._retries.extend(_halves(batch))
        elif len(piece.runs) > 1:
            self._retries.extend([attrs.evolve(piece, runs=runs)] for runs in _halves(piece.runs))
        else:
            trial = piece.point, int(piece.runs[0])
            self._deaths[trial] += 1
            if self._deaths[trial] < 2:
                self._retries.append(batch)
            else:
                failures = [Outcome(Status.FAILED, notes=[_DIED]) for _ in piece.learners]
                yield from report_on(piece, [failures], 0).records

    def _check_files(self) -> None:
        for path, digest in self.scenario.files.items():
            if path.exists() and file_digest(path) != digest:
                raise InputError(f"{path} changed during the run")


def _halves(items: Any) -> tuple[Any, Any]:
    return items[: len(items) // 2], items[len(items) // 2 :]
