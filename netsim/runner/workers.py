"""Where batches run: in this process, in local processes, or on an executor such as Dask's."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

import attrs

from netsim.errors import InputError

_ENVIRONMENT = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")},
    # A fresh glibc process hands each block of a signal back to the system, and faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}


@attrs.define
class Workers:
    """An executor (``None`` is this process), and how many batches it may have at once."""

    executor: Executor | None
    capacity: Callable[[], int]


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
        with _dask_client(scheduler) as client:
            # Two batches for each thread hide the round trip, and the cluster may grow.
            threads = _now_and_then(lambda: count or sum(client.nthreads().values()))
            yield Workers(client.get_executor(pure=False), lambda: 2 * max(threads(), 1))
    elif executor:
        size = count or getattr(executor, "_max_workers", None) or cpu_count()
        yield Workers(executor, lambda: 2 * size)
    elif (size := min(count or cpu_count(), trials)) <= 1:
        yield IN_PROCESS
    else:
        with LocalProcesses() as processes:
            yield Workers(processes, lambda: size)


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install netsim with its extra, cluster") from None
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _now_and_then(ask: Callable[[], int]) -> Callable[[], int]:
    answer, expiry = 0, 0.0

    def recent() -> int:
        nonlocal answer, expiry
        if time.monotonic() >= expiry:
            answer, expiry = ask(), time.monotonic() + 2
        return answer

    return recent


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
        self._latest[pool] = pool.submit(function, *arguments, **keywords)
        return self._latest[pool]

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for pool, latest in self._latest.items():
            pool.shutdown(wait=not latest.done(), kill_workers=not latest.done())
        self._latest.clear()


def _serve(coordinator: int) -> None:
    """Leave Ctrl-C to the coordinator, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == coordinator:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
