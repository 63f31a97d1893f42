"""Guessing whether a file holds a graph or series, for a user who has not said."""

import math
import re
import warnings
from dataclasses import replace
from itertools import islice
from pathlib import Path

from netsim.errors import InputError
from netsim.readers.arrays import ARRAY_FORMATS, arrays_in
from netsim.readers.files import File, existing_file
from netsim.readers.formats import recognized
from netsim.readers.graphs.archive import edges_member
from netsim.readers.graphs.find.edge_header import named_ends
from netsim.readers.graphs.find.table import find_table_layout
from netsim.readers.graphs.read import GRAPH_FORMATS
from netsim.readers.graphs.text import GraphText
from netsim.readers.layout import GRAPH_OPTIONS, SERIES_OPTIONS, Layout
from netsim.readers.series.dates import cell_kind
from netsim.readers.series.names import meaning


def holds_graph(path: Path, layout: Layout) -> bool:
    given = layout.options().keys()
    if given - {*GRAPH_OPTIONS} or given - {*SERIES_OPTIONS}:
        return not given - {*GRAPH_OPTIONS}
    try:
        with warnings.catch_warnings(action="ignore"):
            return _holds_graph(existing_file(path), layout)
    except InputError as error:  # The reader will meet the same fault, and say so.
        return "graph" in str(error)


def _holds_graph(path: Path, layout: Layout) -> bool:
    if edges_member(path):
        return True
    file = File.at(path, layout.variable)
    form = layout.format or recognized(file, layout)
    if form in ARRAY_FORMATS:
        arrays = arrays_in(file, form)
        shapes = [
            x.shape for key, x in arrays.items() if x.ndim > 1 and layout.variable in (None, key)
        ]
        largest = max(shapes, key=math.prod, default=(0, 1))
        return largest[-1] == largest[-2]
    if form != "csv":
        return form in GRAPH_FORMATS or (" " in form and not file.suffix.startswith(".xls"))
    with file.open_text(layout) as stream:
        top = list(islice(stream, 300))
        # A matrix without labels is known by its being square, which takes all its lines to see.
        top += islice(stream, len(re.split(r"[,;\s]+", top[-1])))
    return _is_graph_table(GraphText.of("".join(top)), replace(layout, format="csv"))


def _is_graph_table(text: GraphText, layout: Layout) -> bool:
    found = find_table_layout(text, layout)
    names, lines = text.names(found), text.body(found)
    sources, targets = ({x.cells[end] for x in lines if end < len(x.cells)} for end in (0, 1))
    if found.format == "adjacency":
        return not names or bool(sources.intersection(names)) or len(lines) == len(names)
    if found.format == "sized-edgelist" or named_ends(names):
        return True
    if not targets or (names and meaning(names[0]) not in (None, "serial")):
        return False
    # Labels are words, of which some stand at both ends; or whole numbers, in a narrow table.
    if all(cell_kind(cell) == "text" for cell in sources | targets):
        return not names or bool(sources & targets)
    narrow = len(lines[0].cells) <= 4 and (not names or bool(text.comments))
    return narrow and all(map(str.isdecimal, sources | targets))
