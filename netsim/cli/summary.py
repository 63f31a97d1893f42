"""A study's summary, as a table to read or as CSV."""

from __future__ import annotations

import math
import sys
from typing import TYPE_CHECKING, Any

from netsim.cli.printing import print_table, tell

if TYPE_CHECKING:
    import xarray as xr

_LEFT_OUT = ("failed", "skipped", "pending")


def print_summary(
    results: xr.Dataset, metrics: list[str] | None = None, baseline: str | None = None
) -> None:
    """A row for each learner at each point, then the notes."""
    from netsim.results.notes import notes_of
    from netsim.results.summary import figure_of, headline_figures, summarize
    from netsim.scenario.fields import shown

    names = [str(figure_of(results, name).name) for name in metrics or headline_figures(results)]
    summary = summarize(results[[*names, "status"]], baseline)
    rows = summary.failed.to_series().index.to_frame().astype(object)
    columns = {
        str(dim): [each if isinstance(each, str) else shown(each) for each in rows[dim]]
        for dim in rows
    }
    left_out = {name: summary[name].values.ravel() for name in _LEFT_OUT}
    trials: Any = results.sizes["run"] - sum(left_out.values())
    labels = len(columns)
    for name in names:
        columns[name] = list(map(_cell, summary[name].values.reshape(-1, 4), trials))
    columns["trials"] = [f"{each:,}" for each in trials]
    for name, counts in left_out.items():
        if counts.any():
            columns[name] = [f"{each:,}" for each in counts]
    numeric = [i for i, dim in enumerate(rows) if results[dim].dtype.kind in "fiu"]
    counted = range(labels + len(names), len(columns))
    print_table(list(columns), list(zip(*columns.values(), strict=True)), [*numeric, *counted])
    means = (
        f"Mean differences from {baseline}, paired by trial," if baseline else "Means over runs,"
    )
    fewer = any("n=" in cell for name in names for cell in columns[name])
    print(f"\n{means} with 95% intervals." + " n= counts the trials that define a mean." * fewer)
    sys.stdout.flush()
    for note in notes_of(results):
        tell(f"note: {note}")


def _cell(statistics: Any, trials: int) -> str:
    mean, low, high, count = statistics
    if not count:
        return "-"
    size = max(abs(each) for each in (mean, low, high, 0) if math.isfinite(each))
    form = ".3f" if 0.01 <= size < 10 or size == 0 else ".1f" if 10 <= size < 1e6 else ".2e"
    interval = "" if math.isnan(low) else f" [{low:{form}}, {high:{form}}]"
    return f"{mean:{form}}{interval}" + (f" n={count:,.0f}" if count < trials else "")


def print_csv(results: xr.Dataset, baseline: str | None = None) -> None:
    """Every figure's mean, interval and count, for each learner at each point."""
    from netsim.results.csv import write_csv
    from netsim.results.summary import figure_names, summarize

    summary = summarize(results, baseline)
    frame = summary[list(_LEFT_OUT)].to_dataframe(summary.failed.dims).reset_index()
    frame = frame[[*(name for name in frame if name not in _LEFT_OUT), *_LEFT_OUT]]
    for name in figure_names(results):
        mean, low, high, count = summary[name].values.reshape(-1, 4).T
        columns = {name: mean, f"{name}_low": low, f"{name}_high": high}
        frame = frame.assign(**columns, **{f"{name}_count": count.astype(int)})
    write_csv(frame, sys.stdout)
