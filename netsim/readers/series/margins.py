"""Cutting away what people write around a table."""

import re

import numpy as np
import pandas as pd

from netsim.readers.notes import note
from netsim.readers.series.dates import is_date

_FOOTER = re.compile(r"(grand )?(totals?|sum|mean|average|source|notes?)\b", re.I)


def trimmed(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The table without comments, a footer, blank rows around it and unheaded blank columns."""
    table = _without_comments(table)
    first, last = 0, len(table)
    while first < last and table.iloc[first].isna().all():
        first += 1
    while first < last and (not (cells := table.iloc[last - 1].dropna()).size or _ends(cells)):
        if cells.size:
            if _ends(table.iloc[first].dropna()):  # Then it is how every row begins.
                break
            note(f"{name}: left out the row below the table that begins {str(cells.iloc[0])!r}")
        last -= 1
    blank = [k for k, x in enumerate(table.columns) if not x and table.iloc[:, k].isna().all()]
    table = table.iloc[first:last]
    return table.iloc[:, np.delete(np.arange(table.shape[1]), blank)] if blank else table


def _without_comments(table: pd.DataFrame) -> pd.DataFrame:
    if table.dtypes.iloc[0].kind != "O":
        return table
    marked = table.iloc[:, 0].astype("string").str.match(r"#\s|```|\s+$", na=False)
    comments = table.index[marked][table[marked].iloc[:, 1:].isna().all(axis=1)]
    return table.drop(comments) if len(comments) else table


def _ends(cells: pd.Series) -> bool:
    """Whether a row is a total or a remark."""
    return bool(_FOOTER.match(str(cells.iloc[0]).strip())) and not any(map(is_date, cells.map(str)))
