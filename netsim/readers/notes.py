"""The wording that messages about files share."""

import json
import shlex
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import Any

from netsim.errors import InputError, NetsimWarning

Errors = type[Exception] | tuple[type[Exception], ...]

# What is being read, and what its options begin with: "truth_" for a truth.
_subject = ContextVar("subject", default=("the table", ""))


@contextmanager
def about(title: str, prefix: str = "") -> Iterator[None]:
    """Begin each error and ``remark`` with this title, and each ``option`` with this prefix."""
    token = _subject.set((title, prefix))
    try:
        yield
    except InputError as error:
        raise InputError(f"{title}: {error}") from None
    except MemoryError:
        raise InputError(f"{title}: it is too large for this machine's memory") from None
    finally:
        _subject.reset(token)


@contextmanager
def refusing(errors: Errors, message: str) -> Iterator[None]:
    """Turn a library's errors into an ``InputError``. ``{}`` in the message is the cause."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except errors as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(message.replace("{}", getattr(error, "strerror", None) or cause)) from None


def remark(text: str) -> None:
    """A note about what is being read."""
    note(f"{_subject.get()[0]}: {text}")


def remark_on_look_alikes(labels: Iterable[str], things: str) -> None:
    """Labels are kept as typed, though two that differ so little are often one, mistyped."""
    seen: dict[str, str] = {}
    for label in labels:
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (other := seen.setdefault(key, label)) != label:
            remark(f"{other!r} and {label!r} look alike, and were read as two {things}")
            return


def option(key: str, value: Any = None) -> str:
    """An option as a flag and as a keyword, since a message cannot know which its reader uses."""
    key = _subject.get()[1] + key
    written = "" if value is None else json.dumps(value, ensure_ascii=False)
    return f"{flag(key, value)} ({key}={written})"


def flag(key: str, value: Any = None) -> str:
    """An option as it is typed on a command line."""
    name = key.replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{name}" if value is False else f"--{name}"
    items = value if isinstance(value, list) else [value]
    return " ".join(f"--{name} {shlex.quote(str(item))}" for item in items)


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
