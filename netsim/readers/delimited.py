"""Cutting lines of text into cells."""

from __future__ import annotations

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from typing import IO, TYPE_CHECKING, Any

from netsim.errors import InputError
from netsim.readers.notes import option

if TYPE_CHECKING:
    import pandas as pd

SPACES = " "  # As a separator: any run of spaces and tabs.


def find_separator(lines: Iterable[str]) -> str:
    """The separator that cuts most lines into the same number of cells, and at least half of them.

    A tie goes to the tab or semicolon, beside which a comma is a decimal mark.
    """
    sample = [line[:100_000] for line in lines if line.strip()]

    def lines_cut_alike(separator: str) -> int:
        lengths = (len(cells_of(line, separator)) for line in sample if separator in line)
        widths = Counter(length for length in lengths if length > 1)
        return max(widths.values()) if 2 * widths.total() >= len(sample) > 0 else 0

    counts = {separator: lines_cut_alike(separator) for separator in "\t;,|"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else SPACES


def cells_of(line: str, separator: str) -> list[str]:
    """A line's cells, without quotation marks and outer spaces."""
    if separator == SPACES:
        line = re.sub(r"[ \t]+", " ", line).strip()
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"it cannot be read as a table: {error}") from None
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
