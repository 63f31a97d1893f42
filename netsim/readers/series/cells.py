"""A table as its source holds it, before any column has a role."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import attrs
import pandas as pd

from netsim.readers.notes import listed, remark
from netsim.readers.series.names import unnamed


@attrs.frozen(eq=False, slots=False)
class Cells:
    """``frame`` has distinct labels, and its rows are numbered from 0 as in the source.

    ``indexed`` are the columns that were the index of a data frame, and so are never series.
    Cells are ``arranged`` if they come from the axes of an array, which the options have named:
    then the index is the recording, if there are several, and the time.
    """

    frame: pd.DataFrame
    indexed: tuple[str, ...] = ()
    arranged: bool = False

    @classmethod
    def labelled(cls, frame: pd.DataFrame, labels: Iterable[str], indexed: int = 0) -> "Cells":
        """Give the columns these labels, and a name to each that has none or that shares one."""
        names = [
            unicodedata.normalize("NFC", x.strip()) or unnamed(k) for k, x in enumerate(labels)
        ]
        if len(set(names)) < len(names):
            names = _distinct(names)
        return cls(frame.set_axis(names, axis=1), tuple(names[:indexed]))

    @cached_property
    def labels(self) -> list[str]:
        return self.frame.columns.tolist()

    @cached_property
    def worded(self) -> list[str]:
        """The columns that are not stored as numbers, though their text may spell some."""
        types = zip(self.labels, self.frame.dtypes.tolist(), strict=True)
        return [label for label, dtype in types if dtype.kind not in "biuf"]

    @cached_property
    def numbered(self) -> bool:
        """Whether the columns have only their positions for names."""
        own = self.labels[len(self.indexed) :]
        return all(label == str(position) for position, label in enumerate(own))


def _distinct(labels: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    taken, distinct = set(labels), []
    for given in labels:
        label = given
        while seen[label] or (label != given and label in taken):
            seen[given] += 1
            label = f"{given} ({seen[given]})"
        seen[label] += 1
        distinct.append(label)
    renamed = (f"{a!r} as {b!r}" for a, b in zip(labels, distinct, strict=True) if a != b)
    remark(f"repeated column names are read {listed(renamed)}")
    return distinct
