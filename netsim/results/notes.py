"""The errors and warnings of a study, in a few lines."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from netsim.results.store import Status

if TYPE_CHECKING:
    import xarray as xr

_MOST_NOTES = 20


def notes_of(results: xr.Dataset) -> list[str]:
    """Each distinct note, with the learners and the number of trials that it is about."""
    if "learner" not in results.dims:
        results = results.expand_dims("learner")
    learners = results.learner.values.tolist()
    codes = results.note.transpose("learner", ...).values.reshape(len(learners), -1)
    status = results.status.transpose("learner", ...).values.reshape(len(learners), -1)
    holders: dict[str, list[int]] = defaultdict(list)
    for code, text in enumerate(results.note_text.values.tolist()):
        for line in text.splitlines():
            holders[line].append(code)

    counts = np.bincount(codes.ravel(), minlength=results.note_text.size)
    failures = np.bincount(codes[status == Status.FAILED], minlength=len(counts))
    present = [line for line, held in holders.items() if counts[held].any()]
    present.sort(key=lambda line: (-failures[holders[line]].sum(), -counts[holders[line]].sum()))
    notes = []
    for line in present[:_MOST_NOTES]:
        where = np.isin(codes, holders[line])
        about = [name for name, trials in zip(learners, where, strict=True) if trials.any()]
        scope = [", ".join(about)] if len(about) < len(learners) else []
        if codes.shape[1] > 1:
            scope.append(f"{where.any(axis=0).sum():,} of {codes.shape[1]:,} trials")
        notes.append(f"{line} ({'; '.join(scope)})" if scope else line)
    if len(present) > _MOST_NOTES:
        notes.append(f"{len(present) - _MOST_NOTES:,} more notes are in the dataset's note_text")
    return notes
