"""Noticing early that a study will only fail."""

import attrs

from netsim.results.records import Records, Status, cause_of

_ALIKE_FAILURES = 10


@attrs.define
class FirstFailures:
    """Watches for a study in which every trial, at every point, fails the same way."""

    untried: set[int]
    any_success: bool
    _notes: dict[int, set[str]] = attrs.Factory(dict)
    _trials: set[tuple[int, int]] = attrs.Factory(set)
    _all_refused: bool = True

    def hopeless_after(self, batch: list[Records]) -> bool:
        for records in batch:
            self.any_success |= bool((records.status == Status.OK).any())
            if self.any_success:
                return False
            self.untried.discard(records.point)
            if failed := records.runs[records.status == Status.FAILED].tolist():
                self._trials.update((records.point, run) for run in failed)
                self._notes.setdefault(records.learner, set()).update(records.notes)
                self._all_refused &= records.refused
        alike = all(len(notes) == 1 for notes in self._notes.values())
        return alike and not self.untried and len(self._trials) >= _ALIKE_FAILURES

    @property
    def refused(self) -> bool:
        """Whether the user's input is the cause of every failure."""
        return not self.any_success and self._all_refused and bool(self._notes)

    @property
    def causes(self) -> list[str]:
        return sorted(cause_of(note) for each in self._notes.values() for note in each)
