"""What a benchmark is, and how it is timed."""

import ctypes
import gc
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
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


@dataclass(frozen=True)
class Measurement:
    answer: Any
    seconds: float
    peak: int | None
    """How far this process's resident memory rose, in bytes. Only Linux tells."""


def measure(job, budget=2.0):
    """Call a job at least twice, since a first call may compile, and take its best time."""
    times = []
    while len(times) < 2 or sum(times[1:]) < budget:
        answer = None
        if len(times) < 2:
            before = _reset_peak()
        start = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - start)
        if len(times) == 2:
            peak = before and _peak() - before
    return Measurement(answer, min(times), peak)


def _reset_peak():
    if sys.platform != "linux":
        return None
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # Or a job would reuse freed memory unseen.
    Path("/proc/self/clear_refs").write_text("5")
    return _peak()


def _peak():
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
