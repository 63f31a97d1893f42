"""What a column's name says about time."""

import re
from collections.abc import Iterable
from functools import lru_cache

# The parts of the calendar, with the values that each can take.
CALENDAR = {
    "year": (0, 2200),
    "quarter": (1, 4),
    "season": (0, 4),
    "month": (0, 12),
    "week": (0, 53),
    "dayofyear": (0, 366),
    "day": (0, 366),
    "weekday": (0, 7),
    "hour": (0, 24),
    "minute": (0, 59),
    "second": (0, 60),
}
# Each meaning and its spellings, the most telling first.
_SPELLINGS = {
    "date": "date dates datetime datetimes timestamp timestamps yyyymmdd yyyymm yearmonth",
    "time": "time times datum fecha zeit period periods epoch epochs t timestep timepoint "
    "timeperiod",
    "year": "year yr yy yyyy jahr année annee año anno",
    "quarter": "quarter qtr",
    "season": "season seas",
    "month": "month mon mo mm mnth mth monat mois mes",
    "week": "week wk weekofyear",
    "dayofyear": "dayofyear doy yday julianday jday",
    "day": "day dd dy dayofmonth tag jour",
    "weekday": "weekday dayofweek dow wday",
    "hour": "hour hh hr hourofday",
    "minute": "minute min mn",
    "second": "second sec ss",
    "elapsed": "elapsed ms seconds secs",
    "count": "step sample frame iteration tick obs record scan index idx row",
    # These may as well be amounts: of sunshine, or of steps walked.
    "amount": "years months weeks days hours minutes steps samples frames iterations ticks rows",
    "serial": "id no unnamed",
    "recording": "subject participant session run trial recording",
}
MEANINGS = tuple(_SPELLINGS)
_MEANING = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split()}
# Words that may stand beside a name of time. Others make it a quantity, as in "response time".
_QUALIFIERS = {"id", "no", "nr", "num", "number", "index", "utc", "gmt", "local", "unix", "in"}
_QUALIFIERS |= {"s", "sec", "seconds", "ms", "us", "ns", "min", "h", "hours", "days", "elapsed"}
_WORD = re.compile(r"[^\W_]+")
_BRACKETS = re.compile(r"\s*[(\[].*")


def unnamed(position: int) -> str:
    """The label of a column that has none."""
    return f"column {position}"


def is_unnamed(label: str) -> bool:
    return label.startswith("column ") and label[7:].isdecimal()


@lru_cache(maxsize=2**16)
def meaning(label: str) -> str | None:
    """Which of ``MEANINGS`` a label such as ``Time (s)`` or ``trade_date`` may have."""
    if label == "T":  # Likelier a temperature or a ticker.
        return None
    words = _WORD.findall(_BRACKETS.sub("", label).casefold())
    if not words or words[0] == "unnamed" or is_unnamed(label):
        return "serial"
    if (found := _MEANING.get("".join(words))) or len(words) == 1:
        return found
    telling = [word for word in words if word not in _QUALIFIERS]
    found = _MEANING.get(telling[0]) if len(telling) == 1 else None
    if found in ("date", "time", "count", "recording"):
        return found
    return "date" if {"date", "datetime", "timestamp"}.intersection(words) else None


def calendar_parts(labels: Iterable[str]) -> dict[str, str]:
    """The column of each part of the calendar. After the hour, ``mm`` is the minute."""
    parts: dict[str, str] = {}
    for label in labels:
        part = "minute" if label.lower().startswith("mm") and "hour" in parts else meaning(label)
        if part in CALENDAR:
            parts.setdefault(part, label)
    return {part: parts[part] for part in CALENDAR if part in parts}
