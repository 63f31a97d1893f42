"""The cells of a netCDF file or an xarray object, whose dimensions have names."""

import warnings
from typing import Any

import attrs
import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.memory import require_memory
from netsim.readers.arrays import chosen, refuse_variable
from netsim.readers.files import File
from netsim.readers.layout import Layout, columns_named
from netsim.readers.notes import listed, named, option, refusing, remark
from netsim.readers.series.cells import Cells
from netsim.readers.series.find.orientation import find_dimensions
from netsim.readers.series.objects import frame_cells


def netcdf_cells(file: File, layout: Layout) -> tuple[Cells, Layout]:
    import netCDF4
    import xarray as xr

    with file.open() as stream:
        contents = stream.read()
    with refusing((OSError, ValueError), "it cannot be read as netCDF: {}"):
        store = xr.backends.NetCDF4DataStore(netCDF4.Dataset(file.path.name, memory=contents))
        with xr.open_dataset(store, decode_cf=False) as stored:
            require_memory(stored.nbytes, "its variables")
            stored.load()
        _mark_default_fill(stored, netCDF4.default_fillvals)
        with warnings.catch_warnings(action="ignore"):  # Of how xarray stores what it decodes.
            # Numbers in "days" are amounts. Only "days since" a date are times.
            dataset = xr.decode_cf(stored, decode_times=False, decode_timedelta=False)
            for key, each in list(dataset.variables.items()):
                if " since " in str(each.attrs.get("units")):
                    dataset[key] = _dates(each)
    return xarray_cells(dataset, layout)


def _mark_default_fill(stored: Any, defaults: dict[str, Any]) -> None:
    """What was never written holds the default of its type, unless the type is a byte."""
    filled = []
    for key, each in stored.data_vars.items():
        if each.dtype.kind in "iuf" and each.dtype.itemsize > 1 and "_FillValue" not in each.attrs:
            fill = each.dtype.type(defaults[each.dtype.str[1:]])
            if count := int((each.values == fill).sum()):
                each.attrs["_FillValue"] = fill
                filled.append(f"{key!r} ({count:,})")
    if filled:
        remark(f"netCDF's default fill value is taken as missing, in {listed(filled)}")


def _dates(variable: Any) -> Any:
    """Times as dates; or, if they cannot be, as the numbers that they are."""
    import xarray as xr

    unit, _, origin = variable.attrs["units"].lower().partition(" since ")
    try:
        if months := {"month": 1, "year": 12}.get(unit.strip().removesuffix("s")):
            # Months have no one length, so xarray refuses them.
            steps = np.floor(variable.values * months + 1e-3).astype("timedelta64[M]")
            dates = np.datetime64(pd.Timestamp(origin.split()[0]), "M") + steps
            return xr.Variable(variable.dims, dates.astype("datetime64[s]"))
        return xr.decode_cf(xr.Dataset({"times": variable}))["times"].variable.load()
    except (ValueError, OverflowError):
        return variable


def xarray_cells(data: Any, layout: Layout) -> tuple[Cells, Layout]:
    """One variable over time and the series, or a dataset's variables over time alone.

    Either may have a dimension of recordings too.
    """
    if not hasattr(data, "data_vars"):
        refuse_variable(layout.variable)
        return _array_cells(data.squeeze(), layout)
    bounds = {each.attrs.get("bounds") for each in data.variables.values()}
    arrays = {
        str(key): _amounts(x.squeeze() if 1 in x.shape else x)
        for key, x in data.items()
        if key not in bounds
    }
    arrays = {key: each for key, each in arrays.items() if each.ndim}
    dims = {each.dims for each in arrays.values()}
    if layout.variable is None and [len(each) for each in dims] == [1]:
        [(dim,)] = dims
        first = next(iter(arrays.values()))
        frame = pd.DataFrame({key: each.values for key, each in arrays.items()}, _index(first, dim))
        times = {
            key: x.values
            for key, x in first.coords.items()
            if key != dim and x.dtype.kind == "M" and x.ndim
        }
        return frame_cells(frame.assign(**times)), layout
    tables = [key for key, each in arrays.items() if each.ndim > 1]
    variable = chosen(arrays, tables or list(arrays), layout.variable)
    if layout.variable is None and len(arrays) > 1:
        others = named(key for key in arrays if key != variable)
        remark(f"read {variable!r}, and not {others}; see {option('variable')}")
    return _array_cells(arrays[variable], layout.filled(variable=variable))


def _amounts(array: Any) -> Any:
    """Some versions of xarray make durations of a variable in ``units = "days"``."""
    if array.dtype.kind != "m":
        return array
    unit = str(array.encoding.get("units", "seconds"))
    return array / pd.Timedelta(1, unit if unit.isalpha() else "seconds").to_timedelta64()


def _array_cells(array: Any, layout: Layout) -> tuple[Cells, Layout]:
    dims = list(map(str, array.dims))
    layout = find_dimensions({dim: array[dim].dtype.kind == "M" for dim in dims}, layout)
    rows = [columns_named(key, getattr(layout, key), dims) for key in ("recording", "time")]
    down = [*rows[0], *rows[1]]
    if len(rows[1]) != 1 or len(rows[0]) > 1 or not 0 <= len(dims) - len(set(down)) <= 1:
        raise InputError(
            f"{array.name!r} lies over ({', '.join(dims)}), and series need time and one other "
            f"dimension; select or stack the others, or name one with {option('recording')}"
        )
    array = _amounts(array).transpose(*down, ...)
    levels = [_index(array, dim) for dim in down]
    index = pd.MultiIndex.from_product(levels) if rows[0] else levels[0]
    labels = array[array.dims[-1]].values if len(dims) > len(down) else [array.name or 0]
    cells = frame_cells(pd.DataFrame(array.values.reshape(len(index), -1), index, labels))
    return attrs.evolve(cells, arranged=True), layout


def _index(array: Any, dim: str) -> pd.Index:
    index = array.get_index(dim)
    if hasattr(index, "calendar"):  # A climate model's year may have 360 days: count them.
        return pd.Index(index.asi8 / 86400e6, name=dim)
    return index.rename(dim) if index.nlevels == 1 else index
