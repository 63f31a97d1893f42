"""Finding the numbers that stand for a missing value."""

import re

import numpy as np
import pandas as pd

from netsim.readers.series.values import coded

# -99.99, -999, -7999, 9999 and their like; the limits of 16-bit integers; 1e20 and beyond.
_NINES = re.compile(r"-?(99+(\.9+)?|9\.99+)|-[67]999|-8888?|-3276[78]|32767|65535")
_HUGE = 1e20


def find_codes(table: pd.DataFrame) -> list[float | str]:
    """The value of ``missing``. A code that one column shows to be one holds for the whole table."""
    values, codes = table.to_numpy(), []
    missing: list[float | str] = []
    while code := _next_code(values, codes):  # One code may hide another.
        codes.append(code)
        where = coded(values, code)
        values = np.where(where, np.nan, values)
        # A pressure of 999 lies among the others, though a wind speed of 999 is none.
        columns = np.flatnonzero(where.any(axis=0))
        real = [k for k in columns if _lies_among(code, values[:, k], where[:, k].sum())]
        if real and not (code < 0 and _NINES.fullmatch(f"{code:g}")):
            missing += [f"{table.columns[k]}={code:g}" for k in columns if k not in real]
        else:
            missing.append(int(code) if code.is_integer() and abs(code) < _HUGE else code)
    return missing


def _next_code(values: np.ndarray, known: list[float]) -> float | None:
    for sign, extremes in ((-1, np.fmin.reduce(values)), (1, np.fmax.reduce(values))):
        suspects = (np.abs(extremes) >= 9.9) & (sign * extremes > 0)
        # Every code is whole or ends in nines, which spares the other columns a closer look.
        suspects &= (extremes % 1 == 0) | (np.abs(extremes) % 1 > 0.89)
        for extreme in np.unique(extremes[suspects]):
            code = float(extreme if abs(extreme) >= _HUGE else f"{extreme:.7g}")
            if code not in known and _is_code(code, values[:, extremes == extreme], extreme):
                return code
    return None


def _is_code(code: float, columns: np.ndarray, stored: float) -> bool:
    """Whether the lowest, or highest, value of these columns lies too far from the rest."""
    nines = bool(_NINES.fullmatch(f"{code:g}"))
    if not (nines or abs(code) >= _HUGE or (code < 0 and code % 100 == 0)):
        return False
    for column in columns.T:
        rest = column[(column != stored) & ~np.isnan(column)]
        if not rest.size:
            continue
        gap, spread, count = np.abs(rest - stored).min(), np.ptp(rest), (column == stored).sum()
        if abs(code) >= _HUGE:
            found = np.abs(rest).min() < 1e-6 * abs(code) and gap > 0.5 * abs(code) and (
                count > 1 or np.abs(rest).max() < 1e-6 * abs(code)
            )  # fmt: skip
        elif nines and code < -10:
            found = gap > min(spread, -0.9 * code) or (count > 2 and gap > spread / 4)
        else:  # Such a number may well be measured, so it must come again, and far out.
            found = gap > 2 * spread and len(np.unique(rest)) > 2 and count > (abs(code) < 999)
            found &= nines or count > 2
        if found:
            return True
    return False


def _lies_among(code: float, rest: np.ndarray, count: int) -> bool:
    """Whether a column reaches the code, and holds it no more often than some other value."""
    rest = rest[~np.isnan(rest)]
    if not rest.size or np.abs(rest - code).min() > np.ptp(rest) / 10:
        return False
    return bool(count <= 2 * np.unique(rest, return_counts=True)[1].max())
