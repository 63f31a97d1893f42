"""Finding where a table's data start, and what its columns are called."""

import re
from collections import Counter
from itertools import pairwise

from netsim.errors import InputError
from netsim.readers.notes import note
from netsim.readers.series.dates import is_clock, is_date
from netsim.readers.series.index import time_name
from netsim.readers.series.numbers import is_missing, is_number, number

Row = list[str]

# How many rows a reader must show: any title and header, and some data.
HEAD_ROWS = 300
_YEARS = range(1900, 2100)


def find_header(head: list[Row], name: str) -> tuple[int, list[str]]:
    """The first row of data among the first rows of a table, and the columns' labels."""
    filled = [k for k, row in enumerate(head) if any(row) and not _is_comment(row)]
    if not filled:
        raise InputError(f"{name} is empty")
    rows = [head[k] for k in filled]
    columns = _Columns(rows[len(rows) // 2 :][-15:])
    above = columns.rows_above_data(rows)
    if above is None:
        raise InputError(f"{name} has no rows of numbers; it begins {', '.join(rows[0])[:80]!r}")
    # As numpy.savetxt writes it, a header is the last of the comments.
    comments = [row for row in head[: filled[above]] if any(row) and _is_comment(row)]
    labels = columns.labels(rows[:above], name) or columns.commented_labels(comments[-1:])
    if labels is None:
        note(f"{name} has no header, so its series are numbered from 0")
        labels = columns.numbered()
    elif all(map(is_number, labels)) and not (labels == columns.numbered() and columns.fractional):
        note(f"{name}: the first row, {', '.join(labels[:3])} and so on, is taken for names")
    return filled[above - 1] + 1 if above else filled[0], labels


def _is_comment(row: Row) -> bool:
    return bool(re.match(r"#(\s|#|$|\w+:)|%(\s|%|$)|```", row[0]))


def _kind(cell: str) -> str:
    if is_missing(cell):
        return "empty"
    return "number" if is_number(cell) else "date" if is_date(cell) or is_clock(cell) else "text"


def _usual_kind(cells: Row) -> str:
    counts = Counter(map(_kind, cells))
    usual = max(("number", "date", "text"), key=counts.__getitem__)
    return usual if counts[usual] else "empty"


class _Columns:
    """What each column holds, as some rows of data show it; other rows are judged by that."""

    def __init__(self, body: list[Row]) -> None:
        self.width = Counter(map(len, body)).most_common(1)[0][0]
        kinds = [_usual_kind([row[c] for row in body if c < len(row)]) for c in range(self.width)]
        self.dates = [c for c, kind in enumerate(kinds) if kind == "date"]
        self.empty = [c for c, kind in enumerate(kinds) if kind == "empty"]
        self.series = [c for c, kind in enumerate(kinds) if kind == "number"] or self.empty
        cells = [cell for row in body for cell in self._cells(row) if not is_missing(cell)]
        self.fractional = 3 * sum(not cell.lstrip("-").isdecimal() for cell in cells) > len(cells)
        self.largest = max((abs(number(cell, ".") or 0) for cell in cells), default=0)

    def rows_above_data(self, rows: list[Row]) -> int | None:
        """How many rows are titles and headers; ``None`` if all are."""
        headed = False
        for k, row in enumerate(rows):
            if headed:  # Even with a faulty date, numbers below the names are data.
                found = self._is_data(row) or (self._share(row, "number") > 0.5 > self._timed(row))
            else:
                below = rows[k + 1 : k + 4]
                found = self._is_data(row) and not self._is_numbered_header(row, below)
                found = found and not any(map(self._is_names, below))
            if found:
                return k
            headed = headed or self._is_names(row)
        return None

    def labels(self, above: list[Row], name: str) -> Row | None:
        """One row of names; or several joined, where none alone tells the columns apart."""
        if above and self._lacks_first_heading(above[-1]):
            above = [["", *above[-1]]]
        widest = max(map(len, above), default=0)
        above = [row + [""] * (self.width - len(row)) for row in above]
        full = [row for row in above if 2 * len(self._cells(row)) >= len(self.series)]
        if not full:
            return None
        if 1 < widest <= max(self.series, default=0) and self.series != self.empty:
            raise InputError(
                f"{name}: the header has {widest} cells and the rows have {self.width}; name every "
                "column, and quote any number that holds a comma"
            )
        # Of rows that tell as many columns apart, a later one is likelier to hold units.
        labels = max(full, key=lambda row: (len(set(self._cells(row))), self._timed(row)))
        if len(set(self._cells(labels))) < len(self._cells(labels)):
            levels = [_spanned(row) for row in above if len(set(self._cells(row))) > 1]
            labels = [" ".join(filter(None, each)) for each in zip(*levels, strict=False)] or labels
        # pandas, and so yfinance, names the index in a row of its own.
        last = above[-1]
        return (
            [last[0], *labels[1:]] if last[0] and not any(last[1:]) and self.width > 2 else labels
        )

    def commented_labels(self, comments: list[Row]) -> Row | None:
        for first, *rest in comments:
            row = [first.lstrip("#% "), *rest][-self.width :]
            if len(row) == self.width >= len(rest) and self._is_names(row):
                return [cell.rstrip(",") for cell in row]
        return None

    def numbered(self) -> Row:
        numbers = iter(range(self.width))
        return ["" if c in self.dates else str(next(numbers)) for c in range(self.width)]

    def _cells(self, row: Row) -> Row:
        """What the row has in the columns of series."""
        return [row[c] for c in self.series if c < len(row) and row[c]]

    def _share(self, row: Row, *kinds: str) -> float:
        return sum(_kind(cell) in kinds for cell in self._cells(row)) / max(len(self.series), 1)

    def _timed(self, row: Row) -> bool:
        """Whether the row has a word such as ``Date`` above the dates."""
        return any(time_name(row[c]) for c in self.dates if c < len(row))

    def _is_data(self, row: Row) -> bool:
        if self.dates:
            return len(row) > max(self.dates[0], 1) and _kind(row[self.dates[0]]) == "date"
        numbers = self._share(row, "number")
        return 2 * len(row) > self.width and 0 < numbers >= self._share(row, "text", "date")

    def _is_names(self, row: Row) -> bool:
        return self._share(row, "text", "date") > 0.5 and not self._is_data(row)

    def _is_numbered_header(self, row: Row, below: list[Row]) -> bool:
        """Whether a row such as ``0,1,2`` or ``t,101,102`` is a header that looks like data."""
        cells = self._cells(row)
        numbers = [cell for cell in cells if is_number(cell)]
        if self.dates or len(set(cells)) < max(len(cells), 2):
            return False
        values = [number(cell, ".") or 0.0 for cell in numbers]
        in_turn = all(after == before + 1 for before, after in pairwise(values))
        if in_turn and (values[0] == 0 or (len(values) > 2 and values[0] in (1, *_YEARS))):
            return True
        # A first state, at time 0, is often in round numbers.
        if not all(map(str.isdecimal, numbers)) or _evenly_rising([x[0] for x in (row, *below)]):
            return False
        return self.fractional or self._share(row, "text") > 0 or min(values) > 100 * self.largest

    def _lacks_first_heading(self, row: Row) -> bool:
        """R gives its row names no heading, so its header is a cell short."""
        short = len(row) == self.width - 1 > 1
        return short and len(row) not in self.empty and not self._timed(row)


def _evenly_rising(cells: Row) -> bool:
    values = [number(cell, ".") or 0.0 for cell in cells]
    steps = {round(after - before, 9) for before, after in pairwise(values)}
    return len(values) > 3 and len(steps) == 1 and min(steps) > 0


def _spanned(row: Row) -> Row:
    """A heading that spans several columns is written only above the first."""
    spanned: Row = row[:1]
    for cell in row[1:]:
        spanned.append(cell or spanned[-1])
    return spanned
