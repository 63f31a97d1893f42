"""What the reader of series gives."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from netsim.errors import InputError
from netsim.readers.layout import Layout


class Reading(NamedTuple):
    """The series; the labels of the other columns; faults that matter if a column is used; and
    the options by which all that was read."""

    table: pd.DataFrame
    others: list[str]
    spoilt: dict[str, str]
    layout: Layout = Layout()

    def require_sound(self, labels: Iterable[str]) -> None:
        for label in labels if self.spoilt else ():
            if label in self.spoilt:
                raise InputError(self.spoilt[label])
