"""Formats that list nodes and edges with their attributes: what they share, GML and JSON."""

import json
import math
import re
from typing import Any, NamedTuple

import numpy as np

from netsim.errors import InputError, suggest
from netsim.readers.formats import GML_START
from netsim.readers.graphs.edge_list import is_none
from netsim.readers.graphs.edge_records import EdgeRecords, first_distinct
from netsim.readers.graphs.find.edge_header import named_ends
from netsim.readers.layout import Layout
from netsim.readers.notes import option, refusing
from netsim.values.arrays import Labels

Attributes = dict[str, Any]

# Outside quoted text: a key that starts with _, a number such as 1e-05, and NaN or infinity.
_UNLIKE_NETWORKX = re.compile(
    r'"[^"]*"|(?<![^\s\[])(?:(_\w*)|([-+]?\d+)(?=[eE][-+]?\d)|((?i:[-+]?(?:nan|inf)))(?=\s*[\n\]]))'
)


class NodeLink(NamedTuple):
    """Attributes by node; each edge's ends and attributes; and what is said of their direction."""

    nodes: dict[Any, Attributes]
    edges: list[tuple[Any, Any, Attributes]]
    one_way: Any

    def records(self, layout: Layout, weighted: bool) -> tuple[EdgeRecords, Layout]:
        position = {node: index for index, node in enumerate(self.nodes)}
        ends = [position.setdefault(end, len(position)) for edge in self.edges for end in edge[:2]]
        nodes = [self.nodes.get(node, {}) for node in position]
        attributes = {
            name: np.array([each[name] for each in nodes])
            for name in (nodes[0] if nodes else ())
            if all(np.isscalar(each.get(name)) for each in nodes)
        }
        layout = layout.filled(weight=layout.weight or self._weight(weighted))
        weights = None if is_none(layout.weight) else self._weights(str(layout.weight))
        sources, targets = np.array(ends, int).reshape(-1, 2).T
        labels = _labels(list(map(str, position)), nodes)
        return EdgeRecords(labels, sources, targets, weights, self.one_way, attributes), layout

    def _keys(self) -> list[str]:
        return sorted(set().union(*(attributes for _, _, attributes in self.edges)))

    def _weight(self, weighted: bool) -> str:
        """The attribute ``weight``, or else ``value``, as Newman's files call it."""
        keys = {key.lower(): key for key in self._keys()}
        found = keys.get("weight") or keys.get("value")
        if weighted and not found and keys.keys() - {"id"}:
            raise InputError(
                f"weighted is true, but it holds no weights; name one of "
                f"{', '.join(keys.values())} with {option('weight')}"
            )
        return found or "none"

    def _weights(self, key: str) -> np.ndarray:
        if not any(key in attributes for _, _, attributes in self.edges):
            raise InputError(f"no edge has the attribute {key!r}; {suggest(key, self._keys())}")
        return np.array([_number(attributes.get(key, 1)) for _, _, attributes in self.edges])


def _labels(ids: list[str], nodes: list[Attributes]) -> Labels:
    """The ids; or, where those are mere serial numbers, the nodes' names if no two are alike."""
    serial = all(re.fullmatch(r"n?\d+(::n\d+)*", each) for each in ids)
    names = ([str(each.get(key, "")) for each in nodes] for key in ("label", "name") if serial)
    return first_distinct([*names, ids], np.array(ids, object))


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


def read_gml(text: str) -> NodeLink:
    """Read GML through networkx, once it is spelt as networkx wants it."""
    import networkx as nx

    def respelt(found: re.Match[str]) -> str:
        key, whole, special = found.groups()
        if key or whole:
            return f"underscore{key}" if key else f"{whole}.0"
        return special.upper() if special else found[0]

    text = GML_START.sub(r"\g<0> multigraph 1 ", text, count=1)  # Or repeated edges are refused.
    with refusing(Exception, "it cannot be read as GML: {}"):  # Its errors are of many types.
        graph = nx.parse_gml(_UNLIKE_NETWORKX.sub(respelt, text), label=None)
    nodes = {
        node: {key.removeprefix("underscore"): value for key, value in attributes.items()}
        for node, attributes in graph.nodes(data=True)
    }
    return NodeLink(nodes, list(graph.edges(data=True)), graph.is_directed())


def read_json(text: str, layout: Layout) -> NodeLink:
    """Read the node-link JSON of networkx, D3, Cytoscape and Gephi."""
    with refusing((ValueError, RecursionError), "it is not valid JSON: {}"):
        document = json.loads(text)
    with refusing(
        (AttributeError, KeyError, TypeError),
        "this JSON is not node-link JSON, which has the lists 'nodes' and 'links' or 'edges'; "
        f"if a link's ends have other names, give {option('source')} and {option('target')}",
    ):
        lists = document.get("elements", document)
        nodes = [_unwrapped(each) for each in lists.get("nodes", [])]
        links = [_unwrapped(each) for each in lists["links" if "links" in lists else "edges"]]
        keys = list(links[0]) if links else ["source", "target"]
        found = [keys[end] for end in named_ends(keys) or ()] or ["source", "target"]
        source, target = str(layout.source or found[0]), str(layout.target or found[1])
        edges = [(_id(each.pop(source)), _id(each.pop(target)), each) for each in links]
        ids = [_id(node.pop("id", node.get("key", index))) for index, node in enumerate(nodes)]
    # Old files of D3 and networkx give a link's ends by position, and some by the nodes' names.
    ends = {end for edge in edges for end in edge[:2]}
    for known in (ids, range(len(ids)), [_id(node.get("name")) for node in nodes]):
        if ends <= set(known):
            own = dict(zip(known, ids, strict=True))
            edges = [(own[source], own[target], rest) for source, target, rest in edges]
            break
    if ends & {None, ""}:
        raise InputError("one of its links has no source, or no target")
    one_way = None if document.get("directed") is None else bool(document["directed"])
    return NodeLink(dict(zip(ids, nodes, strict=True)), edges, one_way)


def _unwrapped(item: Any) -> Attributes:
    if not isinstance(item, dict):
        return {"id": item}
    if isinstance(item.get("attributes"), dict):  # graphology's, and so Gephi's.
        return item["attributes"] | item
    return item["data"] if isinstance(item.get("data"), dict) else item


def _id(value: Any) -> Any:
    """D3 puts the node itself for a link's end, and networkx a list for a tuple."""
    if isinstance(value, dict):
        return _id(value["id"])
    return str(tuple(value)) if isinstance(value, list) else value
