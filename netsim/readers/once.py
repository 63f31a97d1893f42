"""Doing slow work once, and giving its warnings on every use, so that each trial has its notes."""

import threading
import warnings
from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from netsim.readers.files import existing_file

Reader = TypeVar("Reader", bound=Callable[..., Any])

# One lock for all, since catching warnings changes the state of the whole process.
_working = threading.RLock()


class Once:
    """A piece of work that is done at the first call. Every call gives its warnings."""

    def __init__(self) -> None:
        self._done: tuple[Any, list[Any]] | None = None

    def __call__(self, work: Callable[[], Any]) -> Any:
        with _working:
            if self._done is None:
                with warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always", UserWarning)
                    self._done = work(), [each.message for each in caught]
        result, notes = self._done
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return result


def read_once(reader: Reader) -> Reader:
    """Keep what ``reader(path, ...)`` gave for the last few files, until a file changes.

    Callers share the result, and must copy it before they change it. The other arguments must be
    hashable.
    """
    kept = lru_cache(maxsize=16)(lambda *key, **options: Once())

    @wraps(reader)
    def read(path: str | Path, *args: Any, **options: Any) -> Any:
        file = existing_file(path).absolute()
        status = file.stat()
        with _working:
            once = kept(file, status.st_size, status.st_mtime_ns, *args, **options)
        return once(lambda: reader(file, *args, **options))

    return cast(Reader, read)
