"""The values of a key that a search may try."""

import math

import attrs


@attrs.frozen
class Line:
    """Values from ``low`` to ``high``, each at a place: its logarithm, if all are positive.

    Otherwise its place is its share of the range. Either way, a precision is a distance of places.
    """

    start: float
    low: float
    high: float
    whole: bool = False

    @property
    def logarithmic(self) -> bool:
        return self.low > 0

    @property
    def stride(self) -> float:
        """How far to step out at a time: a doubling, or a quarter of the range."""
        return math.log(2) if self.logarithmic else 0.25

    def distance(self, precision: float) -> float:
        return math.log1p(precision) if self.logarithmic else precision

    def place(self, value: float) -> float:
        if self.logarithmic:
            return math.log(value / self.start)
        return (value - self.start) / (self.high - self.low)

    def value(self, place: float) -> float:
        if self.logarithmic:
            return self.start * math.exp(place)
        return self.start + place * (self.high - self.low)

    def near(self, place: float, within: float) -> float:
        """A value to try, about at a place.

        It lies on a lattice whose step is ``within`` or less, and which holds every coarser one.
        So a search comes back to the same values, and a finer search meets those of a rougher one.
        """
        step = self.stride / 2 ** max(math.ceil(math.log2(self.stride / within)), 0)
        value = self.value(round(place / step) * step)
        value = round(value) if self.whole else float(f"{value:.9g}")
        return min(max(value, self.low), self.high)
