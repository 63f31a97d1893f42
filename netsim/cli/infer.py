"""``netsim infer edges`` and ``netsim infer centrality``."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from netsim.cli.printing import tell
from netsim.cli.rankings import print_inferred
from netsim.errors import InputError

app = typer.Typer(
    help="Infer edges or centrality from measured series.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Series = Annotated[
    Path,
    typer.Argument(help="A CSV, TSV, xlsx, netCDF, .npy or .mat file: a column for each node."),
]
Outputs = Annotated[
    list[Path] | None,
    Option("--output", "-o", metavar="FILE", help="A .csv, .graphml, .nc, .png, .svg or .pdf."),
]
Inputs = Annotated[
    list[Path] | None, Option(metavar="FILE", help="Known inputs, matched by date. Repeatable.")
]
Truth = Annotated[
    Path | None,
    Option(metavar="FILE", help="An edge list to score against: cause first, by label or number."),
]
Transform = Annotated[str | None, Option(metavar="none|diff|log-return", help="For the series.")]
Columns = Annotated[list[str] | None, Option(metavar="A,B", help="Use only these; * matches any.")]
Exclude = Annotated[list[str] | None, Option(metavar="A,B", help="Leave out these columns.")]
Start = Annotated[str | None, Option(metavar="DATE", help="The first date or row to use.")]
End = Annotated[str | None, Option(metavar="DATE", help="The last date or row to use.")]
Variable = Annotated[str | None, Option(metavar="NAME", help="The array or sheet to read.")]
Estimator = Annotated[str | None, Option(metavar="NAME", help="See `netsim list estimator`.")]
Clusterer = Annotated[str | None, Option(metavar="NAME", help="Default: the estimator's own.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="As in estimator.lags=2 or clusterer.level=0.01."),
]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE", help="A Python file of components.")
]
Seed = Annotated[int, Option(help="For an estimator that draws random numbers.")]
Rows = Annotated[
    int | None, Option(min=1, metavar="N", help="Rows to print. Default: 30, or all into a pipe.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace outputs that exist.")]


@app.command()
def edges(
    series: Series,
    outputs: Outputs = None,
    truth: Truth = None,
    transform: Transform = None,
    columns: Columns = None,
    exclude: Exclude = None,
    start: Start = None,
    end: End = None,
    variable: Variable = None,
    inputs: Inputs = None,
    estimator: Estimator = None,
    clusterer: Clusterer = None,
    settings: Settings = None,
    plugins: Plugins = None,
    seed: Seed = 0,
    rows: Rows = None,
    all_pairs: Annotated[bool, Option("--all", help="List unselected pairs too.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Find which series influence which, and rank the edges."""
    options = dict(locals())
    from netsim.inference.api import infer_edges

    _infer(infer_edges, **options)


@app.command()
def centrality(
    series: Series,
    outputs: Outputs = None,
    inputs: Inputs = None,
    standardize: Annotated[
        bool | None, Option(help="Give every series unit variance first, as by default.")
    ] = None,
    truth: Truth = None,
    transform: Transform = None,
    columns: Columns = None,
    exclude: Exclude = None,
    start: Start = None,
    end: End = None,
    variable: Variable = None,
    estimator: Estimator = None,
    clusterer: Clusterer = None,
    settings: Settings = None,
    plugins: Plugins = None,
    seed: Seed = 0,
    rows: Rows = None,
    overwrite: Overwrite = False,
) -> None:
    """Rank the series by centrality and, with inputs, say which inputs act on which."""
    options = dict(locals())
    from netsim.inference.api import infer_centrality

    _infer(infer_centrality, **options)


def _infer(
    infer: Callable[..., Any],
    *,
    outputs: list[Path] | None,
    estimator: str | None,
    clusterer: str | None,
    settings: list[str] | None,
    rows: int | None,
    overwrite: bool,
    all_pairs: bool = False,
    **keywords: Any,
) -> None:
    from netsim.inference.api import TrialFailed
    from netsim.inference.export import check_output, save_inferred

    outputs = list(dict.fromkeys(outputs or ()))
    sources = [keywords["series"], keywords["truth"], *(keywords["inputs"] or ())]
    for output in outputs:
        if output.resolve() in [source.resolve() for source in sources if source]:
            raise InputError(f"{output} is read by this command; choose another output")
        check_output(output, overwrite)
    given = {key: value for key, value in keywords.items() if value is not None}
    try:
        result = infer(**given, **_learner(estimator, clusterer, settings or []))
    except TrialFailed as error:
        tell(str(error))
        raise typer.Exit(1) from None
    for output in outputs:
        save_inferred(result, output, overwrite=overwrite, all_pairs=all_pairs)
        tell(f"Saved {output}.")
    print_inferred(result, rows, all_pairs, the_rest="--rows shows them, and -o saves them")


def _learner(estimator: str | None, clusterer: str | None, settings: list[str]) -> dict[str, Any]:
    """The two components' tables, from their names (or inline TOML tables) and ``--set``."""
    from netsim.components.tables import as_table, read_assignment

    tables = {
        slot: as_table(given and read_assignment(f"{slot}={given}")[1], slot)
        for slot, given in (("estimator", estimator), ("clusterer", clusterer))
    }
    for key, value in map(read_assignment, settings):
        slot, _, name = key.partition(".")
        if slot not in tables or not name:
            raise InputError(f"--set takes estimator.NAME or clusterer.NAME, got {key!r}")
        tables[slot][name] = value
    return {slot: table for slot, table in tables.items() if table}
