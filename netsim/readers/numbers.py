"""Numbers as people and spreadsheets write them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.errors import InputError
from netsim.readers.notes import option
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

# Statistical offices mark a value as provisional, estimated and so on: "4.7 p", "4.7 (e)", "4.7*".
FLAG = re.compile(r"(?<=[\d:])( [bcdefnprsuz]{1,3}| ?[(\[][A-Za-z]{1,2}[)\]]| ?\*+) *$")
_MISSING = re.compile(
    r"[-–—.?*…]*|:( [a-z]+)?|#?n/?a|-?nan|nat|null|none|<na>|missing|#[a-z/]+0?[!?]", re.I
)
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
    return cell.isdecimal() or any(number(cell, decimal) is not None for decimal in _DIGITS)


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


def evident_decimal(cells: Iterable[str]) -> str | None:
    """The mark under which more of these cells are numbers. ``1,234`` is one under both."""
    readings = [(number(cell, "."), number(cell, ",")) for cell in cells if not cell.isdecimal()]
    points = sum(comma is None and point is not None for point, comma in readings)
    commas = sum(point is None and comma is not None for point, comma in readings)
    return "," if commas > points else "." if points else None


def two_readings(cell: str) -> bool:
    """Whether the cell is one number with a decimal point, and another with a decimal comma."""
    readings = {number(cell, "."), number(cell, ",")}
    return len(readings) == 2 and None not in readings


def doubtful_decimal(cell: str) -> InputError:
    return InputError(
        f"{cell!r} may have decimals or thousands; name the decimal mark with {option('decimal')}"
    )


def column_numbers(column: pd.Series, decimal: str | None) -> tuple[Floats, np.ndarray]:
    """The values, with NaN for every cell that is no number; and which of those hold text."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=np.nan), np.zeros(len(column), bool)
    codes, cells = column.astype(object).factorize()
    values = np.array([*(_value(cell, decimal or ".") for cell in cells.tolist()), np.nan], object)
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
