"""The wording that messages about files share."""

import warnings
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from netsim.errors import NetsimWarning


def note(text: str) -> None:
    warnings.warn(text, NetsimWarning, stacklevel=2)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str], most: int = 20) -> str:
    """The first few items, and how many more there are."""
    every = list(items)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest


def named(labels: Iterable[Any]) -> str:
    return listed(repr(str(label)) for label in labels)


def when(time: Any) -> str:
    """A date without a needless midnight, or any other time as it is."""
    return str(time).removesuffix(" 00:00:00") if isinstance(time, datetime) else str(time)
