"""Where batches run: in this process, in local processes, or on an executor such as Dask's."""

import logging
import math
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

import attrs

from netsim.errors import InputError, NetsimWarning
from netsim.memory import total_memory

_ENVIRONMENT = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")},
    "VECLIB_MAXIMUM_THREADS": "1",  # Apple's Accelerate, which threadpoolctl cannot limit.
}
_IDLE_WORKER_BYTES = 2.5e8
_PATIENCE_SECONDS = 5


@attrs.define
class Workers:
    """An executor (``None`` is this process), and how many batches it may have at once."""

    executor: Executor | None
    capacity: Callable[[], int]

    def fit(self, size: float) -> None:
        """Use no more local processes than can each hold a trial of this many bytes."""
        if isinstance(self.executor, LocalProcesses):
            fitting = min(self.capacity(), _fitting(size))
            self.capacity = lambda: fitting


def _fitting(size: float) -> int:
    return max(int((total_memory() - _IDLE_WORKER_BYTES) / (size + _IDLE_WORKER_BYTES)), 1)


IN_PROCESS = Workers(None, lambda: 1)


@contextmanager
def workers_for(
    count: int | None, executor: Executor | None, scheduler: str | None, trials: int
) -> Iterator[Workers]:
    """Start workers, and stop those that were started here. ``count`` defaults to all cores."""
    from loky import cpu_count

    if count is not None and count < 1:
        raise InputError(f"workers must be at least 1, got {count}")
    if executor and scheduler:
        raise InputError("give an executor or a scheduler, not both")
    if scheduler:
        with _dask_workers(scheduler, count) as workers:
            yield workers
    elif executor:
        size = count or getattr(executor, "_max_workers", None) or cpu_count()
        yield Workers(executor, lambda: 2 * size)
    elif (size := min(count or min(cpu_count(), _fitting(0)), trials)) <= 1:
        yield IN_PROCESS
    else:
        with LocalProcesses() as processes:
            yield Workers(processes, lambda: size)


@contextmanager
def _dask_workers(address: str, count: int | None) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install netsim with its extra, cluster") from None
    # Dask logs a lost connection too, and the error below says all that is needed.
    log = logging.getLogger("distributed.client")
    log.addFilter(_is_no_lost_connection)
    try:
        try:
            client = Client(address, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        with client:
            threads = _Threads(client, address)

            def capacity() -> int:
                """Two batches for each thread hide the round trip, and the cluster may grow."""
                present = threads()
                return 2 * (count or present or 1)

            try:
                yield Workers(client.get_executor(pure=False), capacity)
            except Exception:
                if client.status != "running":
                    raise _lost_scheduler(address) from None
                raise
    finally:
        log.removeFilter(_is_no_lost_connection)


def _is_no_lost_connection(record: logging.LogRecord) -> bool:
    return not record.exc_info and not record.getMessage().startswith("Failed to reconnect")


@attrs.define
class _Threads:
    """Asks a Dask cluster now and then how many threads it has, and says so if it has none."""

    client: Any
    address: str
    _count: int = 0
    _asked: float = -math.inf
    _idle_since: float = attrs.Factory(time.monotonic)

    def __call__(self) -> int:
        if (now := time.monotonic()) >= self._asked + 2:
            try:
                if self.client.status != "running":
                    raise OSError
                self._count, self._asked = sum(self.client.nthreads().values()), now
            except Exception:
                raise _lost_scheduler(self.address) from None
            if self._count:
                self._idle_since = now
            elif now > self._idle_since + _PATIENCE_SECONDS:
                message = f"the Dask scheduler at {self.address} has no workers; waiting for some"
                warnings.warn(message, NetsimWarning, stacklevel=2)
                self._idle_since = math.inf
        return self._count


def _lost_scheduler(address: str) -> InputError:
    return InputError(
        f"the Dask scheduler at {address} is lost. With an output, the finished trials are kept: "
        "run the same command again to go on"
    )


class LocalProcesses(Executor):
    """A process for each call in flight. Each is a pool of one, so a crash spares the others."""

    def __init__(self) -> None:
        self._latest: dict[Any, Future[Any]] = {}

    def submit(self, function: Any, /, *arguments: Any, **keywords: Any) -> Future[Any]:
        from loky import BrokenProcessPool, ProcessPoolExecutor

        for pool in [pool for pool, latest in self._latest.items() if latest.done()]:
            try:
                self._latest[pool] = pool.submit(function, *arguments, **keywords)
                return self._latest[pool]
            except BrokenProcessPool:
                del self._latest[pool]
        pool = ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),), env=_ENVIRONMENT)
        with _ctrl_c_held_back():
            self._latest[pool] = pool.submit(function, *arguments, **keywords)
        return self._latest[pool]

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for pool, latest in self._latest.items():
            pool.shutdown(wait=not latest.done(), kill_workers=not latest.done())
        self._latest.clear()


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A process that is started meanwhile inherits this, and so is deaf to it from its start."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    from loky.backend import resource_tracker as loky_tracker

    for tracker in (resource_tracker, loky_tracker):  # Starting one would let the signal through.
        tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(coordinator: int) -> None:
    """Leave Ctrl-C to the coordinator, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == coordinator:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
