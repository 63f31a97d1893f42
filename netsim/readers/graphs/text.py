"""The lines of a graph that is typed as a table, without its comments."""

from __future__ import annotations

import io
import re
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from netsim.errors import InputError
from netsim.readers.delimited import SPACES, cells_of, parsed
from netsim.readers.layout import Layout
from netsim.readers.notes import option

if TYPE_CHECKING:
    import pandas as pd

SAMPLE = 200
_LINE = re.compile(r"(?m)^.*\S.*")
_PLAIN_COMMENT = re.compile(r"(?m)^[ \t]*(%.*|#([#\t ].*)?)$")
_REMARK = re.compile(r"(?m)(^ *[^\s,;|]+[ \t]+[^\s,;|]+|[\s,;|]-?[\d.]+)[ \t]+# .*")
_HASHTAG_SOURCE = re.compile(r"(?m)^#([^\W\d]\w*)[,;\t]")
_HASHTAG_TARGET = re.compile(r'(?m)^([^,;|\t\n]+[,;|\t] *|[^\s,;|]+ +)"?#[^\W\d]')
_NETWORKX_DATA = re.compile(r"(?m)([ \t,;])\{(?:'.*)?\}[ \t]*$")


class Line(NamedTuple):
    """A line's number, its place in the text, and its cells up to the last that is filled."""

    number: int
    start: int
    text: str
    cells: list[str]


@attrs.frozen
class GraphText:
    """``text`` has its comments blanked, so lines keep their numbers. ``top`` still has them."""

    text: str
    top: str
    _cut: dict[tuple[str, int], list[Line]] = attrs.field(init=False, factory=dict)

    @classmethod
    def of(cls, text: str) -> GraphText:
        return cls(_without_networkx_data(_without_comments(text)), text[:100_000])

    @property
    def comments(self) -> str:
        return "\n".join(re.findall(r"(?m)^[#%].*", self.top[:5000]))

    def lines(self, separator: str | None, skip: int | None = 0) -> list[Line]:
        """The first lines that hold anything, below the ``skip`` lines at the top."""
        key = separator or SPACES, skip or 0
        whole = self._cut.get((key[0], 0), [])
        if skip and whole and skip < 10:  # Wide lines are slow to cut.
            return [line for line in whole if line.number > skip]
        if key not in self._cut:
            self._cut[key] = self._first_lines(*key)
        return self._cut[key]

    def _first_lines(self, separator: str, skip: int) -> list[Line]:
        start = 0
        for _ in range(skip):
            start = self.text.find("\n", start) + 1 or len(self.text)
        number, lines = skip + 1, []
        for found in islice(_LINE.finditer(self.text, start), SAMPLE):
            number, start = number + self.text.count("\n", start, found.start()), found.start()
            if cells := _filled(cells_of(found[0], separator)):
                lines.append(Line(number, start, found[0], cells))
        return lines

    def body(self, layout: Layout) -> list[Line]:
        """The first lines of data."""
        if not (lines := self.lines(layout.separator, layout.skip)):
            raise InputError(
                "it holds " + ("a header, and no edges" if layout.header else "no edges")
            )
        return lines

    def names(self, layout: Layout) -> list[str]:
        """The cells of the header, which may be a comment; or none."""
        if not layout.header:
            return []
        number = int(layout.header[-1])
        if len(layout.header) > 1 or number > (layout.skip or 0):
            raise InputError(f"{option('header')} must be one line, above the edges")
        line = next(iter(self.lines(layout.separator, number - 1)), None)
        if line and line.number == number:
            return line.cells
        comment = "".join(self.top.split("\n")[number - 1 : number]).lstrip("#% ")
        return _filled(cells_of(comment, layout.separator or SPACES))

    def frame(self, layout: Layout, width: int, dtype: Any = None) -> pd.DataFrame:
        """Every line of data that is not blank. No cell is taken for missing."""
        separator, lines = layout.separator or SPACES, self.body(layout)
        first = lines[0]
        if first.text.count('"') % 2 and re.search(r'(^|[\s,;|])"[^"]*$', first.text):
            raise InputError(f"on line {first.number}, a quotation mark is never closed")
        body = self.text[first.start :]
        if separator != SPACES and any(line.text.count(separator) >= width for line in lines):
            body = re.sub(rf"(?m)[{re.escape(separator)} \xa0]+$", "", body)  # Empty last cells.
        more = {"dtype": dtype, "decimal": layout.decimal or ".", "na_filter": False}
        content = io.BytesIO(body.encode())
        return parsed(content, separator, width, first.number - 1, low_memory=False, **more)

    def line_number(self, layout: Layout, row: int) -> int:
        """The line of a row of the frame."""
        lines = islice(_LINE.finditer(self.text, self.body(layout)[0].start), row + 1)
        return self.text.count("\n", 0, max(line.start() for line in lines)) + 1

    def count_lines(self, first: Line) -> int:
        """How many lines hold anything, from this one on."""
        return sum(1 for _ in _LINE.finditer(self.text, first.start))


def _filled(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _without_comments(text: str) -> str:
    """Blank what follows ``#`` or ``%``, but for labels such as ``C#`` and ``#python``."""
    if text.startswith(("sep=", "```")):  # Excel's hint, and the fence of a pasted block.
        text = re.sub(r"(?m)^(sep=.$|```.*)", "", text)
    if (last := max(text.rfind("#"), text.rfind("%"))) < 0:
        return text
    # Most files have comments only at the top, so the rest is spared the patterns.
    end = text.find("\n", last) % (len(text) + 1)
    head = _REMARK.sub(r"\1", _PLAIN_COMMENT.sub("", text[:end]))
    if not _HASHTAG_TARGET.search(head):
        _refuse_lone_hashtag(head, text)
        head = re.sub(r"(?m)^[ \t]*#.*", "", head)
    return head + text[end:]


def _refuse_lone_hashtag(head: str, text: str) -> None:
    """Among the edges, ``#ann,bo`` is an edge struck out if ``ann`` is a node; else, who knows."""
    first_edge = re.search(r"(?m)^[ \t]*[^#\s]", head)
    for tag in _HASHTAG_SOURCE.finditer(head, first_edge.start()) if first_edge else ():
        if text.count(tag[1]) == text.count(f"#{tag[1]}"):
            line = head.count("\n", 0, tag.start()) + 1
            raise InputError(
                f"line {line} starts with #{tag[1]}, which may be a label or a comment; "
                "put quotation marks around a label, or a space after the # of a comment"
            )


def _without_networkx_data(text: str) -> str:
    """Turn the ``{'weight': 2}`` that networkx writes after each edge into a weight column."""
    if not _NETWORKX_DATA.search(text[:5000]):
        return text
    default = "1" if "'weight': " in text else ""

    def weight(data: re.Match[str]) -> str:
        found = re.search(r"'weight': (?:np\.\w+\()?([^,)}]+)", data[0])
        return data[1] + (found[1] if found else default)

    return _NETWORKX_DATA.sub(weight, text)
