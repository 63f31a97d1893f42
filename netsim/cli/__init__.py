"""The ``netsim`` command: parse, call the library, print.

Commands import the library inside their bodies, so that ``--help`` is instant.
"""

import io
import os
import signal
import sys
import warnings
from typing import Any

import typer

from netsim.cli import components, find, infer, inspect, new, publishing, results, study, train
from netsim.cli.printing import tell
from netsim.errors import InputError, NetsimWarning

app = typer.Typer(
    help="Find out what can be learned about a hidden network from the signals on it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(study.run)
app.command()(study.check)
app.command()(find.find)
app.command()(train.train)
app.command()(results.show)
app.command()(results.plot)
app.command()(publishing.report)
app.command()(publishing.export)
app.command()(publishing.schema)
app.command("list")(components.list_components)
app.command()(components.describe)
app.command()(inspect.inspect)
app.add_typer(infer.app, name="infer")
app.add_typer(new.app, name="new")


def main() -> None:
    """Exit with 0 if done, 1 if some trials failed, 2 on bad input and 130 if interrupted."""
    signal.signal(
        signal.SIGTERM, signal.default_int_handler
    )  # A pre-empted job stops as on Ctrl-C.
    os.environ["MPLBACKEND"] = "agg"
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")  # Accelerate reads it only as it loads.
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A table that is saved must lose no label; elsewhere a character may be spelt out.
        saved = {"--csv", "--latex", "--markdown", "schema"} & {*sys.argv}
        sys.stdout.reconfigure(encoding="utf-8" if saved else None, errors="backslashreplace")
    show_warning = warnings.showwarning

    def show_plainly(message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if issubclass(category, NetsimWarning):
            tell(f"note: {message}")
        else:
            show_warning(message, category, *where, **more)

    warnings.showwarning = show_plainly
    try:
        app(prog_name="netsim")
    except InputError as error:
        if "--debug" in sys.argv:
            raise
        tell(str(error))
        sys.exit(2)
