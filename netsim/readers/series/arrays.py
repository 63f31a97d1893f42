"""Series in arrays: numpy's, MATLAB's, xarray's and netCDF's."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netsim.errors import InputError, suggest
from netsim.readers.notes import named
from netsim.readers.series.index import time_name
from netsim.readers.text import open_bytes


def array_table(values: Any, name: str) -> pd.DataFrame:
    """A ``time × series`` array, or a mapping from labels to series."""
    try:
        if isinstance(values, Mapping):
            return pd.DataFrame(dict(values))
        if np.ma.isMaskedArray(values):
            values = np.ma.filled(values.astype(float), np.nan)
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} must have the same number of rows in every column") from None
    if not array.ndim:
        raise InputError(f"{name} must be a file, a table or an array, got {type(values).__name__}")
    if array.ndim > 2:
        raise InputError(f"{name} must be an array of time × series, got the shape {array.shape}")
    return pd.DataFrame(array, copy=False)


def read_numpy(path: Path, variable: str | None) -> pd.DataFrame:
    with open_bytes(path) as file:
        try:
            loaded = np.load(file, allow_pickle=False)
            arrays = dict(loaded) if isinstance(loaded, Mapping) else None
        except (ValueError, EOFError, zipfile.BadZipFile):
            raise InputError(f"{path.name} is not a numpy file of numbers, or is damaged") from None
    if arrays is None:
        refuse_variable(variable, path.name)
        return array_table(loaded, path.name)
    return array_table(arrays[_chosen(arrays, variable, path.name)], path.name)


def matlab_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays of numbers in a ``.mat`` file."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    with open_bytes(path) as file:
        try:
            contents = loadmat(file)
        except NotImplementedError:
            raise InputError(f"{path.name} is in MATLAB's format 7.3: save it with -v7") from None
        except (MatReadError, ValueError, TypeError, IndexError):
            raise InputError(f"{path.name} is not a MATLAB file, or is damaged") from None
    arrays = {key: value for key, value in contents.items() if isinstance(value, np.ndarray)}
    return {key: value for key, value in arrays.items() if value.dtype.kind in "biuf"}


def read_matlab(path: Path, variable: str | None) -> pd.DataFrame:
    arrays = matlab_arrays(path)
    values = arrays[_chosen(arrays, variable, path.name)]
    table = array_table(values.T if len(values) == 1 else values, path.name)
    # Smith's fMRI simulations stack their subjects, and say so in these two numbers.
    shape = [int(arrays[key].flat[0]) for key in ("Nsubjects", "Ntimepoints") if key in arrays]
    if len(shape) == 2 and shape[0] * shape[1] == len(table):
        table.index = pd.MultiIndex.from_product(map(range, shape), names=["subject", "time"])
    return table


def read_netcdf(path: Path, variable: str | None) -> pd.DataFrame:
    import netCDF4
    import xarray as xr

    with open_bytes(path) as file:
        contents = file.read()
    try:
        store = xr.backends.NetCDF4DataStore(netCDF4.Dataset(path.name, memory=contents))
        dataset = xr.load_dataset(store)
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as netCDF: {error}") from None
    return xarray_table(dataset, variable, path.name)


def xarray_table(data: Any, variable: str | None, name: str) -> pd.DataFrame:
    """A variable over time and one more dimension, or a dataset's variables over time alone."""
    if hasattr(data, "data_vars"):
        bounds = {each.attrs.get("bounds") for each in data.variables.values()}
        arrays = {str(key): each.squeeze() for key, each in data.items() if key not in bounds}
        lines = {key: each for key, each in arrays.items() if each.ndim}
        dims = {each.dims for each in lines.values()}
        if variable is None and [len(each) for each in dims] == [1]:
            return pd.concat({key: _over_time(each, name) for key, each in lines.items()}, axis=1)
        data = arrays[_chosen(arrays, variable, name)]
    else:
        refuse_variable(variable, name)
    return pd.DataFrame(_over_time(data.squeeze(), name))


def _over_time(array: Any, name: str) -> pd.DataFrame | pd.Series:
    if array.ndim not in (1, 2):
        raise InputError(
            f"{name}: {array.name!r} lies over ({', '.join(map(str, array.dims))}), "
            "and a series needs time and one other dimension; select or stack the others"
        )

    def timelike(dim: str) -> tuple[bool, bool]:
        return array[dim].dtype.kind == "M", time_name(str(dim)) not in (None, "id", "index")

    time = max(array.dims, key=timelike)
    table = array.transpose(time, ...).to_pandas()
    if hasattr(table.index, "calendar"):  # A climate model's year may have 360 days: count steps.
        table.index = pd.Index(table.index.asi8 // 10**6, name="step")
    return table


def _chosen(arrays: Mapping[str, Any], variable: str | None, name: str) -> str:
    """The variable that was named, or else the only one that could be a table."""
    if variable is not None:
        if variable not in arrays:
            raise InputError(f"{name} has no variable {variable!r}; {suggest(variable, arrays)}")
        return variable
    tables = [key for key, each in arrays.items() if each.ndim == 2 and min(each.shape) > 1]
    tables = tables or [key for key, each in arrays.items() if each.size > 1]
    if not tables:
        raise InputError(f"{name} holds no array of numbers")
    if len(tables) > 1:
        raise InputError(f"{name} holds several arrays, {named(tables)}; name one as variable")
    return tables[0]


def refuse_variable(variable: str | None, name: str) -> None:
    if variable is not None:
        raise InputError(f"{name} holds a single table, so variable cannot be {variable!r}")
