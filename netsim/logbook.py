"""Collecting the numbers and warnings that components give off during a trial."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import attrs

from netsim.errors import NetsimWarning


@attrs.define
class Logbook:
    """Within ``with``, this thread's numbers and, under ``trial_conditions``, its warnings."""

    recorded: dict[str, float] = attrs.Factory(dict)
    notes: list[str] = attrs.Factory(list)
    _token: Any = None

    def __enter__(self) -> "Logbook":
        self._token = _current.set(self)
        return self

    def __exit__(self, *error: object) -> None:
        _current.reset(self._token)


_current: ContextVar[Logbook | None] = ContextVar("logbook", default=None)


def record(name: str, value: float) -> None:
    """Store a number with the current trial, as the dataset's variable ``name``.

    Outside a trial this does nothing, so a component can be called on its own.

    >>> netsim.record("iterations", 12)
    """
    if not name.isidentifier():
        raise ValueError(f"a recorded number needs a name like 'edge_count', got {name!r}")
    if (logbook := _current.get()) is not None:
        logbook.recorded[name] = float(value)


_lock = threading.Lock()
_conditions = ExitStack()
_threads_inside = 0


@contextmanager
def trial_conditions() -> Iterator[None]:
    """Send warnings to the current ``Logbook``, and hold BLAS to one thread.

    One thread keeps workers from competing, and makes rounding the same however many there are.
    Both settings belong to the process, so the first thread in sets them, the last out undoes.
    """
    global _threads_inside
    with _lock:
        if not _threads_inside:
            _conditions.enter_context(_thread_pools().limit(limits=1))
            _conditions.enter_context(warnings.catch_warnings())
            _divert_warnings()
        _threads_inside += 1
    try:
        yield
    finally:
        with _lock:
            _threads_inside -= 1
            if not _threads_inside:
                _conditions.close()


@contextmanager
def noted() -> Iterator[Logbook]:
    """Work as in a trial, outside a study. Each distinct note is warned of afterwards."""
    logbook = Logbook()
    try:
        with trial_conditions(), logbook:
            yield logbook
    finally:
        logbook.notes[:] = dict.fromkeys(logbook.notes)
        for note in logbook.notes:
            warnings.warn(note, NetsimWarning, stacklevel=4)


def _divert_warnings() -> None:
    show = warnings.showwarning

    def divert(message: Any, *where: Any, **more: Any) -> None:
        if (logbook := _current.get()) is None:
            show(message, *where, **more)
        else:
            logbook.notes.append(str(message))

    warnings.showwarning = divert
    for category in (UserWarning, RuntimeWarning):
        warnings.simplefilter("always", category)
    for about_code in (DeprecationWarning, FutureWarning, ResourceWarning):
        warnings.simplefilter("ignore", about_code)


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (scipy has its own BLAS, and only a loaded one is limited)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
