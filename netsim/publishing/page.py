"""An HTML page of sections, which holds its pictures and runs no script."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from netsim.errors import InputError
from netsim.publishing.markup import MARKUPS, REPEATABLE_SVG, svg_address
from netsim.publishing.tables import listing


class Block(NamedTuple):
    """Only a table's content is markup. A table with a ``name`` is folded away under it."""

    kind: Literal["text", "list", "code", "figure", "table"]
    content: Any
    name: str = ""


class Section(NamedTuple):
    heading: str
    blocks: list[Block]


def page(title: str, lead: str, sections: Iterable[Section]) -> str:
    """A section with nothing in it is left out."""
    import jinja2

    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    return template.render(title=title, lead=lead, sections=[x for x in sections if x.blocks])


def figure(draw: Callable[[], Any], name: str) -> Block:
    """What ``draw`` puts on new axes, or else why it cannot."""
    from matplotlib import pyplot, rc_context

    picture, others = io.BytesIO(), set(pyplot.get_fignums())
    try:
        with pyplot.ioff(), rc_context(REPEATABLE_SVG):
            options = {"format": "svg", "bbox_inches": "tight", "metadata": {"Date": None}}
            np.ravel(draw())[0].figure.savefig(picture, dpi=150, **options)
    except InputError as error:
        return Block("text", f"There is no figure of {name}: {error}.")
    finally:
        for number in set(pyplot.get_fignums()) - others:
            pyplot.close(number)
    return Block("figure", svg_address(picture.getvalue()), name)


def plain_table(rows: Any, columns: Any = None, caption: str = "", name: str = "") -> list[Block]:
    """A frame or a list of rows, unless it is empty."""
    import pandas as pd

    named = None if columns is None else pd.Index(columns, dtype=object)  # Labels stay authored.
    frame = pd.DataFrame(rows, columns=named, dtype=object)
    return [Block("table", listing(frame, MARKUPS["html"], caption, 4), name)] if len(frame) else []


def bullets(lines: Iterable[str]) -> list[Block]:
    return [Block("list", listed)] if (listed := list(lines)) else []
