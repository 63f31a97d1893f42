"""The options that say how a file is laid out. They are keywords, scenario keys and flags alike."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from netsim.errors import InputError, suggest
from netsim.readers.notes import option

Columns = tuple[str | int, ...]

_SHARED = ("format", "encoding", "separator", "decimal", "header", "skip", "variable", "transpose")
SERIES_OPTIONS = (
    *_SHARED,
    *("time", "date_format", "counters", "recording", "name", "value", "missing"),
)
GRAPH_OPTIONS = (*_SHARED, "source", "target", "weight")
# In measured data, the plain options govern the series. The others carry a prefix.
FILE_OPTIONS = {"": SERIES_OPTIONS, "inputs_": SERIES_OPTIONS, "truth_": GRAPH_OPTIONS}

SOMEWHERE = ("true",)
"""The ``header`` of a file that has one, on a line that is yet to be found."""

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def _tidied(key: str, value: Any) -> Any:
    """One form for each value, however it was typed."""
    if value is None:
        return None
    if key == "separator":
        return _SEPARATORS.get(value, value)
    if key not in ("header", "time", "counters", "recording", "name", "value", "missing"):
        return value
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if value is False or [str(item).lower() for item in items] in (["none"], ["false"]):
        return ()
    if key == "header":
        words = [word.strip().lower() for item in items for word in str(item).split(",")]
        return tuple(int(word) if word.isdecimal() else word for word in words)
    return tuple(items)


def _option(doc: str) -> Any:
    return field(default=None, metadata={"doc": doc})


# Not an attrs class, since `netsim --help` lists these options and must start at once.
@dataclass(frozen=True, kw_only=True)
class Layout:
    """How a file is to be read. ``None`` is yet to be found, and ``()`` stands for "none"."""

    format: str | None = _option("The file's format, such as csv, xlsx or mat.")
    encoding: str | None = _option("The text's encoding, if not UTF-8: cp1252, utf-16.")
    separator: str | None = _option("The character between cells, or tab or space.")
    decimal: str | None = _option("The decimal mark: a point or a comma.")
    header: tuple[bool | int | str, ...] | None = _option(
        "The line or lines that name the columns, counted from 1; or none."
    )
    skip: int | None = _option("The number of lines above the first row of data.")
    variable: str | None = _option("The array, sheet or zipped file to read, of several.")
    transpose: bool | None = _option(
        "Whether the rows are the series; in a graph, whether every edge is reversed."
    )
    time: Columns | None = _option("The column or columns that tell the time, or none.")
    date_format: str | None = _option(
        "day-first, month-first, a pattern such as %d.%m.%Y, spreadsheet, unix-s, or none."
    )
    counters: Columns | None = _option(
        "Further columns that count rows or tell the calendar, and are no series; or none."
    )
    recording: Columns | None = _option("The columns that tell recordings apart, or none.")
    name: Columns | None = _option(
        "The columns that name the series, in a long or transposed table; or none."
    )
    value: Columns | None = _option("The columns that hold a long table's values.")
    missing: tuple[float | str, ...] | None = _option(
        "Codes for a missing value, such as -999, or wind=99 for one column; or none."
    )
    source: str | int | None = _option("The column of each edge's source.")
    target: str | int | None = _option("The column of each edge's target.")
    weight: str | int | None = _option("The column or attribute of the weights, or none.")

    def __post_init__(self) -> None:
        for key, value in vars(self).items():
            object.__setattr__(self, key, _tidied(key, value))
        character = len(str(self.separator)) == 1 and self.separator not in ('"', "\r", "\n")
        lines = all(isinstance(line, int) and line > 0 for line in self.header or ())
        for key, valid, accepted in (
            ("encoding", _is_encoding(self.encoding), "a text encoding, such as cp1252"),
            ("separator", character, "one character, or tab or space"),
            ("decimal", self.decimal in (".", ","), "'.' or ','"),
            ("header", lines or self.header == SOMEWHERE, "a line, counted from 1; true; or none"),
            ("skip", isinstance(self.skip, int) and self.skip >= 0, "a number of lines"),
            ("transpose", self.transpose in (True, False), "true or false"),
        ):
            if not valid and (value := getattr(self, key)) is not None:
                got = value[0] if isinstance(value, tuple) and len(value) == 1 else value
                raise InputError(f"{key} must be {accepted}, got {got!r}")

    @classmethod
    def of(cls, options: Mapping[str, Any], accepted: Sequence[str]) -> "Layout":
        """The layout that a user's keywords give."""
        for key in options:
            if key not in accepted:
                raise InputError(f"there is no option {key!r}; {suggest(key, accepted)}")
        return cls(**options)

    def filled(self, **found: Any) -> "Layout":
        """This layout, with what was found for the options that it leaves open."""
        return replace(self, **{k: x for k, x in found.items() if getattr(self, k) is None})

    def options(self) -> dict[str, Any]:
        """The options that are settled, as a user would write them."""
        settled = {k: x for k, x in vars(self).items() if x is not None}
        for key, value in settled.items():
            if isinstance(value, tuple):
                settled[key] = list(value) if len(value) > 1 else value[0] if value else "none"
        if self.separator in ("\t", " "):
            settled["separator"] = "tab" if self.separator == "\t" else "space"
        return settled


DECLARED = {each.name: (each.type, each.metadata["doc"]) for each in fields(Layout)}
"""Each option's type and description."""


def _is_encoding(name: str | None) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name or "utf-8")
    except (LookupError, TypeError):
        return False
    return True


def columns_named(key: str, wanted: Iterable[Any] | None, labels: Sequence[str]) -> list[str]:
    """The labels that an option stands for: by name, in any letter case, or by number from 0."""
    found: list[str] = []
    for text in map(str, wanted or ()):
        if text in labels:
            found.append(text)
        elif alike := [label for label in labels if label.casefold() == text.strip().casefold()]:
            found.append(alike[0])
        elif text.isdecimal() and int(text) < len(labels):
            found.append(labels[int(text)])
        elif "," in text:  # A list typed as one word; but a label may hold a comma.
            found += columns_named(key, map(str.strip, text.split(",")), labels)
        else:
            raise InputError(
                f"{option(key)} names no column: {text!r}; {suggest(text, labels[:50])}"
            )
    return list(dict.fromkeys(found))
