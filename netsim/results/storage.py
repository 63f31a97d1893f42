"""Writing a result as netCDF, and reading it back."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netsim.errors import InputError
from netsim.files import replacing
from netsim.results.migration import name_node_arrays
from netsim.results.outline import FORMAT_VERSION

if TYPE_CHECKING:
    import xarray as xr

_SEAL = b"netsim crc32"


def save_dataset(
    dataset: xr.Dataset, path: Path, groups: Mapping[str, xr.Dataset] | None = None
) -> None:
    """Write a netCDF file. An older one stays whole until the new one is, even if it is open."""
    with replacing(path) as partial:
        try:
            dataset.to_netcdf(partial, engine="netcdf4", encoding=_encoding(dataset))
            for name, each in (groups or {}).items():
                each.to_netcdf(partial, "a", group=name, engine="netcdf4", encoding=_encoding(each))
        except RuntimeError as error:  # How netCDF reports a write that fails midway.
            raise OSError(f"{error}; is the disk full?") from None
        content = partial.read_bytes()
        with partial.open("ab") as file:
            file.write(_seal(content))


def _seal(content: bytes | memoryview) -> bytes:
    """A checksum of the whole file, to follow its end, where netCDF's readers don't look.

    Those of the variables don't cover the indices that find them. HDF5's own first bytes are left
    out, since it marks there that a file is open.
    """
    return _SEAL + zlib.crc32(memoryview(content)[48:]).to_bytes(4)


def _encoding(dataset: xr.Dataset) -> dict[Any, dict[str, Any]]:
    encoding: dict[Any, dict[str, Any]] = {}
    for name, each in dataset.variables.items():
        encoding[name] = {"zlib": True, "complevel": 1} if each.size > 1e4 else {}
        encoding[name]["fletcher32"] = bool(each.ndim and each.size)
        if each.dtype.kind in "OU":
            # xarray loads netCDF's own strings at a fixed width, and then cuts the longer labels
            # of any dataset joined to them. Character arrays load as Python strings.
            encoding[name]["dtype"] = "S1"
    return encoding


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import netCDF4

    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    body, last = memoryview(content)[: -len(_SEAL) - 4], content[-len(_SEAL) - 4 :]
    if last.startswith(_SEAL) and last != _seal(body):
        raise InputError(f"{path} is damaged")
    try:
        # From memory, since HDF5 would refuse a file that a notebook has locked.
        with netCDF4.Dataset("results", memory=content) as file:
            yield file
    except (OSError, ValueError, RuntimeError, AttributeError, KeyError):
        fault = "is damaged" if content.startswith(b"\x89HDF") else "is not a netCDF file"
        raise InputError(f"{path} {fault}") from None


def _loaded(group: Any) -> xr.Dataset:
    import xarray as xr

    dataset = xr.open_dataset(xr.backends.NetCDF4DataStore(group), decode_timedelta=False).load()
    dataset.set_close(None)
    return dataset


def is_search(results: xr.Dataset) -> bool:
    """Whether these are the crossings that ``find_crossing`` gives, and not a study's trials."""
    return bool(results.attrs.get("role") == "search")


def open_groups(path: Path) -> dict[str, xr.Dataset]:
    """The trials that a result file keeps beside its results: a tuning's, or a search's."""
    with _opened(path) as file:
        return {name: _loaded(group) for name, group in file.groups.items()}


def open_results(path: Path) -> xr.Dataset:
    """Load a result file into memory."""
    with _opened(path) as file:
        dataset = _loaded(file)
    version, parts = dataset.attrs.get("format_version"), {"status", "run", "note", "note_text"}
    parts = {"value", "low", "high", "trials", "verdict"} if is_search(dataset) else parts
    if not isinstance(version, Integral) or not parts <= dataset.variables.keys():
        raise InputError(f"{path} is not a result of netsim")
    if int(version) > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later netsim; upgrade to read it")
    dataset.encoding["source"] = str(path.absolute())  # As ``xarray.open_dataset`` sets it.
    if is_search(dataset):
        return dataset
    if version == 1:
        name_node_arrays(dataset)
    # One learner or one run may have been selected before saving, as ``netsim infer`` does.
    for dim in ("learner", "run"):
        if dim not in dataset.dims and dim in dataset.coords:
            dataset = dataset.expand_dims(dim)
    sweep = [dim for dim in dataset.status.dims if dim not in ("learner", "run")]
    return dataset.transpose(*sweep, "learner", "run", ...)
