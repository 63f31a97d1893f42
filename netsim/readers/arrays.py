"""The arrays in numpy's and MATLAB's files."""

import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

import numpy as np
from scipy import sparse

from netsim.errors import InputError, suggest
from netsim.readers.files import File, require_unpackable, require_unpackable_archive
from netsim.readers.notes import named, option, refusing

ARRAY_FORMATS = ("npy", "npz", "mat")
_COMPRESSED = 15  # MATLAB's tag for a compressed element.


def arrays_in(file: File, form: str) -> dict[str, Any]:
    """The dense and sparse arrays of numbers by name. A lone array has the name ``""``."""
    with file.open() as stream:
        return _matlab_arrays(stream) if form == "mat" else _numpy_arrays(stream)


def chosen(names: Mapping[str, Any], likely: Sequence[str], variable: str | None) -> str:
    """The variable that was named, or else the only likely one."""
    if "" in names:
        refuse_variable(variable)
        return ""
    if variable is not None:
        if variable not in names:
            raise InputError(f"it has no variable {variable!r}; {suggest(variable, names)}")
        return variable
    if len(likely) == 1:
        return likely[0]
    if not names:
        raise InputError("it holds no array of numbers")
    holds = (
        f"several arrays, {named(likely)}" if likely else f"no likely array among {named(names)}"
    )
    raise InputError(f"it holds {holds}; name one as variable: {option('variable')}")


def refuse_variable(variable: str | None) -> None:
    if variable is not None:
        raise InputError(f"it holds a single table, so variable cannot be {variable!r}")


def _numpy_arrays(stream: IO[bytes]) -> dict[str, Any]:
    require_unpackable_archive(stream)
    errors = ValueError, EOFError, zipfile.BadZipFile
    with refusing(errors, "it is not a numpy file of numbers, or is damaged"):
        loaded = np.load(stream, allow_pickle=False)
        if not isinstance(loaded, Mapping):
            return {"": loaded}
        if {"format", "shape", "data"} <= loaded.keys():
            stream.seek(0)
            return {"": sparse.load_npz(stream)}
        return {key: x for key, x in loaded.items() if _is_numeric(x)}


def _matlab_arrays(stream: IO[bytes]) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import MatReadError

    errors = MatReadError, ValueError, TypeError, IndexError, zlib.error
    with (
        refusing(errors, "it is not a MATLAB file, or is damaged"),
        refusing(NotImplementedError, "it is in MATLAB's format 7.3: save it with -v7"),
    ):
        if _COMPRESSED in stream.read(132)[128::3]:  # In either byte order.
            stream.seek(0)
            shapes = [shape for _, shape, kind in whosmat(stream) if kind in ("double", "single")]
            require_unpackable(8 * sum(map(math.prod, shapes)))
        stream.seek(0)
        return dict(_fields(loadmat(stream, simplify_cells=True, spmatrix=False)))


def _fields(struct: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The arrays of numbers, with those within a struct as ``outer.inner``.

    A cell array of tables is stacked, or if they differ in shape, stays an array of objects.
    """
    for key, value in struct.items():
        if isinstance(value, Mapping):
            yield from _fields(value, f"{prefix}{key}.")
        elif _is_numeric(value):
            yield prefix + key, value if sparse.issparse(value) else np.asarray(value)
        elif _is_cell_array_of_tables(value):
            alike = len({each.shape for each in value}) == 1
            yield prefix + key, np.stack(list(value)) if alike else value


def _is_cell_array_of_tables(value: Any) -> bool:
    cells = value if isinstance(value, np.ndarray) and value.ndim == 1 else ()
    tables = (isinstance(x, np.ndarray) and x.ndim == 2 and _is_numeric(x) for x in cells)
    return len(cells) > 0 and all(tables)


def _is_numeric(value: Any) -> bool:
    dense = isinstance(value, np.ndarray | int | float) and np.asarray(value).dtype.kind in "biuf"
    return dense or sparse.issparse(value)
