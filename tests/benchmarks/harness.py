"""What a benchmark is, and how it is timed."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Comparison:
    """One job, done by netsim and by a peer. ``agree`` asserts that the two answers match.

    ``target`` is the least ratio of the peer's time to netsim's that meets the project's goal.
    """

    work: str
    peer_name: str
    ours: Callable[[], Any]
    peer: Callable[[], Any]
    agree: Callable[[Any, Any], None]
    target: float


def best_time(job, budget=2.0, clock=time.perf_counter):
    """The answer, and the least time over as many calls as fit in ``budget`` seconds.

    The first call, which may compile or import, counts only if it alone uses up the budget twice.
    """
    times = []
    while not times or sum(times) < budget or (len(times) < 2 and times[0] < 2 * budget):
        start = clock()
        answer = job()
        times.append(clock() - start)
    return answer, min(times)
