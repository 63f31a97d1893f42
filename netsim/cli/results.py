"""``netsim show`` and ``netsim plot``."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from netsim.cli.options import declared_by, taking
from netsim.cli.printing import tell
from netsim.cli.summary import print_csv, print_for_paper, print_summary
from netsim.cli.tuned import print_tuned
from netsim.errors import InputError

if TYPE_CHECKING:
    import xarray as xr

ResultFile = Annotated[Path, typer.Argument(metavar="RESULT", help="A .nc file of `netsim run`.")]
Scenario = Annotated[
    Path | None, typer.Option(help="The scenario, for a study that used plugin files.")
]

Names = list[str] | None

_MOST_TRIALS_DRAWN = 3


def opened_with_plugins(path: Path, scenario: Path | None) -> "xr.Dataset":
    """The results, after loading the plugins that may know their kind of scores."""
    from netsim.components.catalogue import catalogue_of
    from netsim.results.output import current_results
    from netsim.runner.rebuilding import plugin_files
    from netsim.scenario.document import read_document

    results = current_results(path)
    if "scores_kind" in results.coords:
        catalogue_of(plugin_files(read_document(scenario or {}))).entries()
    return results


def show(
    path: ResultFile,
    csv: Annotated[bool, typer.Option("--csv", help="Print every variable, as CSV.")] = False,
    metric: Annotated[list[str] | None, typer.Option(help="A variable to show.")] = None,
    baseline: Annotated[
        str | None,
        typer.Option(metavar="LEARNER|DIM=VALUE", help="Show paired differences from this."),
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print a table for LaTeX.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print one in Markdown.")] = False,
    rows: Annotated[Names, typer.Option(metavar="DIM,DIM", help="That table's rows.")] = None,
    columns: Annotated[Names, typer.Option(metavar="DIM,DIM", help="Its columns.")] = None,
    digits: Annotated[int | None, typer.Option(help="Its numbers' digits. Default: 3.")] = None,
    scenario: Scenario = None,
) -> None:
    """Print the summary of a study, finished or not, and its notes; or a table for a paper."""
    if csv + latex + markdown > 1:
        raise InputError("give only one of --csv, --latex and --markdown")
    layout = {"rows": rows, "columns": columns, "digits": digits}
    layout = {key: value for key, value in layout.items() if value is not None}
    if layout and not (latex or markdown):
        raise InputError(f"--{next(iter(layout))} is for a table: add --latex or --markdown")
    results = opened_with_plugins(path, scenario)
    if latex or markdown:
        print_for_paper(
            results, metric, baseline, format="latex" if latex else "markdown", **layout
        )
    elif csv:
        print_csv(results, metric, baseline)
    else:
        print_summary(results, metric, baseline)
        print_tuned(results)


def _style(
    title: Annotated[str | None, typer.Option(help="The figure's title.")] = None,
    xlabel: Annotated[str | None, typer.Option(help="As in 'Samples $T$'.")] = None,
    ylabel: Annotated[str | None, typer.Option(help="The same, for the y axis.")] = None,
    xscale: Annotated[str | None, typer.Option(metavar="linear|log")] = None,
    yscale: Annotated[str | None, typer.Option(metavar="linear|log")] = None,
    xlim: Annotated[tuple[float, float] | None, typer.Option(metavar="LEFT RIGHT")] = None,
    ylim: Annotated[tuple[float, float] | None, typer.Option(metavar="BOTTOM TOP")] = None,
    width: Annotated[float | None, typer.Option(metavar="INCHES")] = None,
    height: Annotated[float | None, typer.Option(metavar="INCHES")] = None,
) -> None:
    """Declares the options that overrule a scenario's ``[plot]``."""


@taking(*declared_by(_style))
def plot(
    path: ResultFile,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .png, .svg or .pdf. Default: RESULT.png."),
    ] = None,
    metric: Annotated[str | None, typer.Option(help="The variable to plot.")] = None,
    x: Annotated[
        str | None, typer.Option("--x", help="A dimension, parameter or variable for the x axis.")
    ] = None,
    lines: Annotated[str | None, typer.Option(help="The dimension whose values are lines.")] = None,
    trial: Annotated[
        str | None, typer.Option(metavar="run=3,graph_n=100", help="Draw this trial instead.")
    ] = None,
    scenario: Scenario = None,
    **style: Any,
) -> None:
    """Plot means with their intervals, or one trial's network and scores.

    A study of up to three trials in all is drawn trial by trial. Of measured data, the first
    learner's answer is drawn; --trial learner=NAME picks another.
    """
    import numpy as np

    import netsim
    from netsim.components.tables import read_assignment
    from netsim.drawing import check_format, save_figure
    from netsim.plots.inferred import measured_answers
    from netsim.runner.replay import trial_at

    output = output or path.with_name(f"{path.stem}{'-trial' if trial else ''}.png")
    check_format(output)
    results = opened_with_plugins(path, scenario)
    runs = results.run.values.tolist()
    one_point = results.status.size == len(runs) * results.sizes["learner"]
    where = dict(map(read_assignment, re.split(r",(?=\s*[\w.]+\s*=)", trial))) if trial else {}
    chosen = trial_at(results, where) if trial else results
    style = {key: value for key, value in style.items() if value is not None}
    if trial and style:
        raise InputError(f"--{next(iter(style))} is for a plot of means, and not for --trial")
    of_means, sized = bool(metric or x or style), False
    if (answers := measured_answers(chosen)) and not of_means:
        axes = netsim.plot_inferred(next(iter(answers.values())))
    elif trial:
        axes = netsim.plot_trial(netsim.replay(results, scenario=scenario, **where))
    elif one_point and len(runs) <= _MOST_TRIALS_DRAWN and not of_means:
        axes = netsim.plot_trial(*(netsim.replay(results, scenario=scenario, run=r) for r in runs))
    else:
        axes = netsim.plot_curves(results, metric, x=x, lines=lines, **style)
        sized = any(key in style or f"plot_{key}" in results.attrs for key in ("width", "height"))
    save_figure(np.ravel(axes)[0].figure, output, crop=not sized)
    tell(f"Saved {output}.")
