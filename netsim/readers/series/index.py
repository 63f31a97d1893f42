"""Making one index of the columns that say when a row was measured."""

import re
from collections.abc import Iterator

import attrs
import numpy as np
import pandas as pd

from netsim.readers.series.dates import numbers_as_dates
from netsim.values.arrays import Floats

DAYS = ("date", "datetime", "timestamp")
DATES = (*DAYS, "time", "datum", "fecha", "zeit", "period", "epoch")
CALENDAR = ("year", "quarter", "month", "week", "day", "weekday", "hour", "minute")
RECORDINGS = ("subject", "participant", "session", "run", "trial", "recording")
_COUNTERS = ("t", "step", "timestep", "timepoint", "sample", "frame", "iteration", "tick", "obs")
_UNITS = ("second", "sec", "ms", "elapsed")
_SERIALS = ("id", "no", "unnamed", "")
_TIME_NAMES = (
    *DATES,
    *CALENDAR,
    *_COUNTERS,
    *_UNITS,
    *RECORDINGS,
    "index",
    "idx",
    "row",
    *_SERIALS,
)
# Words that may stand beside a name of time. Others make it a quantity, as in "response time".
_QUALIFIERS = {"id", "no", "nr", "num", "number", "index", "utc", "gmt", "local", "unix", "in"}
_QUALIFIERS |= {"s", "sec", "seconds", "ms", "us", "ns", "min", "h", "hours", "days", "elapsed"}


def time_name(label: str) -> str | None:
    """The word by which a label such as ``Time (s)`` or ``trade_date`` may name a time."""
    if label == "T":  # Likelier a temperature or a ticker.
        return None
    words = re.findall(r"[^\W_]+", re.sub(r"\s*[(\[].*", "", label).casefold())
    if (word := "".join(words)) in _TIME_NAMES:
        return word
    if word[:-1] and word.endswith("s") and word[:-1] in _TIME_NAMES:
        return word[:-1] if word[:-1] in DATES else "t"  # Hours may be a count, of sunshine say.
    telling = [word for word in words if word not in _QUALIFIERS]
    if len(telling) == 1 and telling[0] in (*DATES, *RECORDINGS):
        return telling[0]
    return next((word for word in words if word in (*DAYS, "unnamed")), None)


@attrs.define
class TimeColumns:
    """The columns of a table that tell the time, by position."""

    labels: list[str]
    dates: dict[int, pd.DatetimeIndex] = attrs.Factory(dict)
    clocks: dict[int, Floats] = attrs.Factory(dict)
    """Times of day, or durations, in seconds."""
    numbers: dict[int, Floats] = attrs.Factory(dict)

    @property
    def positions(self) -> list[int]:
        return sorted([*self.dates, *self.clocks, *self.numbers])

    def index(self) -> pd.Index | None:
        """The best of them, or what several tell together; ``None`` if they give no order."""
        seconds = next(iter(self.clocks.values()), None)
        if dates := self.dates or self._dates_in_numbers():
            k = max(dates, key=lambda k: dates[k].nunique())
            if seconds is None and "hour" in (parts := self._calendar()):
                seconds = 3600 * parts["hour"] + 60 * parts.get("minute", 0)
            if seconds is not None and dates[k].dropna().is_normalized:
                return self._named(dates[k] + pd.to_timedelta(seconds, unit="s"), k)
            return self._named(dates[k], k)
        if seconds is not None:
            if (seconds[known := ~np.isnan(seconds)] < 86400).all():
                seconds[known] = np.unwrap(seconds[known], period=86400)  # Past midnight.
            return self._named(seconds, next(iter(self.clocks)))
        return self._count()

    def _named(self, times: Floats | pd.Index, k: int) -> pd.Index:
        return pd.Index(times, name=self.labels[k] or None)

    def _by_name(self) -> Iterator[tuple[int, str]]:
        """The columns of numbers, those with the most telling names first."""
        named = {k: time_name(self.labels[k]) for k in self.numbers}
        words = {k: "t" if word is None else word for k, word in named.items()}
        return iter(sorted(words.items(), key=lambda item: _TIME_NAMES.index(item[1])))

    def _calendar(self) -> dict[str, Floats]:
        return {word: self.numbers[k] for k, word in self._by_name() if word in CALENDAR}

    def _dates_in_numbers(self) -> dict[int, pd.DatetimeIndex]:
        parts = self._calendar()
        if "quarter" in parts:
            parts.setdefault("month", 3 * parts["quarter"] - 2)
        for k, word in self._by_name():
            if word == "year" and "month" in parts and ("day" in parts or "week" not in parts):
                days = {"year": parts["year"], "month": parts["month"], "day": parts.get("day", 1)}
                return {k: pd.DatetimeIndex(pd.to_datetime(pd.DataFrame(days), errors="coerce"))}
            found = numbers_as_dates(self.numbers[k], word)
            if found is not None and (found.is_unique or word in DATES):
                return {k: found}
        return {}

    def _count(self) -> pd.Index | None:
        # A serial number that falls or jumps about is what sorting the rows left behind.
        counts = [
            (k, word)
            for k, word in self._by_name()
            if word not in _SERIALS or (np.diff(self.numbers[k]) > 0).mean() > 0.8
        ]
        distinct = [k for k, _ in counts if pd.Index(self.numbers[k]).is_unique]
        if not distinct and len(parts := self._calendar()) > 1:  # Such as a year and a week.
            rows = pd.DataFrame(parts)
            return pd.Index(rows.groupby(list(parts)).ngroup().to_numpy())
        for k in distinct or [k for k, word in counts if word not in CALENDAR]:
            return self._named(
                self.numbers[k].astype(float if (self.numbers[k] % 1).any() else int), k
            )
        return None


def by_recording(times: pd.Index | None, marks: pd.DataFrame) -> pd.Index | None:
    """Number the recordings, which columns such as ``subject``, or a count that restarts, show."""
    seams = np.zeros(len(marks) - 1, bool)
    for _, column in marks.items():
        seams |= np.diff(pd.factorize(column.ffill())[0]) != 0
    if not seams.any() and times is not None and times.dtype.kind in "if":
        seams = (times[1:] == times[0]) & (times[:-1] > times[0])
    if not seams.any():
        return times
    recording = pd.Series(np.concatenate([[0], seams.cumsum()]), name="recording")
    within = recording.groupby(recording).cumcount().rename("time") if times is None else times
    return pd.MultiIndex.from_arrays([recording, within])
