"""``netsim show`` and ``netsim plot``."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from netsim.cli.find import print_search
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
    from netsim.results.search import is_search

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
    elif is_search(results):
        _refuse_for_a_search(metric=metric, baseline=baseline)
        print_search(results, csv)
    elif csv:
        print_csv(results, metric, baseline)
    else:
        print_summary(results, metric, baseline)
        print_tuned(results)


def _refuse_for_a_search(**options: Any) -> None:
    for name in (name for name, value in options.items() if value):
        raise InputError(f"--{name} is for the result of netsim run, and this is a search's")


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
    from netsim.drawing import check_format, save_figure
    from netsim.results.search import is_search

    output = output or path.with_name(f"{path.stem}{'-trial' if trial else ''}.png")
    check_format(output)
    style = {key: value for key, value in style.items() if value is not None}
    if trial and style:
        raise InputError(f"--{next(iter(style))} is for a plot of means, and not for --trial")
    results = opened_with_plugins(path, scenario)
    sized = any(key in style or f"plot_{key}" in results.attrs for key in ("width", "height"))
    of_means = not trial and (metric or x or style)
    if is_search(results):
        _refuse_for_a_search(metric=metric, trial=trial)
        axes = netsim.plot_crossings(results, x=x, lines=lines, **style)
    elif not of_means and (axes := _trials(results, trial, scenario)) is not None:
        sized = False
    else:
        axes = netsim.plot_curves(results, metric, x=x, lines=lines, **style)
    save_figure(np.ravel(axes)[0].figure, output, crop=not sized)
    tell(f"Saved {output}.")


def _trials(results: "xr.Dataset", trial: str | None, scenario: Path | None) -> Any:
    """Draw the trial that is named, or those of a study of very few. Of any other, give None."""
    import netsim
    from netsim.components.tables import read_assignment
    from netsim.plots.inferred import measured_answers
    from netsim.runner.replay import trial_at

    where = dict(map(read_assignment, re.split(r",(?=\s*[\w.]+\s*=)", trial))) if trial else {}
    if answers := measured_answers(trial_at(results, where) if trial else results):
        return netsim.plot_inferred(next(iter(answers.values())))
    if trial:
        return netsim.plot_trial(netsim.replay(results, scenario=scenario, **where))
    runs = results.run.values.tolist()
    if (
        results.status.size == len(runs) * results.sizes["learner"]
        and len(runs) <= _MOST_TRIALS_DRAWN
    ):
        return netsim.plot_trial(*(netsim.replay(results, scenario=scenario, run=r) for r in runs))
    return None
