"""Turning a table that has a row for each series and the times across its top."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from netsim.readers.layout import Layout, columns_named
from netsim.readers.notes import named, remark
from netsim.readers.series.cells import Cells
from netsim.readers.series.dates import is_clock, is_date
from netsim.readers.series.names import is_unnamed

# 1952, X1952, income_1952, "1952 [YR1952]"; and 30, t30, day_30, "30 min".
_YEAR = re.compile(
    r"(?:[XYF]|YR|(?P<quantity>.*[^\W\d_])[_. ])?(?P<time>(?:1[7-9]|20)\d\d)(?: \[.*)?"
)
_COUNT = re.compile(
    r"(?P<before>t|tp|time|day|d(?=_)|week|month|hour|ZT|CT)?[_. =]?(?P<time>-?\d+(\.\d+)?)"
    r" ?(?P<after>s|sec|min|h|hrs?|hours?|d|days?)?",
    re.I,
)


class HeadingTime(NamedTuple):
    """A heading's time, as text; the quantity, as in ``income_1952``; and whether it says that it
    is a time, as a bare number doesn't."""

    text: str
    telling: bool
    quantity: str = ""
    unit: str = ""

    @property
    def value(self) -> float:
        return float(self.text) if re.fullmatch(r"-?[\d.]+", self.text) else np.nan


def heading_time(label: str) -> HeadingTime | None:
    if is_clock(label) or (is_date(label) and not re.fullmatch(r"[A-Za-z]+\d\d?", label)):
        return HeadingTime(label, True)  # But MARCH1 and SEPT2 are genes.
    if found := _YEAR.fullmatch(label):
        return HeadingTime(found["time"], True, found["quantity"] or "", "year")
    if found := _COUNT.fullmatch(label):
        telling = bool(found["after"]) or found["before"] not in (None, "T")  # T1 is a sensor.
        return HeadingTime(found["time"], telling, unit=(found["after"] or "")[:1].lower())
    return None


def turned(cells: Cells, layout: Layout) -> Cells:
    """The table with a column for each row.

    Where most headings are times, they become the column ``time`` or ``year``. The option ``time``
    may also call them by the corner cell, and they are then times however they are spelt.
    """
    naming = columns_named("name", layout.name, cells.labels)
    names = joined_names(cells.frame[naming]) if naming else list(map(str, range(len(cells.frame))))
    headings = [x for x in cells.labels if x not in naming and x not in cells.indexed]
    times = {} if cells.numbered else {x: time for x in headings if (time := heading_time(x))}
    called = [
        x for x in map(str, layout.time or ()) if x in (*naming, "time", "year") and x not in names
    ]
    if not times or 2 * len(times) < len(without_words(cells, headings)):
        if not called:
            return Cells.labelled(cells.frame[headings].T.reset_index(drop=True), names)
        times = {x: HeadingTime(x, True) for x in headings}
    if others := [x for x in headings if x not in times and not is_unnamed(x)]:
        remark(f"left out the columns that have no time for a heading: {named(others)}")

    blocks = {}
    for quantity in dict.fromkeys(time.quantity for time in times.values()):
        own = {x: time.text for x, time in times.items() if time.quantity == quantity}
        blocks[quantity] = cells.frame[list(own)].T.set_axis(list(own.values()))
    if len(blocks) > 1:
        names = [f"{quantity} {name}".strip() for quantity in blocks for name in names]
    units = {time.unit for time in times.values()}
    if len(units - {"year"}) > 1 or any(x.index.has_duplicates for x in blocks.values()):
        # Such as 30min and 1h, which are taken in turn.
        frames = (block.reset_index(drop=True) for block in blocks.values())
        return Cells.labelled(pd.concat(frames, axis=1), names)
    frame = pd.concat(blocks.values(), axis=1, ignore_index=True).reset_index()
    label = called[0] if called else "year" if units == {"year"} else "time"
    return Cells.labelled(frame, [f"{label} (top)" if label in names else label, *names], indexed=1)


def without_words(cells: Cells, headings: list[str]) -> list[str]:
    """The headings, but for those of text that are no times, such as each year's flag."""
    worded = set(cells.worded)
    return [label for label in headings if label not in worded or heading_time(label)]


def joined_names(frame: pd.DataFrame) -> list[str]:
    """A name for each row, from those of its cells that are filled."""

    def word(cell: object) -> str:
        whole = isinstance(cell, float) and cell.is_integer()
        return f"{cell:.0f}" if whole else unicodedata.normalize("NFC", str(cell).strip())

    rows = frame.astype(object).to_numpy().tolist()
    return [" ".join(word(cell) for cell in row if not pd.isna(cell)) or "NA" for row in rows]
