"""Printing what was inferred from measured series."""

from __future__ import annotations

import math
import sys
from typing import TYPE_CHECKING, Any

from netsim.cli.printing import print_table

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

_ROWS_ON_SCREEN = 30


def print_inferred(
    result: xr.Dataset, rows: int | None = None, all_pairs: bool = False, *, the_rest: str
) -> None:
    """One learner's ranked table, its measures against the truth, and what its inputs explain.

    Unless ``rows`` says otherwise, a terminal gets the first 30 rows and a pipe gets them all.
    ``the_rest`` says how to see the others.
    """
    from netsim.measured.chance import Explained
    from netsim.scores.answers import one_answer

    kind, result = one_answer(result)
    table = kind.table(result, all_pairs)
    rows = rows or (_ROWS_ON_SCREEN if sys.stdout.isatty() else len(table))
    if len(table):
        _print_frame(table.iloc[:rows])
        more = f"and {len(table) - rows:,} more; {the_rest}\n"
        print(more if len(table) > rows else "")
    for remark in kind.remarks(result):
        if not isinstance(remark, str):
            _print_frame(remark)
        print(remark if isinstance(remark, str) else "")
    if (explained := Explained.of(result)) is not None:
        print(f"T{explained.verdict[1:]}.")
    # Only a metric's variables say whether they are shares.
    measures = {name: each.item() for name, each in result.items() if "share" in each.attrs}
    if known := [f"{name} {x:.3g}" for name, x in measures.items() if not math.isnan(x)]:
        print(f"Against the truth: {', '.join(known)}")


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
