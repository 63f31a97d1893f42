"""How much memory there is, and refusing work that cannot fit in it before it starts."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from netsim.errors import InputError


@cache
def total_memory() -> int:
    """The bytes that this process may use: the machine's, or fewer in a container or a job."""
    import psutil

    return min([int(psutil.virtual_memory().total), *cgroup_limits(Path("/"))])


def cgroup_limits(root: Path) -> Iterator[int]:
    """The memory limits of this process's control group and of those above it, on Linux."""
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for _, controllers, group in (line.split(":", 2) for line in lines):
        if controllers and "memory" not in controllers.split(","):
            continue
        # Version 2 has one tree, with no controllers named; version 1 has a tree for each.
        tree = root / "sys/fs/cgroup" / controllers
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        for each in (own := Path(group.lstrip("/")), *own.parents):
            with suppress(OSError, ValueError):  # A container sees only its part; "max" is none.
                yield int((tree / each / name).read_text())


@cache
def keep_freed_memory() -> None:
    """Stop glibc from handing each block of a signal back to the system, to fault it in again.

    A fresh worker does that, and one under Dask's nanny is told to.
    """
    if sys.platform == "linux":
        import ctypes

        trim_threshold, mmap_threshold = -1, -3
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(mmap_threshold, 2**25)
            mallopt(trim_threshold, 2**26)


def require_memory(size: float, what: str) -> None:
    """Raise ``InputError`` if ``what``, which takes ``size`` bytes, cannot fit on this machine.

    >>> netsim.require_memory(8 * 1000**2, "a matrix on 1,000 nodes")
    """
    if size > total_memory():
        raise InputError(
            f"{what} would need {_gigabytes(size)} of memory, "
            f"and this machine, or this job's share of it, has {_gigabytes(total_memory())}"
        )


def _gigabytes(size: float) -> str:
    size = min(size, 1e300) / 1e9
    return f"{size:,.0f} GB" if 10 <= size < 1e12 else f"{size:.2g} GB"
