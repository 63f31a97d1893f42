"""The cells of a graph that is typed as a table, without its comments."""

from __future__ import annotations

import csv
import io
import re
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from netsim.errors import InputError
from netsim.readers.text import find_separator
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

_SAMPLE = 200
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_WITH_POINT = r"-?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?"
_WITH_COMMA = r"-?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"
_LINE = re.compile(r"(?m)^.*\S.*")
# Two numbers and a space; or two words and a weight, perhaps with a decimal comma.
_SPACED = re.compile(r"\s*(\d+\s+\d+(\s.*)?|[^\s,;|]+ +[^\s,;|]+ +-?\d+(,\d+)?\s*)")
_PLAIN_COMMENT = re.compile(r"(?m)^[ \t]*(%.*|#([#\t ].*)?)$")
_REMARK = re.compile(r"(?m)(^ *[^\s,;|]+[ \t]+[^\s,;|]+|[\s,;|]-?[\d.]+)[ \t]+# .*")
_HASHTAG_SOURCE = re.compile(r"(?m)^#([^\W\d]\w*)[,;\t]")
_HASHTAG_TARGET = re.compile(r'(?m)^([^,;|\t\n]+[,;|\t] *|[^\s,;|]+ +)"?#[^\W\d]')
_NETWORKX_DATA = re.compile(r"(?m)([ \t,;])\{(?:'.*)?\}[ \t]*$")


class Row(NamedTuple):
    """A line, with its place in the text, and its cells up to the last that is filled."""

    start: int
    line: str
    cells: list[str]


@attrs.frozen
class GraphTable:
    """``text`` has its comments blanked, so lines keep their numbers. ``rows`` are its first.

    A ``separator`` of ``None`` is any run of spaces and tabs.
    """

    text: str
    separator: str | None
    rows: list[Row]
    comments: str

    @classmethod
    def of(cls, text: str) -> GraphTable:
        comments = "\n".join(re.findall(r"(?m)^[#%].*", text[:5000]))
        text = _without_networkx_data(_without_comments(text))
        lines = list(islice(_LINE.finditer(text), _SAMPLE))
        sample = [line[0] for line in lines]
        later = sample[len(sample) // 2 :]  # Clear of any title and header.
        spaced = all(_SPACED.fullmatch(line) for line in later)
        separator = None if spaced else find_separator(sample) or find_separator(later)
        rows = [Row(line.start(), line[0], _cells(line[0], separator)) for line in lines]
        if not (rows := [row for row in rows if row.cells]):
            raise InputError("it holds no edges")
        return cls(text, separator, rows, comments)

    def frame(self, first: Row, width: int, dtype: Any = None) -> pd.DataFrame:
        """Every line that is not blank, from ``first`` on. No cell is taken for missing."""
        import pandas as pd

        if first.line.count('"') % 2 and re.search(r'(^|[\s,;|])"[^"]*$', first.line):
            raise InputError(f"on line {self.line_number(first)}, a quotation mark is never closed")
        body = self.text[first.start :]
        if self.separator and any(row.line.count(self.separator) >= width for row in self.rows):
            body = re.sub(rf"(?m)[{self.separator} \xa0]+$", "", body)  # Empty cells at the ends.
        try:
            return pd.read_csv(
                io.BytesIO(body.encode()),
                sep=self.separator or r"\s+",
                names=range(width),
                index_col=False,
                dtype=dtype,
                na_filter=False,
                skipinitialspace=True,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            if wide := re.search(r"in line (\d+), saw (\d+)", str(error)):
                line = self.line_number(first) + int(wide[1]) - 1
                raise too_wide(line, int(wide[2]), width) from None
            cause = "a quotation mark is never closed" if "EOF inside" in str(error) else error
            raise InputError(f"it cannot be read as a table: {cause}") from None

    def line_number(self, first: Row, later: int = 0) -> int:
        """The line, counted from 1, of row ``later`` of the frame that starts at ``first``."""
        lines = islice(_LINE.finditer(self.text, first.start), later + 1)
        return self.text.count("\n", 0, max(line.start() for line in lines)) + 1


def too_wide(line: int, cells: int, expected: int) -> InputError:
    return InputError(
        f"line {line} has {cells} cells where {expected} are expected; "
        "put quotation marks around a label or number that holds the separator"
    )


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def numbers(cells: pd.Series) -> Floats:
    """The cells as numbers, with a decimal point or comma; NaN for any that is not clearly one."""
    import pandas as pd

    if cells.dtype.kind in "iufb":
        return cells.to_numpy(float)
    texts = cells.astype(str).str.strip().str.replace("−", "-")
    # 1,234 may be a thousand or about one, unless only one reading fits the whole column.
    figures = texts[texts.str.fullmatch(r"-?[\d.,]+")]
    point, comma = (figures.str.fullmatch(each).all() for each in (_WITH_POINT, _WITH_COMMA))
    if point and not comma:
        texts = texts.str.replace(",", "")
    elif comma and not point:
        texts = texts.str.replace(".", "").str.replace(",", ".")
    return pd.to_numeric(texts, errors="coerce").to_numpy(float)


def _cells(line: str, separator: str | None) -> list[str]:
    if '"' not in line:
        cells = line.split(separator) if separator else re.split(r"[ \t]+", line.strip())
    else:
        line = line if separator else line.strip().replace("\t", " ")
        cells = next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
    cells = [cell.strip() for cell in cells]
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
