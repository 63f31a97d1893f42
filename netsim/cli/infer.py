"""``netsim infer edges``, ``centrality`` and ``communities``."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from netsim.cli.options import declared_by, file_flags, taking
from netsim.cli.printing import tell
from netsim.cli.rankings import print_inferred
from netsim.errors import InputError
from netsim.readers.layout import FILE_OPTIONS

app = typer.Typer(
    help="Infer edges, centrality or communities from measured series.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_OTHER_FILES = (
    "The options from --format on say how the series are read, and `netsim inspect FILE` shows "
    "what is found without them. For the inputs, put --inputs- before one, as in "
    "--inputs-separator. The truth takes those of a graph, as in --truth-transpose, "
    "--truth-source, --truth-target and --truth-weight."
)
Paths = list[Path] | None
Texts = list[str] | None


def _passed_on(
    truth: Annotated[
        Path | None, Option(metavar="FILE", help="The true edges, to score against: cause first.")
    ] = None,
    inputs: Annotated[
        Paths, Option(metavar="FILE", help="Known inputs, matched by date. Repeatable.")
    ] = None,
    transform: Annotated[
        str | None, Option(metavar="none|diff|log-return", help="For the series.")
    ] = None,
    prepare: Annotated[
        bool, Option(help="Take out what would pass for edges, such as trends and cycles.")
    ] = True,
    columns: Annotated[Texts, Option(metavar="A,B", help="Use only these; * matches any.")] = None,
    exclude: Annotated[Texts, Option(metavar="A,B", help="Leave out these columns.")] = None,
    start: Annotated[str | None, Option(metavar="DATE", help="The first date or row.")] = None,
    end: Annotated[str | None, Option(metavar="DATE", help="The last date or row.")] = None,
    plugins: Annotated[
        Paths, Option("--plugin", metavar="FILE", help="A Python file of components.")
    ] = None,
    seed: Annotated[int, Option(help="For an estimator that draws random numbers.")] = 0,
) -> None:
    """Declares the options that reach the library as they are."""


def _infer(
    infer: Callable[..., Any],
    series: Annotated[
        list[Path], Argument(help="A table with a column for each node, or several files.")
    ],
    outputs: Annotated[
        Paths,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .csv, .graphml, .nc, .html, .png, .svg or .pdf.",
        ),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace outputs that exist.")] = False,
    rows: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Rows to print. Default: 30, or all into a pipe."),
    ] = None,
    estimator: Annotated[
        str | None, Option(metavar="NAME", help="See `netsim list estimator`.")
    ] = None,
    clusterer: Annotated[
        str | None, Option(metavar="NAME", help="Default: the estimator's own.")
    ] = None,
    settings: Annotated[
        Texts,
        Option(
            "--set", metavar="KEY=VALUE", help="As in estimator.lags=2 or clusterer.level=0.01."
        ),
    ] = None,
    all_pairs: bool = False,
    **keywords: Any,
) -> None:
    from netsim.inference.api import TrialFailed
    from netsim.inference.export import check_output, save_inferred

    outputs = list(dict.fromkeys(outputs or ()))
    sources = [*series, keywords["truth"], *(keywords["inputs"] or ())]
    for output in outputs:
        if output.resolve() in [source.resolve() for source in sources if source]:
            raise InputError(f"{output} is read by this command; choose another output")
        check_output(output, overwrite)
    given = {key: value for key, value in keywords.items() if value is not None}
    try:
        learner = _learner(estimator, clusterer, settings or [])
        result = infer(series if series[1:] else series[0], **given, **learner)
    except TrialFailed as error:
        tell(str(error))
        raise typer.Exit(1) from None
    for output in outputs:
        save_inferred(result, output, overwrite=overwrite, all_pairs=all_pairs)
        tell(f"Saved {output}.")
    print_inferred(result, rows, all_pairs, the_rest="--rows shows them, and -o saves them")


_with_shared_options = taking(
    *declared_by(_infer),
    *declared_by(_passed_on),
    *(flag for prefix, keys in FILE_OPTIONS.items() for flag in file_flags(keys, prefix)),
)


@app.command(epilog=_OTHER_FILES)
@_with_shared_options
def edges(
    all_pairs: Annotated[bool, Option("--all", help="List unselected pairs too.")] = False,
    **options: Any,
) -> None:
    """Find which series influence which, and rank the edges."""
    from netsim.inference.api import infer_edges

    _infer(infer_edges, all_pairs=all_pairs, **options)


@app.command(epilog=_OTHER_FILES)
@_with_shared_options
def centrality(
    standardize: Annotated[
        bool | None, Option(help="Give every series unit variance first, as by default.")
    ] = None,
    **options: Any,
) -> None:
    """Rank the series by centrality and, with inputs, say which inputs act on which."""
    from netsim.inference.api import infer_centrality

    _infer(infer_centrality, standardize=standardize, **options)


@app.command(epilog=_OTHER_FILES)
@_with_shared_options
def communities(
    count: Annotated[
        int | None, Option(min=1, metavar="N", help="How many. Default: chosen from the data.")
    ] = None,
    **options: Any,
) -> None:
    """Find the groups of series that move together, or that there are none."""
    from netsim.inference.communities import infer_communities

    _infer(infer_communities, count=count, **options)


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
