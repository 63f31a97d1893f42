"""From cells to numbers, and which of those are missing."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from netsim.readers.layout import Layout, columns_named
from netsim.readers.notes import counted, listed, named, option, remark
from netsim.readers.numbers import FLAG, column_numbers, number
from netsim.values.arrays import Floats


def numeric_table(
    frame: pd.DataFrame, worded: Iterable[str], layout: Layout
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The columns of numbers, as floats; and for each that has a spoilt number, where that is.

    Of the ``worded`` columns, one that is mostly text is named and left out.
    """
    codes = [text for _, text in _codes(layout) if number(text, ".") is None]
    columns, spoilt, texts, words, flagged = {}, {}, {}, [], []
    for label in worded:
        column = frame[label]
        values, text = column_numbers(column, layout.decimal)
        if text.any():
            cells = column[text].astype(str).str.strip()
            bare, left = column_numbers(cells.str.replace(FLAG, "", regex=True), layout.decimal)
            flagged += cells[~np.isnan(bare)].tolist()
            values[text], text[text] = bare, left & ~cells.isin(codes).to_numpy()
        if text.sum() > np.isfinite(values).sum() and not _one_word(column[text], values):
            texts[label] = f"{label!r} (such as {str(column[text].iloc[0])[:40]!r})"
            continue
        if fault := _spoilt_number(column[text]):
            spoilt[label] = fault
        elif text.any():
            words.append(f"{column[text].iloc[0]!r} in {label!r} ({text.sum():,})")
        columns[label] = values
    if texts:
        remark(f"left out as text: {listed(texts.values())}")
    if words:
        remark(f"words are taken as missing values: {listed(words)}")
    if flagged:
        remark(f"read {counted(len(flagged), 'number')} without a flag, such as {flagged[0]!r}")
    table = frame.drop(columns=list(texts)) if texts else frame
    if columns:
        spelt = pd.DataFrame(columns, frame.index)
        table = pd.concat([table.drop(columns=list(columns)), spelt], axis=1)[table.columns]
    values = table.to_numpy(float, na_value=np.nan)
    if (infinite := np.isinf(values)).any():
        where = named(table.columns[infinite.any(axis=0)])
        remark(f"{counted(infinite.sum(), 'infinite value')} taken as missing, in {where}")
        values = np.where(infinite, np.nan, values)
    return pd.DataFrame(values, table.index, table.columns, copy=not values.flags.writeable), spoilt


def without_codes(table: pd.DataFrame, layout: Layout, *, stated: bool) -> pd.DataFrame:
    """The table with NaN for the numbers in ``missing``. Say so, unless they were ``stated``."""
    found: dict[float, np.ndarray] = {}
    for label, text in _codes(layout):
        if (code := number(text, ".")) is not None:
            where = coded(table.to_numpy(), code)
            if label:
                where &= table.columns.isin(columns_named("missing", [label], list(table.columns)))
            found[code] = where | found.get(code, False)
    for code, where in found.items():
        table = table.mask(where)
        if not stated:
            remark(
                f"unless you give {option('missing', 'none')}, {code:g} is taken as missing, "
                f"in {named(table.columns[where.any(axis=0)])}"
            )
    return table


def coded(values: Floats, code: float) -> np.ndarray:
    """Where the values hold a code, which may have been stored in single precision."""
    with np.errstate(over="ignore"):
        return np.asarray((values == code) | (values == float(np.float32(code))))


def _codes(layout: Layout) -> list[tuple[str, str]]:
    """Each code of ``missing``, as text, after the column that it is limited to, if any."""
    pairs = (str(each).rpartition("=") for each in layout.missing or ())
    if layout.decimal == ",":  # Then -99,9 is one code.
        pairs = ((label, _, re.sub(r",(?=\d)", ".", codes)) for label, _, codes in pairs)
    return [(label, code.strip()) for label, _, codes in pairs for code in codes.split(",")]


def _one_word(text: pd.Series, values: Floats) -> bool:
    """Whether the text is a single mark for a missing value, however often it is used."""
    return bool(text.nunique() == 1 and np.isfinite(values).any())


def _spoilt_number(text: pd.Series) -> str | None:
    """A cell with a digit holds a measurement, which must not be lost as a missing value."""
    for row, cell in text.items():
        if any(map(str.isdigit, str(cell))):
            return (
                f"{str(cell)[:40]!r}, in column {text.name!r} and row {row + 1} of the data, "
                f"is not a number; correct it, empty the cell, or see {option('decimal')} and "
                f"{option('missing')}"
            )
    return None
