"""``netsim find``, and printing what it found."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from netsim.cli.printing import print_table, tell
from netsim.cli.study import Assignments, ScenarioFile, conclude, load, runs_trials

if TYPE_CHECKING:
    import xarray as xr


@runs_trials
def find(
    path: ScenarioFile,
    metric: Annotated[str, typer.Option(help="The variable, as in exact_recovery.")],
    along: Annotated[str, typer.Option(metavar="KEY", help="What to vary, as in signal.samples.")],
    level: Annotated[float, typer.Option(help="What the variable's mean is to reach.")],
    precision: Annotated[
        float, typer.Option(help="Half the width of the interval, as a share of the value.")
    ] = 0.05,
    between: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="LOW HIGH",
            help="Where to look. Default: within a factor of 1,000 of the scenario's value.",
        ),
    ] = None,
    max_trials: Annotated[
        int, typer.Option(help="The most for each learner at each point.")
    ] = 20_000,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The result file. Default: results/NAME-find.nc."),
    ] = None,
    assignments: Assignments = None,
    **how: Any,
) -> None:
    """Find where a variable's mean reaches a level, with no grid: how many samples do I need?"""
    from netsim.runner.runner import Runner
    from netsim.search.curves import Question
    from netsim.search.search import Search

    question = Question.checked(
        metric=metric,
        along=along,
        level=level,
        precision=precision,
        between=between,
        max_trials=max_trials,
    )
    scenario = load(path, None, assignments)
    runner = Runner(output=output or Path("results", f"{scenario.name}-find.nc"), **how)
    try:
        found = Search(scenario, question, runner).run()
    except KeyboardInterrupt:
        tell("Stopped. The finished trials are stored: run the same command again to go on.")
        raise typer.Exit(130) from None
    print_search(found)
    conclude(runner, found.attrs["failures"])


def print_search(found: "xr.Dataset", csv: bool = False) -> None:
    """The crossings, the power law that they follow, and the notes; or the crossings as CSV."""
    from netsim.components.conversion import shown
    from netsim.files import write_csv
    from netsim.results.search import (
        caption_of,
        in_digits,
        power_laws_in_words,
        search_notes,
        search_table,
    )

    table = search_table(found)
    if csv:
        write_csv(table, sys.stdout)
        return
    dims = [str(dim) for dim in found.value.dims]
    rows = [
        [
            *(x if isinstance(x, str) else shown(x) for x in map(row.get, dims)),
            in_digits(row["value"]),
            "-"
            if math.isnan(row["low"])
            else f"[{in_digits(row['low'])}, {in_digits(row['high'])}]",
            f"{row['trials']:,}",
            row["verdict"],
        ]
        for row in table.to_dict("records")
    ]
    numeric = [at for at, dim in enumerate(dims) if found[dim].dtype.kind in "fiu"]
    header = [*dims, found.attrs["along"], "interval", "trials", "verdict"]
    print_table(header, rows, [*numeric, len(dims), len(dims) + 2])
    print(f"\n{caption_of(found)}.")
    if laws := power_laws_in_words(found):
        print("\nFitted power laws, with 95% intervals:", *laws, sep="\n  ")
    sys.stdout.flush()
    for note in search_notes(found):
        tell(f"note: {note}")
