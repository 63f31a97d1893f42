"""Compiling a kernel with numba."""

from typing import Any


def compiled(function: Any = None, /, **options: Any) -> Any:
    """``numba.njit``, with the machine code kept on disk for the next process.

    Use it as ``@compiled``, or with numba's options as ``@compiled(fastmath=True)``.

    >>> netsim.compiled(lambda x: 2 * x)(21)
    42
    """
    import numba

    decorator = numba.njit(cache=True, **options)
    return decorator if function is None else decorator(function)
