"""The file beside an output that takes each batch of trials as it finishes.

It is a row of entries, each with a mark, its length and a checksum. It is only ever appended to,
so anyone may read it meanwhile, and a damaged entry costs only its own trials. An entry is JSON and
plain arrays. Nothing is pickled, so reading a journal runs no code.
"""

import io
import json
import os
import struct
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np

from netsim.errors import InputError
from netsim.files import replacing
from netsim.results.migration import SQLITE, sqlite_attempts
from netsim.results.outline import Outline
from netsim.results.store import Records
from netsim.scores.scores import Array
from netsim.scores.stored import StoredScores

_MARK = b"\xffnetsim\xfe"
_HEAD = struct.Struct("<8sQI")
_COLUMNS = ("row", "run", "status", "note")


class Attempt(NamedTuple):
    """A scenario may be edited between attempts, so each has its outline, unless that is lost."""

    outline: Outline | None
    records: list[Records]


class Journal:
    """Only the coordinating process writes it."""

    def __init__(self, output: Path) -> None:
        self.output = output = output.expanduser().resolve()
        self.path = output.with_name(f"{output.name}.journal")
        self._attempt = uuid.uuid4().hex
        self._start: int | None = None

    def begin(self, outline: Outline, earlier: list[Attempt]) -> None:
        """Start an attempt at a study, after the ``earlier`` ones that were read from here."""
        if self._content(len(SQLITE)) == SQLITE:
            with replacing(self.path) as partial, partial.open("wb") as file:
                for name, (old, records) in enumerate(earlier):
                    file.writelines(_entry(str(name), each) for each in (old, *records) if each)
        self._start = self.path.stat().st_size if self.path.exists() else 0
        self.append(outline)

    def append(self, entry: Outline | Records) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(_entry(self._attempt, entry))
                file.flush()
                getattr(os, "fdatasync", os.fsync)(file.fileno())
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from None

    def attempts(self, restate: Any = dict) -> list[Attempt]:
        """What each attempt finished, oldest first. ``restate`` may change their attributes."""
        content = self._content()
        if content.startswith(SQLITE):
            attempts = []
            for fields, columns in sqlite_attempts(self.path):
                outline = Outline(**fields | {"attributes": restate(fields["attributes"])})
                attempts.append(
                    Attempt(outline, [Records(keys=outline.keys, **x) for x in columns])
                )
            return attempts
        found: dict[str, Attempt] = {}
        for name, entry in _entries(content):
            if isinstance(entry, Outline):
                found[name] = Attempt(entry, [])
            else:
                found.setdefault(name, Attempt(None, [])).records.append(entry)
        return list(found.values())

    def _content(self, size: int = -1) -> bytes:
        try:
            with self.path.open("rb") as file:
                return file.read(size)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from None

    def remove_attempt(self) -> None:
        """Forget this attempt, which found nothing to keep."""
        if self._start == 0:
            self.remove()
        elif self._start:
            os.truncate(self.path, self._start)

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)


def _entry(attempt: str, entry: Outline | Records) -> bytes:
    head: dict[str, Any] = {"attempt": attempt}
    arrays: list[Any] = []
    if isinstance(entry, Outline):
        head["outline"] = attrs.asdict(entry)
    else:
        head |= {"keys": entry.keys, "texts": entry.texts, "numbers": list(entry.numbers)}
        head["scores"] = [
            [at, x.kind, {k: [a.dims, a.whole] for k, a in x.arrays.items()}, x.labels, x.coords]
            for at, x in entry.scores.items()
        ]
        arrays += [np.array([getattr(entry, name) for name in _COLUMNS])]
        arrays += [np.array([*entry.numbers.values()])]
        arrays += [array.values for x in entry.scores.values() for array in x.arrays.values()]
    body = io.BytesIO()
    body.write(json.dumps(head, default=str).encode() + b"\n")
    for array in arrays:
        np.save(body, array, allow_pickle=False)
    content = body.getbuffer()
    return _HEAD.pack(_MARK, len(content), zlib.crc32(content)) + content


def _entries(content: bytes) -> Iterator[tuple[str, Outline | Records]]:
    """Each entry that is whole, with the name of its attempt."""
    at = 0
    while 0 <= (at := content.find(_MARK, at)) <= len(content) - _HEAD.size:
        _, length, checksum = _HEAD.unpack_from(content, at)
        body = memoryview(content)[at + _HEAD.size :][:length]
        if not length or len(body) < length or zlib.crc32(body) != checksum:
            at += 1
            continue
        at += _HEAD.size + length
        stream = io.BytesIO(body)
        head = json.loads(stream.readline())
        yield (
            head["attempt"],
            Outline(**head["outline"]) if "outline" in head else _records(head, stream),
        )


def _records(head: dict[str, Any], stream: io.BytesIO) -> Records:
    columns = dict(zip(_COLUMNS, np.load(stream), strict=True))
    numbers = dict(zip(head["numbers"], np.load(stream), strict=True))
    scores = {}
    for at, kind, listed, labels, coords in head["scores"]:
        arrays = {
            k: Array(tuple(dims), np.load(stream), whole) for k, (dims, whole) in listed.items()
        }
        scores[at] = StoredScores(kind, arrays, labels, coords)
    return Records(
        keys=head["keys"], texts=head["texts"], numbers=numbers, scores=scores, **columns
    )
