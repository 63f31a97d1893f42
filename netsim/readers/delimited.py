"""Cutting lines of text into cells."""

from __future__ import annotations

import csv
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import IO, TYPE_CHECKING, Any

from netsim.errors import InputError
from netsim.readers.notes import option, refusing

if TYPE_CHECKING:
    import pandas as pd

SPACES = " "  # As a separator: any run of spaces and tabs.
_BLANKS = re.compile(r"[ \t]+")


def find_separator(lines: Sequence[str], more: Sequence[str] = ()) -> str:
    """The separator that cuts most lines into the same number of cells, and at least half of them.

    ``more`` lines settle a tie. Failing that, it goes to the tab or semicolon, beside which a
    comma is a decimal mark.
    """
    counts = {separator: _lines_cut_alike(lines, separator) for separator in "\t;,|"}
    best = [each for each, count in counts.items() if count == max(counts.values()) > 0]
    if len(best) > 1:
        return max(best, key=lambda separator: _lines_cut_alike(more, separator))
    return best[0] if best else SPACES


def _lines_cut_alike(lines: Sequence[str], separator: str) -> int:
    lengths = (len(cells_of(line[:100_000], separator)) for line in lines if separator in line)
    widths = Counter(length for length in lengths if length > 1)
    return max(widths.values()) if 2 * widths.total() >= len(lines) > 0 else 0


def cells_of(line: str, separator: str) -> list[str]:
    """A line's cells, without quotation marks and outer spaces."""
    if separator == SPACES:
        line = _BLANKS.sub(" ", line).strip()
    if '"' not in line:
        return list(map(str.strip, line.split(separator)))
    with refusing(csv.Error, "it cannot be read as a table: {}"):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def parsed(body: IO[Any], separator: str, width: int, skipped: int, **more: Any) -> pd.DataFrame:
    """The rows of ``body``, which stands below ``skipped`` lines, in columns numbered from 0."""
    import pandas as pd

    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                body,
                sep=r"\s+" if separator == SPACES else separator,
                names=range(width),
                index_col=False,
                skipinitialspace=True,
                **more,
            )
    except pd.errors.ParserError as error:
        if wide := re.search(r"in line (\d+), saw (\d+)", str(error)):
            raise ragged(skipped + int(wide[1]), int(wide[2]), width) from None
        cause = "a quotation mark is never closed" if "EOF inside" in str(error) else error
        raise InputError(f"it cannot be read as a table: {cause}") from None


def ragged(line: int, cells: int, width: int) -> InputError:
    return InputError(
        f"line {line:,} has {cells} cells, and the table has {width} columns; put quotation marks "
        f"around a cell that holds the separator, or give {option('separator')} or {option('skip')}"
    )
