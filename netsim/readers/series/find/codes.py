"""Finding the numbers that stand for a missing value."""

import re

import numpy as np
import pandas as pd

from netsim.readers.series.values import coded

# -99.99, -999, -7999, 9999 and their like; the limits of 16-bit integers; 1e20 and beyond.
_NINES = re.compile(r"-?(99+(\.9+)?|9\.99+)|-[67]999|-8888?|-3276[78]|32767|65535")
_HUGE = 1e20


def find_codes(table: pd.DataFrame) -> list[float | str]:
    """The value of ``missing``. What one column shows to be a code is one in the whole table."""
    values = table.to_numpy()
    codes: list[float] = []
    missing: list[float | str] = []
    while code := _next_code(values, codes):  # One code may hide another.
        codes.append(code)
        where = coded(values, code)
        values = np.where(where, np.nan, values)
        # A pressure of 999 lies among the others, though a wind speed of 999 is none.
        columns = np.flatnonzero(where.any(axis=0))
        real = [k for k in columns if _lies_among(code, values[:, k], where[:, k].sum())]
        if real and not (code < 0 and _is_nines(code)):
            missing += [f"{table.columns[k]}={code:.10g}" for k in columns if k not in real]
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
            likely = _is_nines(code) or abs(code) >= _HUGE or (code < 0 and code % 100 == 0)
            if likely and code not in known:
                columns = values[:, extremes == extreme].T
                if any(_stands_apart(code, column, column == extreme) for column in columns):
                    return code
    return None


def _is_nines(code: float) -> bool:
    return bool(_NINES.fullmatch(f"{code:.10g}"))


def _stands_apart(code: float, column: np.ndarray, where: np.ndarray) -> bool:
    """Whether a column's lowest or highest value lies too far from the rest to be measured."""
    rest, count = column[~where & ~np.isnan(column)], where.sum()
    if not rest.size:
        return False
    gap, spread = np.abs(rest - code).min(), np.ptp(rest)
    if abs(code) >= _HUGE:
        return bool(np.abs(rest).max() < 1e-6 * abs(code))
    if _is_nines(code) and code < -10:
        return bool(gap > min(spread, -0.9 * code) or (count > 2 and gap > spread / 4))
    # 99 or -200 may well be measured, so it must come again, and beside more than a level or two.
    if len(np.unique(rest)) < 3:
        return False
    if code < 0 <= rest.min() and count > 2 and code != -100:  # But a loss may stop at 100%.
        return True
    if _is_nines(code):
        return bool(gap > spread * (1 if count > 2 else 2) and (count > 1 or code >= 999))
    return bool(gap > 2 * spread and count > 2)


def _lies_among(code: float, rest: np.ndarray, count: int) -> bool:
    """Whether a column reaches the code, and holds it no more often than some other value."""
    rest = rest[~np.isnan(rest)]
    if not rest.size or np.abs(rest - code).min() > np.ptp(rest) / 10:
        return False
    return bool(count <= 2 * np.unique(rest, return_counts=True)[1].max())
