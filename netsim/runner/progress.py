"""The progress bar, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(name: str, total: int, wanted: bool) -> Iterator[Callable[[int], None]]:
    """Give the function that advances the bar, which shows in a terminal or a notebook."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not (wanted and (console.is_terminal or console.is_jupyter)),
    ) as bar:
        task = bar.add_task(name, total=total)
        yield lambda steps: bar.advance(task, steps)
