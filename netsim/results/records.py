"""The records of finished trials, as they pass from a worker to the journal and the table."""

from enum import IntEnum

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.results.kept import Kept
from netsim.values.arrays import Floats, Indices


class Status(IntEnum):
    OK = 0
    FAILED = 1
    SKIPPED = 2
    PENDING = 3


@attrs.frozen(eq=False, kw_only=True)
class Records:
    """Some runs of one learner at one point. Each array and list has an entry for each run."""

    point: int
    learner: int
    runs: Indices
    status: NDArray[np.int8]
    notes: list[str]
    figures: dict[str, Floats]
    kept: list[Kept | None]
    refused: bool = False
    """Whether all failed for the user's input, rather than for a fault. It is not stored."""


def cause_of(note: str) -> str:
    """Why a trial failed or was skipped: its note's last line, after any warnings."""
    return note.rpartition("\n")[2]
