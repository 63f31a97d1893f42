"""A study's place on disk: the result file, and the journal and lock beside it."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.errors import InputError, NetsimWarning
from netsim.files import refuse_to_replace
from netsim.results.journal import Attempt, Journal
from netsim.results.migration import with_current_hashes
from netsim.results.outline import Outline
from netsim.results.storage import is_search, open_groups, open_results, save_dataset
from netsim.results.store import Records, Store, is_finding

if TYPE_CHECKING:
    import xarray as xr

_OTHER_ROLE = {
    "": "they are those of a grid, and this is a search",
    "tuning": "no learner is tuned any more",
    "search": "they are those of a search, and this is a grid",
}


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
    store: Store
    overwrite: bool
    _journal: Journal = attrs.field(init=False)
    _journalled: list[Attempt] = attrs.field(init=False)
    _held: list[tuple[Outline, list[Records], Path]] = attrs.Factory(list)
    """What was found stored, and where."""
    _unreadable: bool = False
    _displaces: bool = False
    """Whether there are stored trials that the new file will not hold as they are."""
    _redone: list[tuple[str, Any]] = attrs.Factory(list)
    """The keys and runs of stored findings that are computed again, to keep more of them."""
    _gained: set[str] = attrs.Factory(set)
    """The variables that stored trials are known to lack."""

    def resume(self, used: Sequence[Any]) -> None:
        """Put what is stored in the store. ``used`` are the scenario's classes and objects."""
        restate = partial(with_current_hashes, used=used)
        self._journal = Journal(self.path)
        self._journalled = self._journal.attempts(restate)
        try:
            stored = _stored(self.path, restate) if self.path.exists() else []
        except InputError as error:
            if not self.overwrite:
                way_out = "choose another output, or replace it with --overwrite"
                raise InputError(f"{error}; {way_out}") from None
            stored, self._unreadable = [], True
        for attempts, holder in ((stored, self.path), (self._journalled, self._journal.path)):
            self._held += [(old, records, holder) for old, records in attempts if old]
        _store_of([x for each in (*stored, *self._journalled) for x in each.records], self.store)

    @property
    def outlines(self) -> list[Outline]:
        return [outline for outline, *_ in self._held]

    def guard(self, outlines: Sequence[Outline]) -> None:
        """Check that every stored finding has a place in the outline of its role."""
        by_role = {each.role: each for each in outlines}
        self._displaces, self._redone = self._unreadable, []
        for old, batches, holder in self._held:
            if new := by_role.get(old.role):
                lost, causes = self._losses(new, old, batches)
            else:
                lost = _trials(old, is_finding(_store_of(batches).status(old.keys, old.runs)))
                causes = [_OTHER_ROLE[old.role]]
            if lost and not self.overwrite:
                raise InputError(
                    f"{holder} holds {lost:,} {'tuning ' * (old.role == 'tuning')}trials that this "
                    f"run would drop or replace: {'; '.join(causes)}. "
                    "Choose another output, or give --overwrite"
                )
            self._displaces |= bool(lost or self._redone)
            if new and batches and (shared := set(new.keys) & set(old.keys)):
                new.add_versions(old)
                self._warn_of_gains(new, old, shared)

    def _warn_of_gains(self, new: Outline, old: Outline, shared: set[str]) -> None:
        """A built-in metric may gain a variable, and its trials stay the same trials."""
        metrics = (
            x for each in new.identities if each.key in shared for x in each.metrics.values()
        )
        lacking = {name for names in metrics for name in names or ()} - old.variables.keys()
        for name in sorted(lacking.intersection(new.expected) - self._gained):
            self._gained.add(name)
            message = (
                f"the stored trials were made before {name} existed, so it is NaN in them; "
                f"delete {self.path} to compute them again"
            )
            warnings.warn(message, NetsimWarning, stacklevel=2)

    def _losses(self, new: Outline, old: Outline, batches: list[Records]) -> tuple[int, list[str]]:
        """How many of an earlier study's findings have no place in this one, and why."""
        theirs, runs, wanted = _store_of(batches), new.runs, set(new.keys)
        found = is_finding(theirs.status(old.keys, old.runs))
        lost = found & (np.arange(old.runs) >= runs)
        causes = (
            [f"{'tune.' * bool(new.role)}runs was {old.runs} and is now {runs}"]
            if lost.any()
            else []
        )
        alike: dict[str, list[Any]] = {}
        for each in new.identities:
            alike.setdefault(each.answer_key, []).append(each)
        orphans = []
        for row, was in enumerate(old.identities):
            if was.key not in wanted and found[row].any():
                held = theirs.names_with_values(was.key)
                heirs = [x for x in alike.get(was.answer_key, ()) if not x.differences(was, held)]
                if heirs and not new.role:
                    self._redone.append((heirs[0].key, np.flatnonzero(found[row, :runs])))
                elif not heirs:
                    lost[row] = found[row]
                    orphans.append((was, held))
        if orphans:
            (was, held), every = orphans[0], new.identities
            same = [each for each in every if each.answer["learner"] == was.answer["learner"]]
            nearest = min((each.differences(was, held) for each in same or every), key=len)
            causes += nearest
        return _trials(old, lost), causes

    def begin(self, outline: Outline) -> None:
        self._journal = Journal(self.path)  # Each outline starts an attempt of its own.
        self._journal.begin(outline, self._journalled)
        self._journalled = []

    def append(self, records: Records) -> None:
        self._journal.append(records)

    def abandon(self) -> None:
        self._journal.remove_attempt()

    def save(
        self, results: xr.Dataset, groups: Mapping[str, xr.Dataset], found: bool, whole: bool
    ) -> bool:
        """Write the datasets, unless they would displace stored trials and are not whole."""
        if self._displaces and not found:
            self.abandon()
            return False
        regained = self.overwrite or all(
            is_finding(self.store.status([key], runs.max(initial=0) + 1)[0, runs]).all()
            for key, runs in self._redone
        )
        if self._displaces and not (whole and regained):
            return False
        try:
            save_dataset(results, self.path, groups)
        except InputError as error:
            raise InputError(f"{error}\nNo trial is lost: mend that, and run again") from None
        self._journal.remove()
        return True


def _trials(outline: Outline, chosen: Any) -> int:
    """How many trials have a learner among those ``chosen``, a mask over keys and runs."""
    return int(chosen.reshape(-1, *outline.shape[-2:]).any(axis=1).sum())


def _store_of(batches: list[Records], store: Store | None = None) -> Store:
    store = store or Store()
    keys = [x.keys[row] for x in batches for row in np.unique(x.row).tolist()]
    store.make_room(keys, max((int(x.run.max(initial=-1)) + 1 for x in batches), default=0))
    for records in batches:
        store.add(records)
    return store


def _stored(output: Path, restate: Any = dict) -> list[Attempt]:
    """The trials in a result file: a study's own and those of its tuning, or a search's."""
    results = open_results(output)
    try:
        if is_search(results):
            table = open_groups(output)["search"]
            outline = Outline(**json.loads(table.attrs["outline"]))
            return [Attempt(outline, [Records.of_table(table, outline)])]
        datasets = [results, *(open_groups(output).values() if "tuned" in results.attrs else ())]
        outlines = [Outline.of_dataset(x.assign_attrs(restate(x.attrs))) for x in datasets]
        if results.status.size == len(outlines[0].keys) * outlines[0].settings["runs"]:
            return [
                Attempt(outline, [Records.of_dataset(dataset, outline)])
                for dataset, outline in zip(datasets, outlines, strict=True)
            ]
    except (KeyError, ValueError, AttributeError):
        pass
    raise InputError(f"{output} is not a result as netsim run left it")


def current_results(output: Path) -> xr.Dataset:
    """A study's results as they stand, with those of a run that is under way or was killed.

    Until a first tuning is over, they are those of its candidates.
    """
    journal = Journal(output)
    attempts = journal.attempts()
    # An attempt that has finished nothing yet doesn't hide a result.
    outlines = [x.outline for x in attempts if x.outline and (x.records or not output.exists())]
    if not output.exists() and outlines and outlines[-1].role == "search":
        raise InputError(f"the search for {output} is not over; if it has stopped, run it again")
    shown = [x for x in outlines if not x.role] or ([] if output.exists() else outlines)
    if not shown:
        if journal.path.exists() and not output.exists():
            raise InputError(f"{journal.path} is damaged; run the study again to mend it")
        return open_results(output)
    with suppress(InputError):  # There is no file yet, or it is one that the run will overwrite.
        attempts[:0] = _stored(output)
    results = _store_of([x for each in attempts for x in each.records]).dataset(shown[-1])
    results.encoding["source"] = str(journal.output)
    return results
