"""GraphML, GEXF and GML, which networkx parses."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.errors import InputError
from netsim.readers.graphs.edge_records import EdgeRecords, distinct_labels
from netsim.values.arrays import Floats, Labels
from netsim.values.graph import Graph

if TYPE_CHECKING:
    import networkx as nx

GML_START = re.compile(r'(?m)^[ \t]*(Creator ".*"\s*)?graph\s*\[')


def read_xml(content: bytes) -> EdgeRecords:
    """Read GraphML or GEXF, as the root element says."""
    from xml.etree.ElementTree import fromstring, iterparse

    import networkx as nx

    def parse() -> nx.Graph:
        _, root = next(iterparse(io.BytesIO(content), ["start"]))
        tag = root.tag.rpartition("}")[2]
        if tag == "graphml":
            # networkx would read the first graph alone.
            several = len(re.findall(rb"<(?:\w+:)?graph[\s>]", content)) > 1
            if several and (count := len(fromstring(content).findall("{*}graph"))) > 1:
                raise InputError(f"it holds {count} graphs; keep one to a file")
            return nx.read_graphml(io.BytesIO(content), force_multigraph=True)
        if tag == "gexf":
            return nx.read_gexf(io.BytesIO(content))
        raise ValueError(f"its root element is <{tag}>")

    return _records(_parsed(parse, "GraphML or GEXF"))


def read_gml(text: str) -> EdgeRecords:
    """Read GML, with or without labels and repeated edges."""
    import networkx as nx

    # networkx refuses repeated edges in a plain graph, and takes 1e-05 for 1 and a key named e.
    text = GML_START.sub(r"\g<0> multigraph 1 ", text, count=1)
    text = re.sub(r"(?i)\b((?:weight|value)\s+[+-]?\d+)(e[+-]?\d)", r"\1.0\2", text)
    return _records(_parsed(lambda: nx.parse_gml(text, label=None), "GML"))


def _parsed(parse: Callable[[], nx.Graph], form: str) -> nx.Graph:
    try:
        return parse()
    except (MemoryError, InputError):
        raise
    except Exception as error:  # networkx meets a faulty file with errors of many types.
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise InputError(f"it cannot be read as {form}: {cause}") from None


def _records(graph: nx.Graph) -> EdgeRecords:
    import networkx as nx

    position = {node: index for index, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    sources = np.array([position[source] for source, _, _ in edges], int)
    targets = np.array([position[target] for _, target, _ in edges], int)
    weights = _weights([data for _, _, data in edges], graph.graph.get("edge_default", {}))
    attributes = Graph.from_networkx(nx.create_empty_copy(graph)).attributes
    return EdgeRecords(_labels(graph), sources, targets, weights, graph.is_directed(), attributes)


def _labels(graph: nx.Graph) -> Labels:
    """The ids; or, where those are mere serial numbers, the nodes' names if no two are alike."""
    choices = [[str(node) for node in graph]]
    if all(re.fullmatch(r"n?\d+", each) for each in choices[0]):
        for key in ("name", "label"):
            choices.insert(0, [str(name) for _, name in graph.nodes(data=key, default="")])
    usable = (labels for labels in map(distinct_labels, choices) if labels is not None)
    return next(usable, np.array(choices[-1], object))


def _weights(edges: list[dict[str, Any]], defaults: dict[str, Any]) -> Floats | None:
    """The edges' ``weight``, or else their ``value``, as Newman's files call it."""
    keys = {key.lower(): key for key in set(defaults).union(*edges)}
    if (key := keys.get("weight") or keys.get("value")) is None:
        return None
    return np.array([_number(edge.get(key, defaults.get(key, 1))) for edge in edges])


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan
