"""The cells of a source that is not text: an array, a data frame, or a file of either."""

from typing import Any

import attrs
import numpy as np
import pandas as pd
from scipy import sparse

from netsim.errors import InputError
from netsim.readers.arrays import arrays_in, chosen
from netsim.readers.files import File
from netsim.readers.layout import Layout
from netsim.readers.notes import option, refusing, when
from netsim.readers.series.cells import Cells
from netsim.readers.series.find.orientation import find_axes, find_table_arrays

UNEVEN = "it must have the same number of rows in every column"


def frame_cells(frame: pd.DataFrame) -> Cells:
    """A data frame with one row of labels, and any index among its columns."""
    levels = [frame.columns.get_level_values(k) for k in range(frame.columns.nlevels)]
    levels = [level for level in levels if level.nunique() > 1] or levels[-1:]
    words = ([x.decode() if isinstance(x, bytes) else when(x) for x in each] for each in levels)
    labels = [" ".join(each) for each in zip(*words, strict=True)]
    index, names = frame.index, []
    if index.name is not None or not index.equals(pd.RangeIndex(len(index))):
        names = ["" if name is None or str(name) in labels else str(name) for name in index.names]
        outer = index.set_names(list(range(index.nlevels))).to_frame(index=False)
        frame = pd.concat([outer, frame.reset_index(drop=True)], axis=1)
    frame = frame.copy(deep=False)
    for k, dtype in enumerate(frame.dtypes.tolist()):
        if dtype.kind not in "biufMm":
            frame.isetitem(k, _plain(frame.iloc[:, k]))
    return Cells.labelled(frame, [*names, *labels], indexed=len(names))


def _plain(column: pd.Series) -> pd.Series:
    """Periods as dates; and Arrow's strings, and the lists that Parquet may nest, as text."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if any(map(pd.api.types.is_list_like, column.dropna().iloc[:1])):
        return column.map(str)
    return column.astype(object) if column.dtype.kind == "U" else column


def array_cells(values: Any, layout: Layout) -> tuple[Cells, Layout]:
    """An array of ``time × series``, or of ``recordings × time × series``."""
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    with refusing(ValueError, UNEVEN):
        array = np.asarray(values.toarray() if sparse.issparse(values) else values)
    if not array.ndim:
        raise InputError(f"it must be a file, a table or an array, got {type(values).__name__}")
    if array.ndim > 3:
        raise InputError(
            f"it must be time × series, or recordings × time × series; got the shape {array.shape}"
        )
    if array.dtype == object and array.size and np.ndim(array.flat[0]) == 2:
        tables = [each.T if layout.transpose else each for each in array.flat]
        if len({each.shape[1] for each in tables}) > 1:
            raise InputError(
                "its recordings differ in their number of series; "
                f"if each row is a series, give {option('transpose', True)}"
            )
        return _stacked(np.concatenate(tables), list(map(len, tables))), layout
    if array.ndim < 3:
        return frame_cells(pd.DataFrame(array, copy=False)), layout
    layout = find_axes(array.shape, layout)
    axes = [_axis(key, layout) for key in ("recording", "time")]
    if axes[0] == axes[1]:
        raise InputError(f"{option('recording')} and {option('time')} name the same axis")
    array = np.moveaxis(array, axes, (0, 1))
    return _stacked(array.reshape(-1, array.shape[2]), [array.shape[1]] * len(array)), layout


def _stacked(values: np.ndarray, lengths: list[int]) -> Cells:
    """Recordings of these lengths, which stand one below another."""
    recording = np.repeat(range(len(lengths)), lengths)
    time = np.arange(len(values)) - np.cumsum([0, *lengths])[recording]
    index = pd.MultiIndex.from_arrays([recording, time], names=["recording", "time"])
    return attrs.evolve(frame_cells(pd.DataFrame(values, index, copy=False)), arranged=True)


def _axis(key: str, layout: Layout) -> int:
    if (given := [str(each) for each in getattr(layout, key)]) not in (["0"], ["1"], ["2"]):
        raise InputError(f"for an array of three dimensions, {option(key)} is an axis: 0, 1 or 2")
    return int(given[0])


def array_file_cells(file: File, layout: Layout) -> tuple[Cells, Layout]:
    """An array in a ``.npy``, ``.npz`` or ``.mat`` file."""
    arrays = arrays_in(file, str(layout.format))
    variable = chosen(arrays, find_table_arrays(arrays), layout.variable)
    values, layout = arrays[variable], layout.filled(variable=variable or None)
    # Smith's fMRI simulations stack their subjects, and say so in these two numbers.
    shape = [int(arrays[key].flat[0]) for key in ("Nsubjects", "Ntimepoints") if key in arrays]
    unsaid = layout.recording is layout.time is None and not layout.transpose
    if unsaid and len(shape) == values.ndim == 2 and shape[0] * shape[1] == len(values):
        return _stacked(values, [shape[1]] * shape[0]), layout
    return array_cells(values, layout)


def frame_file_cells(file: File, layout: Layout) -> Cells:
    """A Parquet or Stata file."""
    with (
        file.open() as stream,
        # Both meet a faulty file with errors of many types.
        refusing(Exception, f"it cannot be read as {str(layout.format).title()}: {{}}"),
        refusing(ImportError, "Parquet needs pyarrow: pip install 'netsim[parquet]'"),
    ):
        frame = pd.read_stata(stream) if layout.format == "stata" else pd.read_parquet(stream)
    return frame_cells(frame)
