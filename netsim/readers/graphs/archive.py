"""The archives in which collections of networks come, with other files beside the edges."""

import csv
import re
from pathlib import Path

import numpy as np

from netsim.readers.files import File, members
from netsim.readers.graphs.edge_records import EdgeRecords, first_distinct
from netsim.readers.layout import Layout

# Netzschleuder's, KONECT's and Network Repository's.
_EDGES = re.compile(r"(?i)(^|/)(edges\.csv|out\.[^/]+|[^/]+\.(edges|mtx))$")


def edges_member(path: Path) -> str | None:
    """The one file of several in a ``.zip`` whose name says that it holds the edges."""
    names = members(path) if path.suffix.lower() == ".zip" else []
    found = [name for name in names if _EDGES.search(name)]
    return found[0] if len(found) == 1 < len(names) else None


def with_listed_nodes(records: EdgeRecords, file: File, layout: Layout) -> EdgeRecords:
    """Netzschleuder numbers the nodes, and lists them all, with their names, in ``nodes.csv``."""
    if file.member != "edges.csv" or "nodes.csv" not in members(file.path):
        return records
    with File(file.path, "nodes.csv").open_text(layout) as text:
        header = [name.strip("# \n") for name in text.readline().split(",")]
        rows = [row for row in csv.reader(text) if len(row) == len(header)]
    numbers = records.labels
    indexed = header[0] == "index" and numbers.dtype != object
    if not indexed or not 0 <= numbers[0] <= numbers[-1] < len(rows):
        return records
    named = ([row[header.index(key)] for row in rows] for key in ("label", "name") if key in header)
    return records.among(first_distinct(named, np.arange(len(rows))), numbers)
