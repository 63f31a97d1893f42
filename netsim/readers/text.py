"""What the graph and series readers share: opening a file, and finding its separator."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast

from netsim.errors import InputError

SEPARATORS = "\t;,|"


def existing_file(path: str | Path) -> Path:
    """The path, with ``~`` expanded, or an ``InputError`` if no file is there."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    if not path.exists():
        raise InputError(f"there is no file {path}")
    return path


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a plain file, a ``.gz`` file, or the one file in a ``.zip``."""
    try:
        with ExitStack() as stack:
            if path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                yield stack.enter_context(archive.open(_only_member(archive, path)))
            elif path.suffix.lower() == ".gz":
                yield cast(IO[bytes], stack.enter_context(gzip.open(path)))
            else:
                yield stack.enter_context(path.open("rb"))
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path.name} cannot be read: {reason}") from error


def content_suffix(path: Path) -> str:
    """The lower-case suffix of what ``open_bytes`` gives: ``.csv`` for ``a.CSV.gz``."""
    if path.suffix.lower() not in (".gz", ".zip"):
        return path.suffix.lower()
    with open_bytes(path) as file:
        return PurePosixPath(file.name.lower().removesuffix(".gz")).suffix


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    # macOS adds a folder of metadata to its archives, and Network Repository a readme.html.
    beside = re.compile(r"(?i)/$|^__MACOSX/|(^|/)(readme[^/]*|\.DS_Store)$")
    names = [name for name in archive.namelist() if not beside.search(name)]
    if len(names) != 1:
        found = f"{len(names)} files ({', '.join(names[:5])})" if names else "no file"
        raise InputError(f"{path.name} holds {found}: unpack it, and name the one to read")
    if archive.getinfo(names[0]).flag_bits & 1:
        raise InputError(f"{path.name} has a password: unpack it first")
    return names[0]


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Open UTF-8 text, with or without a BOM, with every line ending as ``\\n``."""
    with open_bytes(path) as file, io.TextIOWrapper(file, encoding="utf-8-sig") as text:
        try:
            if "\0" in text.read(100_000):  # UTF-16 and many binary files are valid UTF-8.
                raise UnicodeError
            text.seek(0)
            yield text
        except UnicodeError:
            raise InputError(f"{path.name} is not UTF-8 text: save it again as UTF-8") from None


def read_text(path: Path) -> str:
    with open_text(path) as text:
        content = text.read()
        if "\0" in content:
            raise UnicodeError
        return content


def find_separator(lines: Iterable[str]) -> str | None:
    """The separator of some sample lines, or ``None`` if only spaces, or nothing, divide them.

    It is the one that cuts most lines into the same number of cells, and it must cut at least
    half. A tie goes to the tab or semicolon, beside which a comma is a decimal mark.
    """
    sample = [line for line in lines if line.strip()]

    def lines_cut_alike(separator: str) -> int:
        rows = (next(csv.reader([line[:100_000]], delimiter=separator)) for line in sample)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values()) if 2 * widths.total() >= len(sample) > 0 else 0

    best = max(SEPARATORS, key=lines_cut_alike)
    return best if lines_cut_alike(best) else None
