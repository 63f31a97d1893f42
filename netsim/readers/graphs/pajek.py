"""Pajek networks.

networkx's reader merges vertices that share a label, needs a line for every vertex, and takes a
second section's heading for an edge, so the format is read here.
"""

import re
from collections.abc import Iterator

import numpy as np

from netsim.errors import InputError
from netsim.memory import require_memory
from netsim.readers.graphs.edge_records import EdgeRecords, distinct_labels

_VERTEX = re.compile(r'\s*\d+\s*(?:"([^"]*)"|(\S*))')
_SECTIONS = ("vertices", "edges", "arcs", "edgeslist", "arcslist", "matrix")
_AFTER_NETWORK = ("partition", "vector", "permutation", "cluster", "hierarchy")


def read_pajek(text: str) -> EdgeRecords:
    """Read vertices, and any mix of edges, arcs, their lists and a matrix."""
    n, first_mode, names = 0, 0, {}
    edges: list[tuple[int, int, float | None]] = []
    one_way: list[bool] = []
    for number, section, row, line in _lines(text):
        cells = line.split()
        try:
            if section == "vertices" and row == 0:
                if n:
                    raise InputError(f"line {number} starts a second network; keep one to a file")
                n = int(cells[1])
                first_mode = int(cells[2]) if cells[2:] and cells[2].isdecimal() else 0
            elif section == "vertices" and (vertex := _VERTEX.match(line)):
                names[int(cells[0])] = vertex[1] or vertex[2]
            elif row:
                found = _edges(section, row, cells, first_mode, n)
                both_ways = section.startswith("edges") or (first_mode and section == "matrix")
                edges += found
                one_way += [not both_ways] * len(found)
        except InputError:
            raise
        except (ValueError, IndexError):
            raise InputError(f"line {number} is not valid under *{section}: {line!r}") from None
    require_memory(100 * n, f"{n:,} vertices")
    sources, targets, weights = np.array(edges, float).reshape(-1, 3).T
    if (outside := (np.minimum(sources, targets) < 1) | (np.maximum(sources, targets) > n)).any():
        source, target, _ = edges[outside.argmax()]
        raise InputError(f"the edge {source} {target} names a vertex that is not from 1 to {n}")
    texts = [names.get(vertex) or str(vertex) for vertex in range(1, n + 1)]
    labels = distinct_labels(texts)
    return EdgeRecords(
        np.arange(1, n + 1) if labels is None else labels,
        sources.astype(int) - 1,
        targets.astype(int) - 1,
        None if np.isnan(weights).all() else np.where(np.isnan(weights), 1, weights),
        np.array(one_way, bool),
        {"label": np.array(texts, object)} if labels is None else {},
    )


def _lines(text: str) -> Iterator[tuple[int, str, int, str]]:
    """Each line of the network with its number, its section, and its row there (0: the heading)."""
    section, row = "", 0
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line[0] in "%#":
            continue
        row += 1
        if line[0] == "*":
            section, row = line.split()[0][1:].lower(), 0
            if section in _AFTER_NETWORK:
                return
            if section not in (*_SECTIONS, "network"):
                raise InputError(f"line {number} starts the unknown section *{section}")
        if section in _SECTIONS:
            yield number, section, row, line


def _edges(
    section: str, row: int, cells: list[str], first_mode: int, n: int
) -> list[tuple[int, int, float | None]]:
    """A line's edges. In a two-mode network, a matrix has columns for the second mode alone."""
    if section == "matrix":
        entries = zip(range(first_mode + 1, n + 1), map(float, cells), strict=True)
        return [(row, column, weight) for column, weight in entries if weight]
    if section.endswith("list"):
        return [(int(cells[0]), int(cell), None) for cell in cells[1:]]
    # A drawing option, such as "c Blue", may stand where the weight would.
    weight = float(cells[2]) if len(cells) > 2 and not cells[2].isalpha() else None
    return [(int(cells[0]), int(cells[1]), weight)]
