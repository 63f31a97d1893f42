"""Refusing work that cannot fit in memory, before it starts."""

from functools import cache

from netsim.errors import InputError


@cache
def total_memory() -> int:
    """This machine's memory, in bytes."""
    import psutil

    return int(psutil.virtual_memory().total)


def require_memory(size: float, what: str) -> None:
    """Raise ``InputError`` if ``what``, which takes ``size`` bytes, cannot fit on this machine.

    >>> netsim.require_memory(8 * 1000**2, "a matrix on 1,000 nodes")
    """
    if size > total_memory():
        raise InputError(
            f"{what} would need {size / 1e9:,.0f} GB of memory, "
            f"and this machine has {total_memory() / 1e9:,.0f} GB"
        )
