"""The coordinator's side: cutting work into batches, and trying again when a worker dies."""

import uuid
from collections import Counter, deque
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

import numpy as np

from netsim.errors import InputError
from netsim.files import file_digest
from netsim.fingerprints.code import code_of, is_imported
from netsim.results import identity
from netsim.results.outline import Outline
from netsim.results.store import Status
from netsim.runner import batch as worker
from netsim.runner.batch import Batch, Report, Task, Work
from netsim.runner.outcomes import Outcome, Rules
from netsim.runner.workers import Workers
from netsim.scenario.model import Scenario

_BATCH_SECONDS, _MOST_TRIALS = 0.2, 5000
# loky's, Dask's and the standard library's errors for a lost worker share no class.
_DEATHS = {"BrokenExecutor", "BrokenProcessPool", "KilledWorker"}
_DIED = "the worker died twice in this trial: it crashed, or was killed, perhaps for lack of memory"


class Dispatch:
    """Runs a study's work on its workers, in batches of about a fifth of a second."""

    def __init__(self, scenario: Scenario, outline: Outline, workers: Workers) -> None:
        self.scenario, self.workers = scenario, workers
        self._study = uuid.uuid4().hex
        self._keys = np.reshape(outline.keys, (len(scenario.points), -1)).tolist()
        imported = filter(is_imported, scenario.entries) if workers.executor else ()
        self._codes = {each: code_of(each, as_loaded=False) for each in imported}

    def reports(self, task: Task, rules: Rules, work: Work) -> Generator[Report]:
        """Reports on all the work, as it finishes."""
        self._task, self._rules = task, rules
        self._queue, self._retries = deque([work] * bool(len(work))), deque[Work]()
        self._in_flight: dict[Future[Report], Batch] = {}
        self._seconds = np.full(len(self.scenario.points), np.nan)
        self._latest_seconds = _BATCH_SECONDS
        self._deaths = Counter[tuple[int, int]]()
        try:
            while self._queue or self._retries or self._in_flight:
                self._fill()
                finished, _ = wait(self._in_flight, timeout=1, return_when=FIRST_COMPLETED)
                self._check_files()
                yield from filter(None, map(self._collect, finished))
        finally:
            for future in self._in_flight:
                future.cancel()

    def close(self) -> None:
        """Let go of the last graph and operator, if trials ran in this thread."""
        vars(worker.this_thread).clear()

    def _fill(self) -> None:
        capacity = self.workers.capacity()
        while len(self._in_flight) < capacity and (self._retries or self._queue):
            self._submit(self._batch(self._retries.popleft() if self._retries else self._next()))

    def _next(self) -> Work:
        work = self._queue.popleft()
        # A point's first trial shows how many more will fit in a batch.
        guess = max(self._latest_seconds, 0.005)
        seconds = np.nan_to_num(self._seconds[work.points[:_MOST_TRIALS]], nan=guess)
        size = max(int(seconds.cumsum().searchsorted(_BATCH_SECONDS)), 1)
        if size < len(work):
            self._queue.appendleft(work[size:])
        return work[:size]

    def _batch(self, work: Work) -> Batch:
        points = np.unique(work.points).tolist()
        return Batch(
            study=self._study,
            task=self._task,
            rules=self._rules,
            work=work,
            points={index: self.scenario.points[index] for index in points},
            keys={index: self._keys[index] for index in points},
            numerics=identity.NUMERICS,
            codes=self._codes,
        )

    def _submit(self, batch: Batch, *, with_files: bool = False) -> None:
        future: Future[Report]
        if self.workers.executor is None:
            future = Future()
            future.set_result(worker.run_batch(batch))
        else:
            files = self.scenario.files
            sent = {str(path): path.read_bytes() for path in files if with_files}
            try:
                packed = worker.pack(batch, files)
            except Exception as error:
                message = f"a component cannot be sent to a worker ({error}); use one worker"
                raise InputError(message) from None
            try:
                future = self.workers.executor.submit(worker.run_packed, packed, sent)
            except BrokenExecutor as error:
                raise InputError(f"the executor takes no more work: {error}") from None
        self._in_flight[future] = batch

    def _collect(self, future: Future[Report]) -> Report | None:
        batch = self._in_flight.pop(future)
        try:
            report = future.result()
        except worker.MissingFiles:
            self._submit(batch, with_files=True)
            return None
        except Exception as error:
            if _DEATHS & {each.__name__ for each in type(error).__mro__}:
                return self._after_death(batch)
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            raise InputError(
                f"a worker could not run its trials: {cause}. "
                "Every worker needs the same netsim and plugins as this process"
            ) from error
        done = len(report.seconds)
        points = batch.work.points[:done]
        counts = np.bincount(points)
        self._seconds[points] = np.bincount(points, report.seconds)[points] / counts[points]
        self._latest_seconds = report.seconds[-1]
        if done < len(batch.work):
            self._queue.appendleft(batch.work[done:])
        return report

    def _after_death(self, batch: Batch) -> Report | None:
        """Halve the batch until the trial that kills its worker, if one does, stands alone."""
        work = batch.work
        if len(work) > 1:
            self._retries += [work[: len(work) // 2], work[len(work) // 2 :]]
            return None
        trial = int(work.points[0]), int(work.runs[0])
        self._deaths[trial] += 1
        if self._deaths[trial] < 2:
            self._retries.append(work)
            return None
        failures = [Outcome(Status.FAILED, notes=[_DIED]) for _ in range(work.learners.sum())]
        return worker.report_on(batch, [(failures, None)], [0.0])

    def _check_files(self) -> None:
        for path, digest in self.scenario.files.items():
            if path.exists() and file_digest(path) != digest:
                raise InputError(f"{path} changed during the run")
