"""GraphML and GEXF.

networkx's readers lose nested nodes and a default that is ``for="all"``. They refuse Gephi's other
namespaces, graph-tool's vectors, dates, and a direction that each edge states for itself. So the
few elements that matter are read here, from the tree that the standard library parses.
"""

from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from netsim.errors import InputError
from netsim.readers.graphs.node_link import Attributes, NodeLink
from netsim.readers.notes import refusing

_TYPES: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("int", "integer", "long", "short", "byte"), int),
    **dict.fromkeys(("float", "double"), float),
    "boolean": lambda text: text.strip().lower() in ("true", "1"),
}


def read_xml(content: bytes | str) -> NodeLink:
    """Read GraphML or GEXF, as the root element says, whatever its namespace."""
    errors = ElementTree.ParseError, ValueError, LookupError
    with refusing(errors, "it cannot be read as GraphML or GEXF: {}"):
        root = ElementTree.fromstring(content)
        tag = root.tag.rpartition("}")[2]
        if tag not in ("graphml", "gexf"):
            raise ValueError(f"its root element is <{tag}>")
        space = root.tag.removesuffix(tag)
        if len(graphs := root.findall(f"{space}graph")) != 1:
            raise InputError(f"it holds {len(graphs)} graphs; keep one to a file")
        return _graphml(root, space) if tag == "graphml" else _gexf(graphs[0], space)


class _Declared:
    """The attributes that a file declares for its nodes, or for its edges."""

    def __init__(self) -> None:
        self.kinds: dict[str, tuple[str, Callable[[str], Any]]] = {}
        self.defaults: Attributes = {}

    def add(self, key: str, name: str, kind: str | None, default: str | None) -> None:
        self.kinds[key] = name, _TYPES.get(kind or "", str)
        if default is not None:
            self.put(self.defaults, key, default)

    def put(self, attributes: Attributes, key: str, text: str) -> None:
        name, typed = self.kinds.get(key, (key, str))
        try:
            attributes[name] = typed(text)
        except ValueError:
            attributes[name] = text


def _ends(edge: Element) -> tuple[str, str]:
    return edge.attrib["source"], edge.attrib["target"]


def _graphml(root: Element, space: str) -> NodeLink:
    if root.find(f".//{space}hyperedge") is not None:
        raise InputError("it has hyperedges, which join more than two nodes")
    declared = {"node": _Declared(), "edge": _Declared()}
    for key in root.findall(f"{space}key"):
        name, default = key.get("attr.name") or key.attrib["id"], key.findtext(f"{space}default")
        for owner in declared:
            if key.get("for", "all") in (owner, "all"):
                declared[owner].add(key.attrib["id"], name, key.get("attr.type"), default)

    def attributes(element: Element, known: _Declared) -> Attributes:
        found = dict(known.defaults)
        for data in element.findall(f"{space}data"):
            if not len(data):
                known.put(found, data.attrib["key"], data.text or "")
            elif (label := data.find(".//{*}NodeLabel")) is not None:  # yEd's drawing.
                found["label"] = label.text or ""
        return found

    nodes = {x.attrib["id"]: attributes(x, declared["node"]) for x in root.iter(f"{space}node")}
    edges, one_way = [], []
    for graph in root.iter(f"{space}graph"):  # A node may hold a graph of its own.
        usual = "true" if graph.get("edgedefault") == "directed" else "false"
        for edge in graph.findall(f"{space}edge"):
            edges.append((*_ends(edge), attributes(edge, declared["edge"])))
            one_way.append(edge.get("directed", usual) in ("true", "1"))
    return NodeLink(nodes, edges, np.array(one_way, bool))


def _gexf(graph: Element, space: str) -> NodeLink:
    declared = {"node": _Declared(), "edge": _Declared()}
    for group in graph.findall(f"{space}attributes"):
        for each in group.findall(f"{space}attribute"):
            key, default = each.attrib["id"], each.findtext(f"{space}default")
            known = declared[group.attrib["class"]]
            known.add(key, each.get("title", key), each.get("type"), default)

    def attributes(element: Element, known: _Declared, own: str) -> Attributes:
        found, seen = dict(known.defaults), set()
        for values in element.findall(f"{space}attvalues"):
            for value in values:
                key = value.get("for") or value.attrib["id"]
                # A value that changes in time is no one number.
                known.put(found, key, "varies" if key in seen else value.attrib["value"])
                seen.add(key)
        return found | {own: element.attrib[own]} if own in element.attrib else found

    nodes = {
        x.attrib["id"]: attributes(x, declared["node"], "label") for x in graph.iter(f"{space}node")
    }
    edges, one_way = [], []
    for edge in graph.iter(f"{space}edge"):
        edges.append((*_ends(edge), attributes(edge, declared["edge"], "weight")))
        one_way.append(edge.get("type", graph.get("defaultedgetype")) == "directed")
    return NodeLink(nodes, edges, np.array(one_way, bool))
