"""Writing result files whole or not at all, and reading them back."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netsim.errors import InputError

if TYPE_CHECKING:
    import xarray as xr


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a file beside ``path`` to write. It takes its place only once it is whole, on disk."""
    path = path.resolve()
    partial = path.with_name(f".partial.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        if partial.is_file():
            partial.unlink()


def refuse_to_replace(path: Path, overwrite: bool) -> None:
    """Raise ``InputError`` if writing ``path`` would replace something without leave."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another output, or replace it with --overwrite")


def save_dataset(dataset: xr.Dataset, path: Path) -> None:
    """Write a netCDF file. An older one stays whole until the new one is, even if it is open."""
    encoding: dict[Any, dict[str, Any]] = {}
    for name, each in dataset.variables.items():
        encoding[name] = {"zlib": True, "complevel": 1} if each.size > 1e4 else {}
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

    from netsim.results.layout import FORMAT_VERSION

    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    try:
        # From memory, since HDF5 would refuse a file that a notebook has locked.
        store = xr.backends.NetCDF4DataStore(netCDF4.Dataset("results", memory=content))
        dataset = xr.load_dataset(store, decode_timedelta=False)
    except (OSError, ValueError):
        raise InputError(f"{path} is not a netCDF file") from None
    if "format_version" not in dataset.attrs or not {"status", "run"} <= dataset.variables.keys():
        raise InputError(f"{path} is not a result of netsim")
    if dataset.attrs["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later netsim; upgrade to read it")
    # One learner or one run may have been selected before saving, as ``netsim infer`` does.
    for dim in ("learner", "run"):
        if dim not in dataset.dims and dim in dataset.coords:
            dataset = dataset.expand_dims(dim)
    sweep = [dim for dim in dataset.status.dims if dim not in ("learner", "run")]
    return dataset.transpose(*sweep, "learner", "run", ...)
