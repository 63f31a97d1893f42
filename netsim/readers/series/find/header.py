"""Finding the separator, the header, the first row of data and the decimal mark of a text."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise
from typing import IO

from netsim.errors import InputError
from netsim.readers.delimited import SPACES, find_separator
from netsim.readers.layout import SOMEWHERE, Layout
from netsim.readers.notes import option, remark
from netsim.readers.numbers import (
    FLAG,
    doubtful_decimal,
    evident_decimal,
    is_missing,
    is_number,
    number,
    two_readings,
)
from netsim.readers.series.dates import cell_kind
from netsim.readers.series.margins import is_comment
from netsim.readers.series.names import meaning
from netsim.readers.series.text import rows_of

# How much of a table is looked at: any title and header, and some data.
_LINES, _COLUMNS, _CELLS = 300, 300, 2000
_YEARS = range(1900, 2100)
_QUOTED_OR_DECIMAL = re.compile(r'(?<!\S)("[^"]*"|-?\d+,\d+)(?!\S)')


def find_text_layout(text: IO[str], layout: Layout) -> Layout:
    """Settle ``separator``, ``header``, ``skip`` and ``decimal``."""
    sure = layout.header == SOMEWHERE
    layout = replace(layout, header=None) if sure else layout
    known = layout.skip if layout.skip is not None else max(map(int, layout.header or [0]))
    if layout.header and known < max(map(int, layout.header)):
        raise InputError(f"{option('skip')} counts the header's lines too, and cannot be {known}")
    lines = list(islice(text, known + _LINES))
    text.seek(0)
    separator = layout.separator or _separator(lines[max(known - 1, 0) :])
    rows = [row[:_COLUMNS] for row in rows_of(lines, separator)]
    filled = {line: row for line, row in enumerate(rows, 1) if any(row) and not is_comment(row)}
    if not filled:
        raise InputError("it is empty")
    if layout.header is None or layout.skip is None:
        layout = _with_header(layout, known, filled, rows, sure)
    cells = (cell for row in rows[layout.skip :] for cell in row)
    decimal = layout.decimal or _decimal(list(islice(cells, _CELLS)), separator)
    return layout.filled(separator=separator, decimal=decimal)


def _separator(lines: list[str]) -> str:
    sample = [line for line in lines if line.strip() and line[0] not in "#%`"]
    separator = find_separator(sample[len(sample) // 2 :][-15:], sample)
    # Commas within spaced numbers, or in a lone column under a lone name, are decimal marks.
    if separator == "," and not any("," in _QUOTED_OR_DECIMAL.sub("", x) for x in sample):
        bare = re.sub('"[^"]*"', "", sample[0])
        return "," if "," in bare and not re.search(r",\d+\s+\S", bare) else SPACES
    return separator


def _decimal(cells: list[str], separator: str) -> str:
    """Where every cell is like ``1,234``, the mark changes a unit and no more, unless plain whole
    numbers stand beside them."""
    if evident := evident_decimal(cells[:200]) or evident_decimal(cells):
        return evident
    doubtful = next((cell for cell in cells if not cell.isdecimal() and two_readings(cell)), None)
    if doubtful is None or separator == "," or (separator != ";" and "." in doubtful):
        return "."
    if separator == ";" and "," in doubtful:
        return ","
    if any(is_number(cell) and not two_readings(cell) for cell in cells):
        raise doubtful_decimal(doubtful)
    return "." if "." in doubtful else ","


def _with_header(
    layout: Layout, known: int, filled: dict[int, list[str]], rows: list[list[str]], sure: bool
) -> Layout:
    """The first ``known`` lines are no data. ``filled`` are the rows that may be, by line.

    The user may be ``sure`` that there is a header, without saying where.
    """
    below = {line: row for line, row in filled.items() if line > known}
    if not below:
        raise InputError(f"it has no rows of numbers below line {known}; see {option('header')}")
    body = _Body(list(below.values()))
    start = min(below) if layout.skip is not None else body.first_line(below, layout.header)
    above = {line: row for line, row in filled.items() if line < start}
    if layout.header is None:
        comments = [k for k, row in enumerate(rows[: start - 1], 1) if any(row) and is_comment(row)]
        header = body.header(above) or [k for k in comments[-1:] if body.is_commented(rows[k - 1])]
        if sure:
            header = header or [start if layout.skip is None else max(known, 1)]
        elif not header:
            remark(f"it has no header, so its series are numbered from 0; see {option('header')}")
        elif all(map(is_number, names := rows[header[0] - 1])) and not body.is_plainly(names):
            remark(f"the first row, {', '.join(names[:3])} and so on, is taken for names")
        layout = layout.filled(header=header)
    return layout.filled(skip=max([*above, *map(int, layout.header or ()), 0]))


class _Body:
    """What each column holds, as some rows of data show it; other rows are judged by that."""

    def __init__(self, rows: list[list[str]]) -> None:
        sample = rows[len(rows) // 2 :][-15:]
        self.width = Counter(map(len, sample)).most_common(1)[0][0]
        kinds = [_usual_kind([row[c] for row in sample if c < len(row)]) for c in range(self.width)]
        self.dates, self.texts, empty, numbers = (
            [c for c, kind in enumerate(kinds) if kind == each]
            for each in ("date", "text", "empty", "number")
        )
        self.series = numbers or empty
        cells = [cell for row in sample for cell in self._cells(row) if not is_missing(cell)]
        self.fractional = 3 * sum(not cell.lstrip("-").isdecimal() for cell in cells) > len(cells)
        self.largest = max((abs(number(cell, ".") or 0) for cell in cells), default=0)

    def first_line(self, rows: dict[int, list[str]], header: tuple[object, ...] | None) -> int:
        """The line of the first row of data, below any titles, names and units."""
        headed, every = header is not None, list(rows.values())
        for k, (line, row) in enumerate(rows.items()):
            below = every[k + 1 : k + 4]
            if header is not None:  # The user has spoken, so only a row of words is passed over.
                kinds = set(map(cell_kind, row))
                found = self._is_data(row) or "number" in kinds or "text" not in kinds
            elif headed:  # Even with a faulty date, numbers below the names are data.
                faulty = self._share(row, "number") > 0.5 > self._timed(row)
                faulty = faulty and not any(self._is_names(x) and self._timed(x) for x in below)
                found = self._is_data(row) or faulty or self._is_named_and_empty(row)
            else:
                found = self._is_data(row) and not any(map(self._is_names, below))
                if found and self._is_numbered_header(row, below):
                    found, headed = False, True
            if found:
                return line
            headed = headed or self._is_names(row)
        raise InputError(
            f"it has no rows of numbers; it begins {', '.join(every[0])[:80]!r}; "
            f"see {option('separator')} and {option('skip')}"
        )

    def header(self, above: dict[int, list[str]]) -> list[int]:
        """One line of names; or several, where none alone tells the columns apart."""
        full = [
            line for line, row in above.items() if 2 * len(self._cells(row)) >= len(self.series)
        ]
        if not full:
            return []
        *_, (last, lowest) = above.items()
        if len(lowest) == self.width - 1 > 1:
            return [last]
        distinct = {line: len(set(self._cells(row))) for line, row in above.items()}
        # Of rows that tell as many columns apart, a later one is likelier to hold units.
        lines = [max(full, key=lambda line: (distinct[line], self._timed(above[line])))]
        if distinct[lines[0]] < len(self._cells(above[lines[0]])):
            lines = [line for line in above if distinct[line] > 1] or lines
        names_index = lowest[0] and not any(lowest[1:]) and len(lowest) == self.width > 2
        return [*lines, last] if names_index else lines

    def is_commented(self, comment: list[str]) -> bool:
        """Whether a comment is the header, as numpy.savetxt writes it."""
        row = [comment[0].lstrip("#% "), *comment[1:]][-self.width :]
        return len(row) == self.width >= len(comment) - 1 and self._is_names(row)

    def is_plainly(self, names: list[str]) -> bool:
        """Whether a row of numbers leaves no doubt that it is a header."""
        return self.fractional and names == list(map(str, range(len(names))))

    def _cells(self, row: list[str]) -> list[str]:
        """What the row has in the columns of series."""
        return [row[c] for c in self.series if c < len(row) and row[c]]

    def _share(self, row: list[str], *kinds: str) -> float:
        return sum(cell_kind(cell) in kinds for cell in self._cells(row)) / max(len(self.series), 1)

    def _timed(self, row: list[str]) -> bool:
        """Whether the row has a word such as ``Date`` above the dates."""
        return any(row[c] and meaning(row[c]) for c in self.dates if c < len(row))

    def _is_data(self, row: list[str]) -> bool:
        if self.dates:
            return len(row) > max(self.dates[0], 1) and cell_kind(row[self.dates[0]]) == "date"
        numbers = self._share(row, "number")
        return 2 * len(row) > self.width and 0 < numbers >= self._share(row, "text", "date")

    def _is_named_and_empty(self, row: list[str]) -> bool:
        named = not self.dates and any(row[c] for c in self.texts if c < len(row))
        return named and len(row) == self.width and not self._share(row, "text", "date")

    def _is_names(self, row: list[str]) -> bool:
        return self._share(row, "text", "date") > 0.5 and not self._is_data(row)

    def _is_numbered_header(self, row: list[str], below: list[list[str]]) -> bool:
        """Whether a row such as ``0,1,2`` or ``t,101,102`` is a header that looks like data."""
        cells = self._cells(row)
        numbers = [cell for cell in cells if is_number(cell)]
        if self.dates or len(set(cells)) < max(len(cells), 2) or any(map(FLAG.search, cells)):
            return False
        values = [number(cell, ".") or 0.0 for cell in numbers]
        steps = {after - before for before, after in pairwise(values)}
        if steps <= {1} and (values[0] == 0 or (len(values) > 2 and values[0] in (1, *_YEARS))):
            return True
        if self.texts and len(values) > 4 and min(steps) > 0:  # Times, above named rows.
            return True
        # A first state, at time 0, is often in round numbers.
        if not all(map(str.isdecimal, numbers)) or _evenly_rising([x[0] for x in (row, *below)]):
            return False
        return self.fractional or self._share(row, "text") > 0 or min(values) > 100 * self.largest


def _usual_kind(cells: list[str]) -> str:
    counts = Counter(map(cell_kind, cells))
    usual = max(("number", "date", "text"), key=counts.__getitem__)
    return usual if counts[usual] else "empty"


def _evenly_rising(cells: list[str]) -> bool:
    values = [number(cell, ".") or 0.0 for cell in cells]
    steps = {round(after - before, 9) for before, after in pairwise(values)}
    return len(values) > 3 and len(steps) == 1 and min(steps) > 0
