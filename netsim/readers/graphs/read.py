"""Reading a graph file, whatever its format."""

import re
from pathlib import Path

from netsim.errors import InputError
from netsim.readers.graphs.adjacency_table import read_adjacency
from netsim.readers.graphs.edge_list import read_edge_list
from netsim.readers.graphs.edge_records import EdgeRecords
from netsim.readers.graphs.edge_traps import warn_of_look_alikes
from netsim.readers.graphs.markup import GML_START, read_gml, read_xml
from netsim.readers.graphs.matrix_market import BANNER, read_matrix_market
from netsim.readers.graphs.pajek import read_pajek
from netsim.readers.graphs.table import GraphTable
from netsim.readers.once import read_once
from netsim.readers.text import content_suffix, open_bytes, read_text
from netsim.values.graph import Graph

_FORMATS = "Matrix Market, an edge list, an adjacency table, GraphML, GML, GEXF or Pajek"
_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!--|graphml|gexf)")
_PAJEK = re.compile(r"^\s*\*vertices\b", re.MULTILINE | re.IGNORECASE)
# Formats that would otherwise pass for an edge list with odd labels.
_FOREIGN_TEXT = {
    "a web page": r"(?i)\A\s*<(!doctype|html)",
    "JSON": r"\A\s*(\{\s*\"|\[\s*[\[{])",
    "a DOT file": r"(?m)^\s*(strict\s+)?(di)?graph\b.*\{",
    "a DIMACS file": r"(?m)^p\s+[a-z]+\s+\d+\s+\d+\s*$",
    "a Git LFS pointer": r"\Aversion https://git-lfs",
}
_FOREIGN_SUFFIXES = (
    *(".adjlist", ".sif", ".lgl", ".xlsx", ".xls", ".mat", ".npy", ".npz"),
    *(".tar", ".tgz", ".bz2", ".xz"),
)


@read_once
def read_graph(path: str | Path, *, weighted: bool = False, directed: bool = False) -> Graph:
    """Read Matrix Market, an edge list, an adjacency table, GraphML, GML, GEXF or Pajek.

    The file may be a ``.gz``, or alone in a ``.zip``. The result is the simple undirected graph,
    and a ``NetsimWarning`` says what that dropped. ``weighted`` keeps the weights. ``directed``
    keeps the direction: from the first column to the second, and from a matrix's row to its column.

    A file is parsed once until it changes, so the graph is shared, and its arrays are read-only.
    """
    path = Path(path)
    try:
        records = _records(path, weighted)
        graph = records.simplified(path.name, weighted=weighted, directed=directed)
    except InputError as error:
        if str(error).startswith(path.name):
            raise
        raise InputError(f"{path.name}: {error}") from None
    warn_of_look_alikes(graph.labels, path.name)
    matrix = graph.adjacency
    shared = (matrix.data, matrix.indices, matrix.indptr, graph.labels, *graph.attributes.values())
    for array in shared:
        array.flags.writeable = False
    return graph


def _records(path: Path, weighted: bool) -> EdgeRecords:
    """Go by content, since suffixes such as ``.net``, ``.txt`` and ``.edges`` promise nothing."""
    suffix = content_suffix(path)
    if suffix in _FOREIGN_SUFFIXES:
        raise InputError(f"netsim reads no graph from a {suffix} file; give it {_FORMATS}")
    with open_bytes(path) as file:
        if not (start := file.read(100)):
            raise InputError("the file is empty")
        if suffix in (".graphml", ".gexf") or _XML.match(start):
            return read_xml(start + file.read())  # As bytes: XML declares its own encoding.
    text = read_text(path)
    head = text[:20_000]
    if BANNER.match(head):
        return read_matrix_market(text)
    for what, pattern in _FOREIGN_TEXT.items():
        if re.search(pattern, head):
            raise InputError(f"this is {what}, not {_FORMATS}")
    if suffix == ".gml" or GML_START.search(head):
        return read_gml(text)
    if _PAJEK.search(head):
        return read_pajek(text)
    return table_records(text, weighted)


def table_records(text: str, weighted: bool) -> EdgeRecords:
    """The edges of an adjacency table or an edge list."""
    table = GraphTable.of(text)
    return read_adjacency(table) or read_edge_list(table, weighted)
