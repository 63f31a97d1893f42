"""The progress bar, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from time import monotonic

shown: ContextVar[bool] = ContextVar("shown", default=True)
"""False within a study's trials, since the study has a bar of its own."""


@contextmanager
def progress(name: str, total: float, *, after: float = 1.0) -> Iterator[Callable[[float], None]]:
    """Give a function that advances a bar, for an estimator that may take long.

    The bar appears after ``after`` seconds, in a terminal or a notebook, and never within a study.

    >>> with netsim.progress("fitting", total=3) as advance:
    ...     for step in range(3):
    ...         advance(1)
    """
    due, done = monotonic() + after, 0.0
    update: Callable[[float], None] | None = None
    with ExitStack() as stack:

        def advance(steps: float) -> None:
            nonlocal done, update
            done += steps
            if update is None and shown.get() and monotonic() >= due:
                update = _bar(name, total, stack)
            if update is not None:
                update(done)

        advance(0)
        yield advance


def _bar(name: str, total: float, stack: ExitStack) -> Callable[[float], None]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not (console.is_terminal or console.is_jupyter),
    )
    task = stack.enter_context(bar).add_task(name, total=total)
    return lambda done: bar.update(task, completed=done)
