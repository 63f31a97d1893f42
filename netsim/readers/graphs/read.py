"""Reading a graph file, whatever its format."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import attrs

from netsim.errors import InputError
from netsim.readers.arrays import ARRAY_FORMATS, refuse_variable
from netsim.readers.files import File
from netsim.readers.formats import find_format
from netsim.readers.graphs.adjacency import read_adjacency
from netsim.readers.graphs.archive import edges_member, with_listed_nodes
from netsim.readers.graphs.edge_list import edge_records, is_none, read_edge_list
from netsim.readers.graphs.edge_records import EdgeRecords
from netsim.readers.graphs.find.doubts import raise_doubts
from netsim.readers.graphs.find.table import TABLE_FORMATS, find_table_layout
from netsim.readers.graphs.find.weights import find_weights
from netsim.readers.graphs.markup import read_xml
from netsim.readers.graphs.matrix_market import read_matrix_market
from netsim.readers.graphs.node_link import read_gml, read_json
from netsim.readers.graphs.objects import array_file_records
from netsim.readers.graphs.pajek import read_pajek
from netsim.readers.graphs.text import GraphText
from netsim.readers.layout import GRAPH_OPTIONS, Layout
from netsim.readers.notes import about, option, remark_on_look_alikes
from netsim.readers.once import read_once
from netsim.values.graph import Graph

GRAPH_FORMATS = (
    *("csv", *TABLE_FORMATS),
    *("mtx", "graphml", "gexf", "gml", "pajek", "json"),
    *ARRAY_FORMATS,
)


def read_graph(
    path: str | Path, *, weighted: bool | None = None, directed: bool = False, **options: Any
) -> Graph:
    """Read a graph from an edge list, a matrix, GraphML, GML, GEXF, Pajek or node-link JSON.

    The file may be a ``.gz`` or a ``.zip``. The result is the simple undirected graph, and a
    ``NetsimWarning`` says what that dropped. ``weighted`` keeps the weights, as naming their
    column does. ``directed`` keeps the direction: from the source to the target, and from a
    matrix's row to its column.

    An option that is given is not guessed: ``format``, ``encoding``, ``separator``, ``decimal``,
    ``header``, ``skip``, ``variable``, ``source``, ``target``, ``weight`` and ``transpose``.

    A file is parsed once until it changes, so the graph is shared, and its arrays are read-only.

    >>> np.savetxt("roads.txt", [["A", "B", 7], ["B", "C", 2]], "%s", header="from to km")
    >>> graph = netsim.read_graph("roads.txt", weight="km")
    >>> graph, graph.to_networkx()["A"]["B"]
    (<Graph: 3 nodes, 2 undirected edges>, {'weight': 7.0})
    """
    layout = Layout.of(options, GRAPH_OPTIONS)
    if weighted is None:
        weighted = not is_none(layout.weight)
    return read_graph_file(path, layout, weighted, directed)[0]


@read_once
def read_graph_file(
    path: Any, given: Layout, weighted: bool, directed: bool, prefix: str = ""
) -> tuple[Graph, Layout]:
    """The graph, and the options by which it was read. Messages put ``prefix`` before an option."""
    with about(path.name, prefix):
        variable = given.variable or edges_member(path)
        file = File.at(path, variable)
        records, layout = _records(file, file.within(given), weighted)
        graph = graph_of(records, layout, weighted, directed)
    matrix = graph.adjacency
    shared = (matrix.data, matrix.indices, matrix.indptr, graph.labels, *graph.attributes.values())
    for array in shared:
        array.flags.writeable = False
    return graph, replace(layout, variable=variable or layout.variable).filled(transpose=False)


def graph_of(records: EdgeRecords, layout: Layout, weighted: bool, directed: bool) -> Graph:
    if layout.weight is not None and is_none(layout.weight):
        records = attrs.evolve(records, weights=None)
    if layout.transpose:
        records = records.reversed()
    graph = records.simplified(weighted=weighted, directed=directed)
    if graph.labels.dtype == object:
        remark_on_look_alikes(graph.labels.tolist(), "nodes")
    return graph


def _records(file: File, given: Layout, weighted: bool) -> tuple[EdgeRecords, Layout]:
    form = find_format(file, given, GRAPH_FORMATS, "graph")
    layout = replace(given, format=form)
    if form in ARRAY_FORMATS:
        return array_file_records(file, layout, weighted)
    refuse_variable(layout.variable)
    if form == "csv" or form in TABLE_FORMATS:
        records, layout = _table_records(GraphText.of(file.text(layout)), layout, weighted)
        return with_listed_nodes(records, file, layout), layout.filled(encoding="utf-8")
    if form == "json":
        return read_json(file.text(layout), layout).records(layout, weighted)
    if layout.source is not None or layout.target is not None:
        raise InputError(
            f"this format has no columns to name; {option('transpose', True)} reverses its edges"
        )
    if form in ("mtx", "pajek"):
        return (read_matrix_market if form == "mtx" else read_pajek)(file.text(layout)), layout
    if form == "gml":
        return read_gml(file.text(layout)).records(layout, weighted)
    with file.open() as stream:  # XML declares its own encoding.
        content = file.text(layout) if layout.encoding else stream.read()
    return read_xml(content).records(layout, weighted)


def _table_records(text: GraphText, given: Layout, weighted: bool) -> tuple[EdgeRecords, Layout]:
    """Each step finds the options that are still open, and the next reads by them."""
    layout = find_table_layout(text, given)
    if layout.format == "adjacency":
        return read_adjacency(text, layout), layout.filled(decimal=".")
    edges = read_edge_list(text, layout)
    raise_doubts(text, edges, layout, given)
    layout = find_weights(edges, layout, weighted)
    return edge_records(edges, layout, weighted), layout
