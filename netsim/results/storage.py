"""Writing a result as netCDF, and reading it back."""

from __future__ import annotations

from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netsim.errors import InputError
from netsim.files import replacing
from netsim.results.migration import name_node_arrays
from netsim.results.outline import FORMAT_VERSION

if TYPE_CHECKING:
    import xarray as xr


def save_dataset(dataset: xr.Dataset, path: Path) -> None:
    """Write a netCDF file. An older one stays whole until the new one is, even if it is open."""
    encoding: dict[Any, dict[str, Any]] = {}
    for name, each in dataset.variables.items():
        encoding[name] = {"zlib": True, "complevel": 1} if each.size > 1e4 else {}
        encoding[name]["fletcher32"] = bool(each.ndim and each.size)
        if each.dtype.kind in "OU":
            # xarray loads netCDF's own strings at a fixed width, and then cuts the longer labels
            # of any dataset joined to them. Character arrays load as Python strings.
            encoding[name]["dtype"] = "S1"
    with replacing(path) as partial:
        try:
            dataset.to_netcdf(partial, engine="netcdf4", encoding=encoding)
        except RuntimeError as error:  # How netCDF reports a write that fails midway.
            raise OSError(f"{error}; is the disk full?") from None


def open_results(path: Path) -> xr.Dataset:
    """Load a result file into memory."""
    import netCDF4
    import xarray as xr

    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    try:
        # From memory, since HDF5 would refuse a file that a notebook has locked.
        store = xr.backends.NetCDF4DataStore(netCDF4.Dataset("results", memory=content))
        dataset = xr.load_dataset(store, decode_timedelta=False)
    except (OSError, ValueError, RuntimeError, AttributeError, KeyError):
        fault = "is damaged" if content.startswith(b"\x89HDF") else "is not a netCDF file"
        raise InputError(f"{path} {fault}") from None
    version, parts = dataset.attrs.get("format_version"), {"status", "run", "note", "note_text"}
    if not isinstance(version, Integral) or not parts <= dataset.variables.keys():
        raise InputError(f"{path} is not a result of netsim")
    if int(version) > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later netsim; upgrade to read it")
    if version == 1:
        name_node_arrays(dataset)
    # One learner or one run may have been selected before saving, as ``netsim infer`` does.
    for dim in ("learner", "run"):
        if dim not in dataset.dims and dim in dataset.coords:
            dataset = dataset.expand_dims(dim)
    sweep = [dim for dim in dataset.status.dims if dim not in ("learner", "run")]
    dataset = dataset.transpose(*sweep, "learner", "run", ...)
    dataset.encoding["source"] = str(path.absolute())  # As ``xarray.open_dataset`` sets it.
    return dataset
