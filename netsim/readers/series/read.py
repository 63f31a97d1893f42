"""Reading measured series from a file or an object, or from several."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.readers.arrays import ARRAY_FORMATS, refuse_variable
from netsim.readers.files import File, existing_file
from netsim.readers.formats import find_format
from netsim.readers.layout import SERIES_OPTIONS, Layout
from netsim.readers.notes import about, option, refusing
from netsim.readers.once import read_once
from netsim.readers.series import objects, several
from netsim.readers.series.arrange import Reading, arranged
from netsim.readers.series.cells import Cells
from netsim.readers.series.find.codes import find_codes
from netsim.readers.series.find.header import find_text_layout
from netsim.readers.series.find.orientation import find_orientation
from netsim.readers.series.find.roles import find_roles
from netsim.readers.series.netcdf import netcdf_cells, xarray_cells
from netsim.readers.series.text import read_cells
from netsim.readers.series.turning import turned
from netsim.readers.series.values import without_codes
from netsim.readers.series.workbook import sheet_text

SERIES_FORMATS = ("csv", "xlsx", "netcdf", *ARRAY_FORMATS, "parquet", "stata")


def read_series(source: Any, **options: Any) -> pd.DataFrame:
    """Read series as a table of floats: a column for each, oldest row first, NaN where missing.

    ``source`` is a text, xlsx, netCDF, numpy, MATLAB, Parquet or Stata file; a pandas, xarray or
    numpy object; or a list of such. Dates or row numbers become the index, which for several
    recordings is (recording, time). Whatever is left out is named in a ``NetsimWarning``.

    An option that is given is not guessed: ``format``, ``encoding``, ``separator``, ``decimal``,
    ``header``, ``skip``, ``variable``, ``transpose``, ``time``, ``date_format``, ``counters``,
    ``recording``, ``missing``, and for a long table ``name`` and ``value``.

    >>> long = {"t": [0, 0, 1, 1], "site": ["a", "b", "a", "b"], "level": [1.5, 2, -1, 4]}
    >>> netsim.read_series(long, name="site", missing=-1).to_dict("list")
    {'a': [1.5, nan], 'b': [2.0, 4.0]}
    """
    reading = read_sources(source, Layout.of(options, SERIES_OPTIONS))
    reading.require_sound(reading.table.columns)
    return reading.table


def title_of(source: Any, otherwise: str = "the series") -> str:
    """What messages call a source."""
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    return Path(source).name if _is_path(source) else otherwise


def read_sources(
    source: Any,
    layout: Layout,
    title: str = "the series",
    prefix: str = "",
    *,
    shared: bool = False,
) -> Reading:
    """As ``read_series``, for a caller that may use only some of the columns.

    Messages put ``prefix`` before an option. A ``shared`` reading of a file is kept for the next
    call, and must not be changed.
    """

    def one(each: Any, layout: Layout, title: str) -> Reading:
        read = _read_file_once if shared and _is_path(each) else _read
        return read(each, layout, title_of(each, title), prefix)

    if not _is_list_of_tables(source):
        return one(source, layout, title)
    if len(source) == 1:
        return one(source[0], layout, title)
    stated = {("file",): True, (): False}.get(layout.recording)  # type: ignore[arg-type]
    each_layout = replace(layout, recording=None) if stated else layout
    titles = [title_of(each, f"table {number}") for number, each in enumerate(source, 1)]
    readings = [one(each, each_layout, name) for each, name in zip(source, titles, strict=True)]
    with about(title, prefix):
        files = all(map(_is_path, source))
        if several.are_recordings(readings, files=files) if stated is None else stated:
            return several.as_recordings(readings, titles)
        return several.side_by_side(readings, titles, _stems(source))


def _read(source: Any, given: Layout, title: str, prefix: str) -> Reading:
    """Each step finds the options that are still open, and the next reads by them."""
    with about(title, prefix):
        cells, layout = _cells(source, given)
        if cells.frame.empty:
            raise InputError("it has no rows of numbers")
        if cells.arranged:
            recording, time = cells.indexed[:-1], cells.indexed[-1:]
            roles = replace(layout, time=time, recording=recording, counters=(), name=())
        else:
            roles = layout = find_orientation(cells, layout)
            if layout.transpose:
                cells, roles = turned(cells, layout), replace(layout, name=())
        roles = find_roles(cells, roles)
        table, spoilt = arranged(cells, roles)
        if given.missing is None:
            roles = roles.filled(missing=find_codes(table))
        table = without_codes(table, roles, stated=given.missing is not None)
    series = set(table.columns.tolist())
    others = [label for label in cells.labels if label not in series]
    spoilt = {label: f"{title}: {fault}" for label, fault in spoilt.items()}
    return Reading(table, others, spoilt, layout.filled(**vars(roles)))


_read_file_once = read_once(_read)


def _cells(source: Any, layout: Layout) -> tuple[Cells, Layout]:
    if _is_path(source):
        file = File.at(existing_file(source), layout.variable)
        cells, found = _file_cells(file, file.within(layout))
        return cells, replace(found, variable=layout.variable or found.variable)
    for key in ("format", "encoding", "separator", "header", "skip"):
        if getattr(layout, key) is not None:
            raise InputError(f"it is no file, so {option(key)} does not apply")
    if hasattr(source, "dims"):
        return xarray_cells(source, layout)
    refuse_variable(layout.variable)
    if isinstance(source, pd.DataFrame | pd.Series | Mapping):
        with refusing(ValueError, objects.UNEVEN):
            frame = pd.DataFrame(dict(source) if isinstance(source, Mapping) else source)
        return objects.frame_cells(frame), layout
    return objects.array_cells(source, layout)


def _file_cells(file: File, layout: Layout) -> tuple[Cells, Layout]:
    layout = replace(layout, format=find_format(file, layout, SERIES_FORMATS, "series"))
    if layout.format in ARRAY_FORMATS:
        return objects.array_file_cells(file, layout)
    if layout.format == "netcdf":
        return netcdf_cells(file, layout)
    if layout.format == "xlsx":
        cells, found = _text_cells(*sheet_text(file, replace(layout, separator=None)))
        return cells, replace(found, separator=None)
    refuse_variable(layout.variable)
    if layout.format != "csv":
        return objects.frame_file_cells(file, layout), layout
    with file.open_text(layout) as text:
        return _text_cells(text, layout.filled(encoding="utf-8"))


def _text_cells(text: IO[str], layout: Layout) -> tuple[Cells, Layout]:
    layout = find_text_layout(text, layout)
    return read_cells(text, layout), layout


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_list_of_tables(source: Any) -> bool:
    """A list of files, frames or arrays of two dimensions; any other list is one of rows."""
    if not isinstance(source, list | tuple) or not source:
        return False
    first = source[0]
    rows = isinstance(first, list | tuple) and first and np.ndim(first[0]) > 0
    return bool(
        rows or _is_path(first) or hasattr(first, "to_numpy") or getattr(first, "ndim", 0) > 1
    )


def _stems(sources: Sequence[Any]) -> list[str]:
    """A short name for each source: its file's without suffixes, or else its number."""
    if not all(map(_is_path, sources)):
        return list(map(str, range(len(sources))))
    paths = [Path(str(each).removesuffix(".gz").removesuffix(".zip")) for each in sources]
    stems = [path.stem for path in paths]
    return stems if len(set(stems)) == len(stems) else [f"{x.parent.name}/{x.stem}" for x in paths]
