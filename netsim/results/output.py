"""A study's place on disk: the result file, and the journal and lock beside it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from netsim.errors import InputError
from netsim.results.journal import Journal
from netsim.results.storage import open_results, refuse_to_replace
from netsim.results.table import Table

if TYPE_CHECKING:
    import xarray as xr


@contextmanager
def claimed(output: Path) -> Iterator[None]:
    """Hold an output against other runs. The system frees it if this process is killed."""
    from filelock import FileLock, Timeout

    refuse_to_replace(output, overwrite=True)
    path = output.with_name(f".{output.name}.lock")
    lock = FileLock(path, blocking=False)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is writing {output}") from None
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from None
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
        lock.release()


def resume(table: Table, output: Path, overwrite: bool) -> bool:
    """Fill ``table`` with the stored trials that it can use. Tell whether there are others."""
    journal = Journal(output)
    others = [_take(table, attempt, journal.path, overwrite) for attempt in journal.tables()]
    if not output.exists():
        return any(others)
    try:
        stored = _stored_table(output)
    except InputError as error:
        if overwrite:
            return True
        raise InputError(
            f"{error}; choose another output, or replace it with --overwrite"
        ) from None
    return _take(table, stored, output, overwrite) or any(others)


def _stored_table(output: Path) -> Table:
    dataset = open_results(output)
    try:
        table = Table.from_dataset(dataset)
        settings = table.layout.settings
        whole = table.shape == (
            len(settings["points"]),
            len(settings["learners"]),
            settings["runs"],
        )
    except (KeyError, ValueError):
        whole = False
    if not whole:
        raise InputError(f"{output} is not a result as netsim run left it")
    return table


def _take(table: Table, stored: Table, holder: Path, overwrite: bool) -> bool:
    lost, causes = table.would_lose(stored)
    if lost and not overwrite:
        raise InputError(
            f"{holder} holds {lost:,} trials that this run would drop or replace: "
            f"{'; '.join(causes)}. Choose another output, or give --overwrite"
        )
    table.adopt(stored)
    return bool(lost)


def current_results(output: Path) -> xr.Dataset:
    """A study's results as they stand, with those of a run that is under way or was killed."""
    attempts = Journal(output).tables()
    try:
        if (table := next(attempts, None)) is None:
            return open_results(output)
        for earlier in attempts:
            table.adopt(earlier)
    except InputError:
        if Journal(output).path.exists():
            raise
        return open_results(output)  # The run has just finished.
    with suppress(InputError):  # There is no file yet, or it is one that the run will overwrite.
        table.adopt(_stored_table(output))
    return table.to_dataset()
