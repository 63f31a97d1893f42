"""``netsim inspect``."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from netsim.cli.options import file_flags, taking
from netsim.cli.printing import print_table
from netsim.errors import InputError
from netsim.readers.layout import GRAPH_OPTIONS, SERIES_OPTIONS, Layout
from netsim.readers.notes import counted, flag, listed, when

_ROWS, _COLUMNS = 3, 6


@taking(*file_flags(dict.fromkeys((*SERIES_OPTIONS, *GRAPH_OPTIONS))))
def inspect(
    file: Annotated[Path, typer.Argument(help="A file of series, or of a graph.")],
    graph: Annotated[
        bool | None,
        typer.Option("--graph/--series", help="What the file holds.", show_default=False),
    ] = None,
    weighted: Annotated[
        bool, typer.Option("--weighted", help="Look for a graph's weights.")
    ] = False,
    **options: Any,
) -> None:
    """Show how a file is read, as the options that would say so. Give one to overrule it."""
    from netsim.readers.kind import holds_graph

    given = {key: value for key, value in options.items() if value not in (None, [])}
    guessed = graph is None
    if guessed:
        graph = weighted or holds_graph(file, Layout(**given))
    other = "--series reads it as series" if graph else "--graph reads it as a graph"
    try:
        if graph:
            layout = _show_graph(file, Layout.of(given, GRAPH_OPTIONS), weighted)
        else:
            layout = _show_series(file, Layout.of(given, SERIES_OPTIONS))
    except InputError as error:
        raise InputError(
            f"{error}\n({other}.)" if guessed and file.is_file() else str(error)
        ) from None
    found = layout.options()
    print("\nAs keys of a scenario, or as keywords:\n")
    for key, value in found.items():
        print(f"    {key} = {json.dumps(value, ensure_ascii=False)}")
    print("\nAs flags" + (", each with --truth- for a truth" if graph else "") + ":\n")
    print("   ", *(flag(key, value) for key, value in found.items()))


def _show_series(file: Path, given: Layout) -> Layout:
    from netsim.readers.series.read import read_sources

    reading = read_sources(file, given)
    table = reading.table
    reading.require_sound(table.columns)
    times = table.index.get_level_values(-1)
    stacked = table.index.nlevels > 1
    print(
        f"{file.name}: {counted(len(table), 'row')} × {table.shape[1]:,} series, "
        + (f"in {counted(table.index.levshape[0], 'recording')}, " if stacked else "")
        + f"from {when(times.min())} to {when(times.max())}, "
        + f"with {counted(int(table.isna().to_numpy().sum()), 'missing value')}"
    )
    print(f"Series: {listed(table.columns)}\n")
    corner = table.iloc[:_ROWS, :_COLUMNS]
    rows = [
        [when(time), *(f"{x:.6g}" for x in row)]
        for time, row in zip(times, corner.to_numpy(), strict=False)
    ]
    print_table([str(times.name or ""), *corner.columns], rows, right=range(1, _COLUMNS + 1))
    return reading.layout


def _show_graph(file: Path, given: Layout, weighted: bool) -> Layout:
    from netsim.readers.graphs.edge_list import is_none
    from netsim.readers.graphs.read import read_graph_file

    weighted = weighted or not is_none(given.weight)
    graph, layout = read_graph_file(file, given, weighted, False)
    size = f"{counted(graph.n, 'node')} and {counted(graph.edge_count, 'edge')}"
    print(f"{file.name}: a graph of {size}")
    print(f"Nodes: {listed(map(str, graph.labels))}")
    return layout
