"""Opening a file, which may be packed, as bytes or as text."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, cast

from netsim.errors import InputError, suggest
from netsim.readers.layout import Layout
from netsim.readers.notes import listed, option, refusing

UNPACKED_LIMIT = 2 * 10**9
# macOS adds a folder of metadata to its archives, and Network Repository a readme.html.
_BESIDE = re.compile(r"(?i)/$|^__MACOSX/|(^|/)(readme[^/]*|\.DS_Store)$")
_DAMAGE = (OSError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error)
_MOST_DEFLATED = 1032  # The highest ratio that deflate can reach.


def existing_file(path: str | Path) -> Path:
    """The path, with ``~`` expanded, or an ``InputError`` if no file is there."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    if not path.exists():
        raise InputError(f"there is no file {path}")
    return path


class File(NamedTuple):
    """A plain file, a ``.gz`` file, or one member of a ``.zip``."""

    path: Path
    member: str | None = None

    @classmethod
    def at(cls, path: Path, variable: str | None) -> "File":
        """The file to read. In a ``.zip`` of several, ``variable`` names it."""
        if path.suffix.lower() != ".zip":
            return cls(path)
        names = members(path)
        if len(names) == 1:
            return cls(path, names[0])
        if not names or variable is None:
            found = f"{len(names)} files ({listed(names, 5)})" if names else "no file"
            raise InputError(f"it holds {found}; name the one to read with {option('variable')}")
        for name in names:
            if variable in (name, PurePosixPath(name).name):
                return cls(path, name)
        raise InputError(f"it holds no file {variable!r}; {suggest(variable, names)}")

    def within(self, layout: Layout) -> Layout:
        """The layout without ``variable``, if that has served to name this member of an archive."""
        used = self.member and layout.variable in (self.member, PurePosixPath(self.member).name)
        return replace(layout, variable=None) if used else layout

    @property
    def suffix(self) -> str:
        """The lower-case suffix of the contents: ``.csv`` for ``a.CSV.gz``."""
        return PurePosixPath((self.member or self.path.name).lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with refusing(_DAMAGE, "it cannot be read: {}"), ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(self.path.open("rb"))
            if self.member:
                archive = stack.enter_context(zipfile.ZipFile(file))
                entry = archive.getinfo(self.member)
                if entry.flag_bits & 1:
                    raise InputError("it has a password: unpack it first")
                require_unpackable(entry.file_size)  # zipfile reads no more than is stated.
                file = stack.enter_context(archive.open(entry))
            elif self.path.suffix.lower() == ".gz":
                require_unpackable(_stated_size(file))
                file = cast(IO[bytes], stack.enter_context(_LimitedGzip(fileobj=file)))
            yield file

    @contextmanager
    def open_text(self, layout: Layout) -> Iterator[IO[str]]:
        """Open as text, with every line ending as ``\\n``. UTF-8 may have a BOM."""
        encoding = layout.encoding or "UTF-8"
        codec = "utf-8-sig" if re.fullmatch(r"(?i)utf.?8", encoding) else encoding
        with self.open() as file, io.TextIOWrapper(file, encoding=codec) as text:
            try:
                if "\0" in text.read(100_000):  # UTF-16 may well be valid UTF-8.
                    raise UnicodeError
                text.seek(0)
                yield text
            except UnicodeError:
                raise InputError(
                    f"it is not {encoding} text; name its encoding with {option('encoding')}: "
                    "Excel's CSV files are often cp1252, and its 'Unicode text' is utf-16"
                ) from None

    def text(self, layout: Layout) -> str:
        with self.open_text(layout) as text:
            if "\0" in (content := text.read()):
                raise UnicodeError
            return content


def members(path: Path) -> list[str]:
    """The files of a ``.zip``, without a readme."""
    with refusing(_DAMAGE, "it cannot be read: {}"), zipfile.ZipFile(path) as archive:
        return [name for name in archive.namelist() if not _BESIDE.search(name)]


def require_unpackable(size: float) -> None:
    if size > UNPACKED_LIMIT:
        raise InputError(
            f"it unpacks to {size / 1e9:.1f} GB or more, and the limit for a compressed file is "
            f"{UNPACKED_LIMIT / 1e9:g} GB; unpack it, or save it without compression"
        )


def require_unpackable_archive(file: IO[bytes]) -> None:
    """Check a format that is a zip archive within, as ``.xlsx`` and ``.npz`` are."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            require_unpackable(sum(x.file_size for x in archive.infolist() if x.compress_type))
    file.seek(0)


def _stated_size(file: IO[bytes]) -> int:
    """The size with which a gzip file ends, modulo 2³²; 0 if it cannot be true."""
    packed = file.seek(0, io.SEEK_END)
    file.seek(max(packed - 4, 0))
    size = int.from_bytes(file.read(), "little")
    file.seek(0)
    return size if size <= _MOST_DEFLATED * packed else 0


class _LimitedGzip(gzip.GzipFile):
    """Counts what it unpacks, since the stated size may be too low."""

    def read(self, size: Any = -1) -> bytes:
        if size is None or size < 0:
            return b"".join(iter(lambda: self.read(2**24), b""))
        require_unpackable(self.tell())
        return super().read(size)

    def read1(self, size: int = -1) -> bytes:
        require_unpackable(self.tell())
        return super().read1(size)
