"""Numbers as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.readers.notes import counted, listed, named, note
from netsim.values.arrays import Floats

_MISSING = re.compile(r"[-–—.?*]*|#?n/?a|-?nan|nat|null|none|<na>|missing|#[a-z/]+0?[!?]", re.I)
_CODES = (-99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999)
_PLAIN = re.compile(r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))")
_NUMBER = re.compile(
    r"(?P<open>\()?(?P<below><)? ?(?P<sign>[-+])?[$€£¥]? ?(?P<late_sign>-)?"
    r"(?P<digits>[.,]?\d(?:[\d.,]|[ '’](?=\d{3}))*)(?P<exponent>[eEdD][-+]?\d+)?"
    r" ?(?P<unit>[%$€£¥]|°[CF]?)?(?P<end_sign>-)?(?(open)\))"
)
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([, '’]\d{2,3})*[, '’]\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([. '’]\d{3})+)(,\d*)?"),
}


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.strip()))


def is_number(cell: str) -> bool:
    return any(number(cell, decimal) is not None for decimal in _DIGITS)


def number(cell: str, decimal: str) -> float | None:
    """The value of a cell, if it is a number. ``<1``, below the least reported, is half of it."""
    if _PLAIN.fullmatch(cell):  # Nearly every cell, so it skips the work below.
        return float(cell) if decimal == "." else None
    parts = _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).replace("−", "-").strip())
    if not parts or not _DIGITS[decimal].fullmatch(parts["digits"]):
        return None
    digits = re.sub(rf"[^\d{decimal}]", "", parts["digits"]).replace(",", ".")
    value = float(digits + (f"e{parts['exponent'][1:]}" if parts["exponent"] else ""))
    if parts["open"] or "-" in parts.group("sign", "late_sign", "end_sign"):
        value = -value
    return value / (2 if parts["below"] else 1) / (100 if parts["unit"] == "%" else 1)


def decimal_mark(cells: Iterable[str], separator: str | None, name: str) -> str:
    """The mark under which more of these cells are numbers.

    A cell such as ``1,234`` is a number under both. If all are such, the mark matters only beside
    plain whole numbers: otherwise it changes a unit and no more.
    """
    readings = [(cell, number(cell, "."), number(cell, ",")) for cell in cells]
    points = sum(comma is None and point is not None for _, point, comma in readings)
    commas = sum(point is None and comma is not None for _, point, comma in readings)
    if points or commas:
        return "," if commas > points else "."
    doubtful = [cell.strip() for cell, point, comma in readings if point != comma]
    if not doubtful or separator == "," or (separator != ";" and "." in doubtful[0]):
        return "."
    if separator == ";" and "," in doubtful[0]:
        return ","
    if any(point is not None and point == comma for _, point, comma in readings):
        raise InputError(
            f"{name}: {doubtful[0]!r} may have decimals or thousands; "
            "save the file with no thousands separators, and a decimal point"
        )
    return "." if "." in doubtful[0] else ","


def column_numbers(column: pd.Series, decimal: str) -> tuple[Floats, np.ndarray]:
    """The values, with NaN for every cell that is no number; and which of those hold text."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=np.nan), np.zeros(len(column), bool)
    codes, cells = pd.factorize(column.astype(object))
    values = np.array([*(_value(cell, decimal) for cell in cells), np.nan], object)
    text = np.array([value is None for value in values])
    return np.where(text, np.nan, values).astype(float)[codes], text[codes]


def _value(cell: Any, decimal: str) -> float | None:
    try:
        if not isinstance(cell, str) or (decimal == "." and "_" not in cell):
            if isinstance(cell, str) and cell.endswith("%"):
                return float(cell[:-1]) / 100
            return None if isinstance(cell, complex | np.complexfloating) else float(cell)
    except (TypeError, ValueError):
        pass
    return math.nan if is_missing(str(cell)) else number(str(cell), decimal)


def numeric_table(
    raw: pd.DataFrame, decimal: str, name: str
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The columns of numbers, as floats; and for each that has a spoilt number, where that is.

    A column that is mostly text is named and left out.
    """
    worded = [k for k, dtype in enumerate(raw.dtypes) if dtype.kind not in "biuf"]
    columns, spoilt, text_columns, words = {}, {}, [], []
    for k in worded:
        column = raw.iloc[:, k]
        values, text = column_numbers(column, decimal)
        if text.sum() > np.isfinite(values).sum() and not _one_word(column[text], values):
            text_columns.append(f"{column.name!r} (such as {str(column[text].iloc[0])[:40]!r})")
            continue
        if fault := _spoilt_number(column[text], name):
            spoilt[str(column.name)] = fault
        elif text.any():
            words.append(f"{column[text].iloc[0]!r} in {column.name!r} ({text.sum():,})")
        columns[k] = values
    if text_columns:
        note(f"{name}: left out as text: {listed(text_columns)}")
    if words:
        note(f"{name}: words are taken as missing values: {listed(words)}")
    table = raw.copy(deep=False)
    for k, values in columns.items():
        table.isetitem(k, values)
    if text_columns:
        table = table.iloc[:, [k for k in range(raw.shape[1]) if k in columns or k not in worded]]
    values = _measured(table.to_numpy(float, na_value=np.nan), table.columns, name)
    return pd.DataFrame(values, table.index, table.columns, copy=not values.flags.writeable), spoilt


def _measured(values: Floats, labels: pd.Index, name: str) -> Floats:
    """The values, with NaN for infinities and for codes such as −999 far below a column's range."""
    if (infinite := np.isinf(values)).any():
        where = named(labels[infinite.any(axis=0)])
        note(f"{name}: {counted(infinite.sum(), 'infinite value')} taken as missing, in {where}")
        values = np.where(infinite, np.nan, values)
    lowest, coded = np.fmin.reduce(values), np.zeros(len(labels), bool)
    for k in np.flatnonzero(np.isin(lowest, _CODES)):
        rest = values[values[:, k] > lowest[k], k]
        coded[k] = rest.size and rest.min() - lowest[k] > min(np.ptp(rest), -0.9 * lowest[k])
    if coded.any():
        note(f"{name}: {lowest[coded][0]:g} is taken as missing, in {named(labels[coded])}")
        values = np.where((values == lowest) & coded, np.nan, values)
    return values


def _one_word(text: pd.Series, values: Floats) -> bool:
    """Whether the text is a single mark for a missing value, however often it is used."""
    return bool(text.nunique() == 1 and np.isfinite(values).any())


def _spoilt_number(text: pd.Series, name: str) -> str | None:
    """A cell with a digit holds a measurement, which must not be lost as a missing value."""
    for row, cell in text.items():
        if any(map(str.isdigit, str(cell))):
            return (
                f"{name}: {str(cell)[:40]!r}, in column {text.name!r} and row {row + 1} of the "
                "data, is not a number; correct it, or empty the cell"
            )
    return None
