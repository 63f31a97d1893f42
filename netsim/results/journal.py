"""The SQLite file beside an output that takes each trial as it finishes."""

import io
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import attrs
import numpy as np

from netsim.errors import InputError
from netsim.results.kept import Kept
from netsim.results.layout import Layout
from netsim.results.records import Records
from netsim.results.table import Table

# A scenario may be edited between attempts, so each attempt has its own layout.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS attempts (id INTEGER PRIMARY KEY, layout TEXT);
CREATE TABLE IF NOT EXISTS records (id INTEGER PRIMARY KEY, attempt INT, head TEXT, numbers BLOB);
CREATE TABLE IF NOT EXISTS parts (record INT, content BLOB);
CREATE INDEX IF NOT EXISTS parts_of_record ON parts (record);
"""
_PART_BYTES = 2**28  # SQLite takes no blob over a gigabyte.


class Journal:
    """Only the coordinating process writes it; anyone may read it meanwhile."""

    def __init__(self, output: Path) -> None:
        self.output = output = output.expanduser().resolve()
        self.path = output.with_name(f"{output.name}.journal")
        self._attempt: int | None = None

    @contextmanager
    def _transaction(self, verb: str, mode: str) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.absolute().as_uri()}?mode={mode}"
        try:
            with closing(sqlite3.connect(address, uri=True, timeout=60)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise InputError(f"cannot {verb} {self.path}: {error}") from None

    def begin(self, layout: Layout) -> None:
        """Start an attempt at a study."""
        with self._transaction("write", "rwc") as database:
            database.executescript(f"BEGIN; {_SCHEMA}")
            text = json.dumps(attrs.asdict(layout))
            self._attempt = database.execute(
                "INSERT INTO attempts VALUES (NULL, ?)", [text]
            ).lastrowid

    def append(self, batch: Iterable[Records]) -> None:
        """Put records on disk, all or none."""
        with self._transaction("write", "rw") as database:
            for records in batch:
                head, numbers, arrays = _encode(records)
                row = database.execute(
                    "INSERT INTO records VALUES (NULL, ?, ?, ?)", [self._attempt, head, numbers]
                ).lastrowid
                parts = (arrays[at : at + _PART_BYTES] for at in range(0, len(arrays), _PART_BYTES))
                database.executemany("INSERT INTO parts VALUES (?, ?)", ((row, p) for p in parts))

    def tables(self) -> Iterator[Table]:
        """What each attempt finished, the latest first."""
        if not self.path.exists():
            return
        with self._transaction("read", "rw") as database:
            begun = database.execute("SELECT 1 FROM sqlite_master").fetchone()
            attempts = database.execute("SELECT * FROM attempts").fetchall() if begun else []
        for attempt, layout in reversed(attempts):
            table = Table(Layout(**json.loads(layout)))
            with self._transaction("read", "rw") as database:
                query = "SELECT id, head, numbers FROM records WHERE attempt = ?"
                for row, head, numbers in database.execute(query, [attempt]):
                    query = "SELECT content FROM parts WHERE record = ? ORDER BY rowid"
                    arrays = b"".join(part for (part,) in database.execute(query, [row]))
                    table.add(_decode(head, numbers, arrays))
            yield table

    def remove_attempt(self) -> None:
        """Forget this attempt, in which no trial succeeded."""
        if self._attempt == 1:
            self.remove()
        elif self._attempt:
            with self._transaction("write", "rw") as database:
                database.execute("DELETE FROM records WHERE attempt = ?", [self._attempt])
                database.execute("DELETE FROM attempts WHERE id = ?", [self._attempt])

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)


def _encode(records: Records) -> tuple[str, bytes, memoryview]:
    """JSON and plain arrays. Nothing is pickled, so reading a journal runs no code."""
    arrays = io.BytesIO()
    for array in (array for each in records.kept if each for array in each.arrays.values()):
        np.save(arrays, array, allow_pickle=False)
    kept = [each and [list(each.arrays), each.labels, each.inputs] for each in records.kept]
    head = [records.point, records.learner, list(records.figures), records.notes, kept]
    numbers = np.array([records.runs, records.status, *records.figures.values()], "<f8")
    return json.dumps(head, default=str), numbers.tobytes(), arrays.getbuffer()


def _decode(head: str, numbers: bytes, arrays: bytes) -> Records:
    point, learner, names, notes, kept = json.loads(head)
    runs, status, *figures = np.frombuffer(numbers, "<f8").reshape(-1, len(notes))
    stream = io.BytesIO(arrays)
    return Records(
        point=point,
        learner=learner,
        runs=runs.astype(int),
        status=status.astype(np.int8),
        notes=notes,
        figures=dict(zip(names, figures, strict=True)),
        kept=[
            each and Kept({name: np.load(stream) for name in each[0]}, *each[1:]) for each in kept
        ],
    )
