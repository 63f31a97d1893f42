"""A table for a paper."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.drawing import Authored
from netsim.errors import InputError, suggest
from netsim.plots.inferred import measured_answers
from netsim.plots.scales import with_power
from netsim.publishing.entries import Entries, crossings_of, means_of, printed
from netsim.publishing.markup import MARKUPS, Markup
from netsim.results.naming import SELF_EVIDENT, labelled, name_of
from netsim.results.outline import dimension_name
from netsim.results.output import current_results
from netsim.results.search import is_search
from netsim.results.summary import Results, as_results, headline_variables
from netsim.scores.answers import ranked

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

Names = str | Sequence[str] | None


def table(
    results: Results,
    metric: Names = None,
    *,
    rows: Names = None,
    columns: Names = None,
    baseline: str | Mapping[str, Any] | None = None,
    format: str = "markdown",
    digits: int = 3,
) -> str:
    """The means of one variable or several, with their 95% intervals, as a table for a paper.

    ``format`` is ``"latex"`` (booktabs), ``"markdown"`` or ``"html"``. ``rows`` and ``columns``
    name dimensions, among which is ``metric``; by default the learners are the columns. A learner
    is bold only where its paired difference from every other excludes zero. With ``baseline``, as
    for ``summarize``, the table holds those differences. Of a search it holds the crossings, and
    of an answer on measured data the ranking.

    >>> scenario = {"graph": "bollobas_riordan", "policy": "laplacian", "signal": "var"}
    >>> changes = {"graph.n": 20, "signal.samples": 1e9, "learners.paper.estimator": "granger"}
    >>> changes["signal.sampler"] = "moments"
    >>> results = netsim.run(scenario, runs=5, overrides=changes, workers=1)
    >>> print(netsim.table(results, "f1", digits=2).splitlines()[2])
    | paper     | 1.00 [0.57, 1.00] |
    """
    if format not in MARKUPS:
        raise InputError(f"there is no format {format!r}; {suggest(str(format), MARKUPS)}")
    if not (isinstance(digits, int) and 1 <= digits <= 15):
        raise InputError(f"digits must be a whole number from 1 to 15, got {digits}")
    results, markup = opened(results), MARKUPS[format]
    if is_search(results):
        if metric or baseline:
            raise InputError("a search has only its crossings, so it takes no metric or baseline")
        entries = crossings_of(results, digits)
        return laid_out(entries, results.attrs, markup, _listed(rows), _listed(columns))
    if not (metric or rows or columns or baseline) and (answers := lone_answers(results)):
        named = ((name if len(answers) > 1 else "", x) for name, x in answers.items())
        return "\n".join(listing(ranked(x), markup, name, digits) for name, x in named)
    results = as_results(results)
    entries = means_of(
        results, _listed(metric) or headline_variables(results)[:1], baseline, digits
    )
    return laid_out(entries, results.attrs, markup, _listed(rows), _listed(columns))


def opened(results: Results) -> xr.Dataset:
    """A result with its ``learner`` and ``run``, even if it is what ``infer_edges`` gave."""
    import xarray as xr

    if isinstance(results, str | os.PathLike):
        return current_results(Path(results))
    if isinstance(results, xr.DataArray):
        return as_results(results)
    scalars = [dim for dim in ("learner", "run") if dim in results.coords and not results[dim].ndim]
    return results.expand_dims(scalars) if "status" in results else results


def answers_in(results: xr.Dataset) -> dict[str, xr.Dataset]:
    """By their learners' labels, the answers of a result that is one trial on measured data."""
    if "score" in results and "status" not in results:
        return {"": results}
    answers = measured_answers(results) if "settings" in results.attrs else {}
    return {labelled(each.learner)[0]: each for each in answers.values()}


def lone_answers(results: xr.Dataset) -> dict[str, xr.Dataset]:
    """Those answers, unless there are several with a truth, which are better compared."""
    answers = answers_in(results)
    return {} if len(answers) > 1 and "truth" in results else answers


def _listed(names: Names) -> list[str]:
    every = [names] if isinstance(names, str) else names or ()
    return [name.strip() for each in every for name in each.split(",") if name.strip()]


def laid_out(
    entries: Entries,
    attributes: Mapping[Any, Any],
    markup: Markup,
    rows: Sequence[str] = (),
    columns: Sequence[str] = (),
) -> str:
    import pandas as pd

    cells = entries.cells
    down, across = _sides(cells, rows, columns)
    names = {
        str(dim): markup.label(_capital(name_of(cells[dim], attributes))) for dim in cells.dims
    }
    values = {dim: [_value(x, markup) for x in labelled(cells[dim])] for dim in names}
    values["metric"] = [markup.label(_capital(each)) for each in entries.metric_names]
    fixed = [dim for dim in names if dim not in (*down, *across)]

    shape = math.prod(cells.sizes[dim] for dim in down), -1
    flat = (cells[x].transpose(*down, *across, *fixed).values.flat for x in cells.data_vars)
    texts = [markup.cell(x, y.strip(), z) if x else "–" for x, y, z in zip(*flat, strict=True)]
    levels = []
    for dim in across:
        if dim in (*SELF_EVIDENT, "metric"):
            levels += [values[dim]]
        elif markup.spans:
            levels += [[names[dim]], values[dim]]
        else:
            levels += [[f"{names[dim]} = {each}" for each in values[dim]]]
    levels = levels or [[""]]
    headings = [(*[""] * (len(levels) - 1), names[dim]) for dim in down]
    stubs = _without_repeats(list(itertools.product(*(values[dim] for dim in down))))
    body = np.array(texts, object).reshape(shape).tolist()
    frame = pd.DataFrame(
        [[*stub, *row] for stub, row in zip(stubs, body, strict=True)],
        columns=pd.MultiIndex.from_tuples([*headings, *itertools.product(*levels)]),
    )
    settings = [
        values[dim][0] if dim == "metric" else f"{names[dim]}: {values[dim][0]}" for dim in fixed
    ]
    caption = "".join([*(f"{each}. " for each in settings), *map(markup.label, entries.caption)])
    return markup.table(frame, len(down), caption)


def _sides(cells: xr.Dataset, rows: Sequence[str], columns: Sequence[str]) -> list[list[str]]:
    """The dimensions that run down and across. One with a single value is left to the caption."""
    dims = sorted(map(str, cells["mean"].dims), key=lambda dim: dim == "metric")
    down, across = ([dimension_name(each) for each in side] for side in (rows, columns))
    for given, dim in zip([*rows, *columns], named := [*down, *across], strict=True):
        if dim not in dims:
            raise InputError(f"the table has no dimension {given!r}; {suggest(dim, dims)}")
        if named.count(dim) > 1:
            raise InputError(f"{given} is named twice among the rows and columns")
    rest = [dim for dim in dims if dim not in named and cells.sizes[dim] > 1]
    if across:
        return [[*rest, *down], across]
    if down:
        return [down, rest or ["metric"] * ("metric" not in down)]
    if swept := [dim for dim in rest if dim not in ("learner", "metric")]:
        down = ["metric"] * ("metric" in rest and "learner" in rest) + swept
        return [down, [dim for dim in rest if dim not in down] or ["metric"]]
    return [["learner"] * ("learner" in dims), ["metric"]]


def _without_repeats(stubs: list[tuple[str, ...]]) -> list[list[str]]:
    """The names of the rows, where an outer one stands only in the first row of its group."""
    return [
        ["" if stub[: at + 1] == above[: at + 1] else x for at, x in enumerate(stub)]
        for above, stub in zip([(), *stubs], stubs, strict=False)
    ]


def _capital(name: str) -> str:
    """A name in words starts with a capital. An author's label, or a symbol, stays as it is."""
    is_word = not isinstance(name, Authored) and name[:2].isascii() and name[:2].isalpha()
    return name[0].upper() + name[1:] if is_word else name


def _value(value: Any, markup: Markup) -> str:
    return (markup.label if isinstance(value, str | bool) else markup.number)(printed(value))


def listing(frame: pd.DataFrame, markup: Markup, caption: str = "", digits: int = 3) -> str:
    """Any plain table, such as a ranking, whose texts are data or authors' labels."""
    import pandas as pd

    def cell(value: Any) -> str:
        if not isinstance(value, float):
            return _value(value if isinstance(value, int | str) else str(value), markup)
        number = with_power(f"{value:#.{digits}g}").removesuffix(".")
        return "–" if math.isnan(value) else markup.number(number.replace("inf", "∞"))

    frame = frame.dropna(axis="columns", how="all") if len(frame) else frame
    rows = [list(map(cell, row)) for row in frame.astype(object).to_numpy().tolist()]
    headings = pd.MultiIndex.from_tuples((markup.label(_capital(x)),) for x in frame)
    return markup.table(pd.DataFrame(rows, columns=headings), 1, markup.label(caption))
