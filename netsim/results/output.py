"""A study's place on disk: the result file, and the journal and lock beside it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.errors import InputError
from netsim.files import refuse_to_replace
from netsim.results.journal import Attempt, Journal
from netsim.results.migration import with_current_hashes
from netsim.results.outline import Outline
from netsim.results.storage import open_results, save_dataset
from netsim.results.store import Records, Status, Store, is_finding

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
        if os.name == "posix":  # Before it is free, or the next run's lock could be removed.
            path.unlink(missing_ok=True)
        lock.release()
        if os.name != "posix":  # Windows removes no file that is open.
            with suppress(OSError):
                path.unlink()


@attrs.define
class Output:
    """Keeps a study's trials on disk, and never lets go of stored ones without leave."""

    path: Path
    outline: Outline
    store: Store
    overwrite: bool
    _journal: Journal = attrs.field(init=False)
    _earlier: list[Attempt] = attrs.field(init=False)
    _displaces: bool = False
    """Whether there are stored trials that the new file will not hold as they are."""
    _redone: list[tuple[str, Any]] = attrs.Factory(list)
    """The keys and runs of stored findings that are computed again, to keep more of them."""

    def resume(self, used: Sequence[Any]) -> None:
        """Put what is stored in the store. ``used`` are the scenario's classes and objects."""
        restate = partial(with_current_hashes, used=used)
        self._journal = Journal(self.path)
        self._earlier = self._journal.attempts(restate)
        if self.path.exists():
            try:
                stored = _stored(self.path, restate)
            except InputError as error:
                if not self.overwrite:
                    way_out = "choose another output, or replace it with --overwrite"
                    raise InputError(f"{error}; {way_out}") from None
                self._displaces = True
            else:
                self._take(stored, self.path)
        for attempt in self._earlier:
            self._take(attempt, self._journal.path)

    def _take(self, attempt: Attempt, holder: Path) -> None:
        if attempt.outline is not None:
            lost, causes = self._losses(attempt.outline, attempt.records)
            if lost and not self.overwrite:
                raise InputError(
                    f"{holder} holds {lost:,} trials that this run would drop or replace: "
                    f"{'; '.join(causes)}. Choose another output, or give --overwrite"
                )
            self._displaces |= bool(lost or self._redone)
            if attempt.records and not set(self.outline.keys).isdisjoint(attempt.outline.keys):
                self.outline.add_versions(attempt.outline)
        for records in attempt.records:
            self.store.add(records)

    def _losses(self, old: Outline, batches: list[Records]) -> tuple[int, list[str]]:
        """How many of an earlier study's findings have no place in this one, and why."""
        theirs, runs, wanted = Store(), self.outline.runs, set(self.outline.keys)
        for records in batches:
            theirs.add(records)
        found = is_finding(theirs.status(old.keys, old.runs))
        lost = found & (np.arange(old.runs) >= runs)
        causes = [f"runs was {old.runs} and is now {runs}"] if lost.any() else []
        alike: dict[str, list[Any]] = {}
        for each in self.outline.identities:
            alike.setdefault(each.answer_key, []).append(each)
        orphans = []
        for row, was in enumerate(old.identities):
            if was.key not in wanted and found[row].any():
                held = theirs.names_with_values(was.key)
                heirs = [x for x in alike.get(was.answer_key, ()) if not x.differences(was, held)]
                if heirs:
                    self._redone.append((heirs[0].key, np.flatnonzero(found[row, :runs])))
                else:
                    lost[row] = found[row]
                    orphans.append((was, held))
        if orphans:
            (was, held), every = orphans[0], self.outline.identities
            same = [each for each in every if each.answer["learner"] == was.answer["learner"]]
            nearest = min((each.differences(was, held) for each in same or every), key=len)
            causes += nearest
        return int(lost.reshape(-1, *old.shape[-2:]).any(axis=1).sum()), causes

    def begin(self) -> None:
        self._journal.begin(self.outline, self._earlier)
        self._earlier = []

    def append(self, records: Records) -> None:
        self._journal.append(records)

    def abandon(self) -> None:
        self._journal.remove_attempt()

    def save(self, results: xr.Dataset) -> bool:
        """Write the dataset, unless it would displace stored trials and is not whole."""
        status = results.status.values
        if self._displaces and not is_finding(status).any():
            self.abandon()
            return False
        regained = self.overwrite or all(
            is_finding(self.store.status([key], self.outline.runs)[0, runs]).all()
            for key, runs in self._redone
        )
        if self._displaces and ((status == Status.PENDING).any() or not regained):
            return False
        try:
            save_dataset(results, self.path)
        except InputError as error:
            raise InputError(f"{error}\nNo trial is lost: mend that, and run again") from None
        self._journal.remove()
        return True


def _stored(output: Path, restate: Any = dict) -> Attempt:
    dataset = open_results(output)
    try:
        outline = Outline.of_dataset(dataset.assign_attrs(restate(dataset.attrs)))
        if dataset.status.size == len(outline.keys) * outline.settings["runs"]:
            return Attempt(outline, [Records.of_dataset(dataset, outline)])
    except (KeyError, ValueError, AttributeError):
        pass
    raise InputError(f"{output} is not a result as netsim run left it")


def current_results(output: Path) -> xr.Dataset:
    """A study's results as they stand, with those of a run that is under way or was killed."""
    journal = Journal(output)
    attempts = journal.attempts()
    # An attempt that has finished nothing yet doesn't hide a result.
    outlines = [x.outline for x in attempts if x.outline and (x.records or not output.exists())]
    if not outlines:
        if journal.path.exists() and not output.exists():
            raise InputError(f"{journal.path} is damaged; run the study again to mend it")
        return open_results(output)
    with suppress(InputError):  # There is no file yet, or it is one that the run will overwrite.
        attempts.insert(0, _stored(output))
    store = Store()
    for records in (each for attempt in attempts for each in attempt.records):
        store.add(records)
    results = store.dataset(outlines[-1])
    results.encoding["source"] = str(journal.output)
    return results
