"""Compiling a kernel with numba, and keeping its machine code safely."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any


def compiled(function: Any = None, /, *, signature: Any = None, **options: Any) -> Any:
    """``numba.njit``, with the machine code kept on disk for the next process.

    Use it as ``@compiled``, or with numba's options as ``@compiled(fastmath=True)``. Unlike
    ``cache=True``, it works where no folder is writable, and when several workers compile at once.
    With a ``signature``, it is compiled now, and for those types alone.

    >>> netsim.compiled(lambda x: 2 * x)(21)
    42
    """
    import numba

    def decorator(function: Any) -> Any:
        kernel = _with_safe_cache(numba.njit(**options)(function))
        if signature is not None and kernel is not function:
            kernel.compile(signature)
            kernel.disable_compile()
        return kernel

    return decorator if function is None else decorator(function)


def compiled_pointer(function: Any, signature: Any, **options: Any) -> Any:
    """The same for ``numba.cfunc``: a function that compiled code can be handed."""
    from numba.core.ccallback import CFunc

    kernel = _with_safe_cache(CFunc(function, (signature.args, signature.return_type), {}, options))
    kernel.compile()
    return kernel


def _with_safe_cache(kernel: Any) -> Any:
    """Give a numba function or ``CFunc`` a disk cache, if there is a place for one.

    numba writes a function's index and its code in two steps, and picks the code's file name from
    the index. Two processes that do so at once, for different types, can leave the index pointing
    at the wrong code for good. So they take turns, and a cache that fails only costs a compilation.
    """
    from filelock import FileLock

    try:
        kernel.enable_caching()
    except (RuntimeError, AttributeError):
        return kernel  # It has no file, or no folder is writable, or numba is switched off.
    cache = kernel._cache
    lock = Path(cache.cache_path, "netsim.lock")

    def in_turn(step: Callable[..., Any]) -> Callable[..., Any]:
        def take(*arguments: Any) -> Any:
            with suppress(Exception), FileLock(lock, timeout=60, is_singleton=True):
                return step(*arguments)
            return None

        return take

    cache.load_overload = in_turn(cache.load_overload)
    cache.save_overload = in_turn(cache.save_overload)
    return kernel
