"""What was taken out of which series, and the notes that say so."""

from collections import defaultdict

import attrs
import numpy as np

from netsim.readers.notes import listed, note
from netsim.values.arrays import Indices, Labels

_MOST_NAMED = 6


@attrs.define
class Findings:
    labels: Labels
    removed: dict[str, set[int]] = attrs.Factory(lambda: defaultdict(set))
    differenced: set[int] = attrs.Factory(set)
    exact: set[int] = attrs.Factory(set)
    """Series that are nothing but a trend, shifts or cycles."""

    def add(self, what: str, series: Indices) -> None:
        if len(series):
            self.removed[what].update(series.tolist())

    def start_anew(self, differenced: Indices) -> None:
        self.differenced = set(differenced.tolist())
        for series in self.removed.values():
            series -= self.differenced

    def tell(self, advice: str) -> None:
        parts = [
            f"{what} from {self._names(series - self.exact)}"
            for what, series in self.removed.items()
            if series - self.exact
        ]
        if parts:
            rest = f"; and {len(parts) - 8} more" if len(parts) > 8 else ""
            note(f"took out {'; '.join(parts[:8])}{rest}{advice}")
        if self.differenced:
            note(
                "took the changes from row to row of series that wander like random walks: "
                f"{self._names(self.differenced)}{advice}"
            )
        if self.exact:
            note(
                "left as they are, since they are nothing but a trend, shifts or cycles, and what "
                f"they do cannot be told from a coincidence: {self._names(self.exact)}"
            )

    def _names(self, series: set[int]) -> str:
        if len(series) == len(self.labels) > _MOST_NAMED:
            return f"all {len(series):,} series"
        return listed((repr(str(x)) for x in self.labels[np.sort(list(series))]), _MOST_NAMED)
