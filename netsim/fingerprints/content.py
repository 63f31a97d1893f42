"""Hashes of files and of values."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, which is read again only if it was touched."""
    status = path.stat()
    return _file_digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _file_digest(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def value_digest(value: object) -> str:
    """The SHA-256 of an object in memory, such as a data frame."""
    import cloudpickle

    return hashlib.sha256(cloudpickle.dumps(value)).hexdigest()


def combined(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()
