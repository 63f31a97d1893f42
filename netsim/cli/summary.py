"""A study's summary, as a table to read or as CSV."""

from __future__ import annotations

import math
import sys
from typing import TYPE_CHECKING, Any

from netsim.cli.printing import print_table, tell
from netsim.cli.rankings import print_inferred

if TYPE_CHECKING:
    import xarray as xr

_ROWS_OF_AN_ANSWER = 10
_LEFT_OUT = ("failed", "skipped", "pending", "declined")


def print_summary(
    results: xr.Dataset, metrics: list[str] | None = None, baseline: str | None = None
) -> None:
    """The means, or for one trial on measured data each learner's answer; then the notes."""
    from netsim.plots.inferred import measured_answers

    if (answers := measured_answers(results)) and not (metrics or baseline):
        for name, answer in answers.items():
            print(f"Learner {name}\n")
            print_inferred(
                answer, _ROWS_OF_AN_ANSWER, the_rest="in Python, netsim.ranked lists them"
            )
            print()
        for name in results.learner.values[results.status.values.ravel() == 4]:
            print(f"Learner {name} declined to answer.")
    else:
        _print_means(results, metrics, baseline)
    _tell_notes(results)


def print_for_paper(
    results: xr.Dataset, metrics: list[str] | None, baseline: str | None, **layout: Any
) -> None:
    from netsim.publishing.tables import table

    print(table(results, metrics, baseline=_parsed(results, baseline), **layout), end="")
    _tell_notes(results)


def _tell_notes(results: xr.Dataset) -> None:
    from netsim.results.notes import notes_of
    from netsim.results.search import is_search, search_notes

    sys.stdout.flush()
    for note in search_notes(results) if is_search(results) else notes_of(results):
        tell(f"note: {note}")


def _print_means(results: xr.Dataset, metrics: list[str] | None, baseline: str | None) -> None:
    from netsim.components.conversion import shown
    from netsim.results.summary import checked_name, headline_variables, summarize

    names = [checked_name(results, name) for name in metrics or headline_variables(results)]
    summary = summarize(results[[*names, "status"]], _parsed(results, baseline))
    rows = summary.failed.to_series().index.to_frame().astype(object)
    columns = {
        str(dim): [each if isinstance(each, str) else shown(each) for each in rows[dim]]
        for dim in rows
    }
    left_out = {name: summary[name].values.ravel() for name in _LEFT_OUT}
    trials: Any = results.sizes["run"] - sum(left_out.values())
    labels = len(columns)
    for name in names:
        statistics = summary[name].values.reshape(-1, 4)
        form = ".3f" if results[name].attrs.get("share") else None
        columns[name] = [_cell(*each, form) for each in zip(statistics, trials, strict=True)]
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


def _parsed(results: xr.Dataset, baseline: str | None) -> Any:
    """A learner's name, or ``dimension=value``."""
    from netsim.components.tables import read_assignment

    is_name = baseline is None or "=" not in baseline or baseline in results.learner
    return baseline if is_name else dict([read_assignment(str(baseline))])


def _cell(statistics: Any, trials: int, form: str | None) -> str:
    mean, low, high, count = statistics
    if not count:
        return "-"
    size = max(abs(each) for each in (mean, low, high, 0) if math.isfinite(each))
    if form is None:
        form = ".3f" if 0.005 <= size < 10 or size == 0 else ".1f" if 10 <= size < 1e6 else ".2e"
    interval = "" if math.isnan(low) else f" [{low:{form}}, {high:{form}}]"
    return f"{mean:{form}}{interval}" + (f" n={count:,.0f}" if count < trials else "")


def print_csv(results: xr.Dataset, metrics: list[str] | None, baseline: str | None) -> None:
    """Each variable's mean, interval and count, for each learner at each point."""
    from netsim.files import write_csv
    from netsim.results.summary import checked_name, summarize, variable_names

    summary = summarize(results, _parsed(results, baseline))
    frame = summary[list(_LEFT_OUT)].to_dataframe(summary.failed.dims).reset_index()
    frame = frame[[*(name for name in frame if name not in _LEFT_OUT), *_LEFT_OUT]]
    for name in metrics or variable_names(results):
        mean, low, high, count = summary[checked_name(results, name)].values.reshape(-1, 4).T
        columns = {name: mean, f"{name}_low": low, f"{name}_high": high}
        frame = frame.assign(**columns, **{f"{name}_count": count.astype(int)})
    write_csv(frame, sys.stdout)
