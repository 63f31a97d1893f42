"""Writing tables in which users' text stays text."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    import pandas as pd


def write_csv(table: pd.DataFrame, destination: Path | TextIO) -> None:
    """Write a table without its index."""
    texts = table.select_dtypes(exclude=["number", "bool"])
    table = table.assign(**{name: texts[name].map(_as_text) for name in texts})
    table.rename(columns=_as_text).to_csv(destination, index=False)


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts as a formula does, unless an apostrophe leads."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
