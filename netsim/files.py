"""Hashing files, and writing them whole or not at all."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from netsim.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

HASHED: dict[str, Path] = {}
"""Where this process last found a file with each hash."""


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, which is read again only if it was touched."""
    status = path.stat()
    digest = _file_digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    HASHED[digest] = path
    return digest


@cache
def _file_digest(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def name_within(folder: Path, path: Path) -> str:
    """A file's place in a folder, or only its name if it lies elsewhere."""
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name


def path_from(folder: Path, path: Path) -> str | None:
    """The way from a folder to a path, unless it would spell out where a user's files lie."""
    try:
        common = Path(os.path.commonpath([folder, path]))
    except ValueError:  # They are on different drives.
        return None
    if common != folder and common in (Path(common.anchor), *Path.home().parents):
        return None
    return Path(os.path.relpath(path, folder)).as_posix()


def combined(parts: Iterable[str]) -> str:
    """The SHA-256 of several texts."""
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a file beside ``path`` to write. It takes its place only once it is whole, on disk."""
    path = path.resolve()
    partial = path.with_name(f".partial.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        if partial.is_file():
            partial.unlink()


def refuse_to_replace(path: Path, overwrite: bool) -> None:
    """Raise ``InputError`` if writing ``path`` would replace something without leave."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another output, or replace it with --overwrite")


def write_csv(table: pd.DataFrame, destination: Path | TextIO) -> None:
    """Write a table without its index, so that users' text stays text."""
    texts = table.select_dtypes(exclude=["number", "bool"])
    table = table.assign(**{name: texts[name].map(_as_text) for name in texts})
    table.rename(columns=_as_text).to_csv(destination, index=False)


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts as a formula does, unless an apostrophe leads."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
