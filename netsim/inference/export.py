"""Saving what was inferred, in the format that a file's name asks for."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netsim.errors import InputError
from netsim.inference.figures import plot_inferred
from netsim.inference.ranking import is_symmetric, ranked, ranked_influence
from netsim.plots.style import FORMATS, save_figure
from netsim.results.csv import write_csv
from netsim.results.storage import refuse_to_replace, replacing, save_dataset

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    import xarray as xr

SUFFIXES = (".csv", ".graphml", ".nc", *FORMATS)


def check_output(path: Path, overwrite: bool) -> None:
    """Raise ``InputError`` for an output that could not be saved, before any work is done."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path.name}: an output's name must end in {', '.join(SUFFIXES)}")
    refuse_to_replace(path, overwrite)


def save_inferred(
    result: xr.Dataset, path: Path, *, overwrite: bool = False, all_pairs: bool = False
) -> None:
    """Write a table, a graph, the dataset or a plot, whole or not at all."""
    check_output(path, overwrite)
    suffix = path.suffix.lower()
    if suffix == ".nc":
        save_dataset(result, path)
    elif suffix == ".csv":
        with replacing(path) as partial:
            write_csv(_sheet(result, all_pairs), partial)
    elif suffix == ".graphml":
        import networkx as nx

        with replacing(path) as partial:
            nx.write_graphml(_network(result, all_pairs), partial)
    else:
        save_figure(plot_inferred(result)[0].figure, path)


def _sheet(result: xr.Dataset, all_pairs: bool) -> pd.DataFrame:
    """The ranked table, with a column for each input's influence."""
    table = ranked(result, all_pairs=all_pairs)
    if "influence" in result:
        influence = result.influence.to_pandas().add_prefix("influence of ") + 0.0  # Never −0.
        table = table.join(influence, on="node")
    return table


def _network(result: xr.Dataset, all_pairs: bool) -> nx.Graph:
    """Every series as a node. The edges are those inferred, or else those from inputs to nodes."""
    import networkx as nx

    table = ranked(result, all_pairs=all_pairs)
    if "target" in result.dims:
        graph = nx.Graph() if is_symmetric(result) else nx.DiGraph()
        graph.add_nodes_from(map(_in_xml, result.target.values))
        for edge in table.dropna(axis=1, how="all").to_dict("records"):
            graph.add_edge(_in_xml(edge.pop("source")), _in_xml(edge.pop("target")), **edge)
        return graph
    graph = nx.DiGraph()
    graph.add_nodes_from((_in_xml(node.pop("node")), node) for node in table.to_dict("records"))
    if "influence" in result:
        for name, node, influence in ranked_influence(result).itertuples(index=False):
            graph.add_edge(_in_xml(f"input: {name}"), _in_xml(node), weight=influence)
    return graph


def _in_xml(label: Any) -> str:
    """XML can hold no control characters, even escaped; Unicode has a picture for each."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", lambda m: chr(0x2400 + ord(m[0])), str(label))
