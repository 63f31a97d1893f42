"""Printing what was inferred from measured series."""

from __future__ import annotations

import math
import sys
from typing import TYPE_CHECKING, Any

from netsim.cli.printing import print_table

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

_ROWS_ON_SCREEN, _NODES_PER_INPUT = 30, 5


def print_inferred(
    result: xr.Dataset, rows: int | None = None, all_pairs: bool = False, *, the_rest: str
) -> None:
    """One learner's ranked table, its figures against the truth, and what its inputs explain.

    Unless ``rows`` says otherwise, a terminal gets the first 30 rows and a pipe gets them all.
    ``the_rest`` says how to see the others.
    """
    from netsim.inference.ranking import is_symmetric, one_trial, ranked
    from netsim.measured.chance import Explained

    result = one_trial(result)
    table = ranked(result, all_pairs=all_pairs)
    rows = rows or (_ROWS_ON_SCREEN if sys.stdout.isatty() else len(table))
    if len(table):
        _print_frame(table.iloc[:rows])
        more = f"and {len(table) - rows:,} more; {the_rest}\n"
        print(more if len(table) > rows else "")
    if "target" in result.score.dims:
        kind = "undirected" if is_symmetric(result) else "directed"
        count = int(table.selected.sum()) if all_pairs else len(table)
        print(f"{count:,} {kind} edge{'s' * (count != 1)} among {result.sizes['target']:,} series.")
    if "influence" in result:
        _print_influence(result)
    if (explained := Explained.of(result)) is not None:
        print(f"T{explained.verdict[1:]}.")
    # Only a metric's variables say whether they are shares.
    figures = {name: each.item() for name, each in result.items() if "share" in each.attrs}
    if known := [f"{name} {x:.3g}" for name, x in figures.items() if not math.isnan(x)]:
        print(f"Against the truth: {', '.join(known)}")


def _print_influence(result: xr.Dataset) -> None:
    from netsim.inference.ranking import ranked_influence

    strongest = ranked_influence(result).groupby("input", sort=False).head(_NODES_PER_INPUT)
    rows = [
        [_cell(name), ", ".join(f"{_cell(node)} {x:+.3g}" for _, node, x in acts.to_numpy())]
        for name, acts in strongest.groupby("input", sort=False)
    ]
    if rows:
        print_table(["input", "most affected nodes"], rows)
        print()
    else:
        print("No input acts on any node beyond what they all share.")


def _print_frame(table: pd.DataFrame) -> None:
    numeric = [k for k, dtype in enumerate(table.dtypes) if dtype.kind in "fi"]
    cells = [list(map(_cell, row)) for row in table.itertuples(index=False)]
    print_table(list(table.columns), cells, numeric)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:#.4g}".removesuffix(".")
    # A line break or an escape code in a label must not act on the terminal.
    return "".join(each if each >= " " else repr(each)[1:-1] for each in str(value))
