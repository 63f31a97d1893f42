"""A graph from the user's file."""

from pathlib import Path

import attrs
from attrs.validators import ge
from numpy.random import Generator

import netsim
from netsim import Graph, GraphModel, parameter
from netsim_plugins.graphs.random_walk import random_walk_sample


@attrs.frozen(kw_only=True)
class File(GraphModel):
    """Read a graph from an edge list, an adjacency matrix, or a file such as GraphML or Pajek.

    The file may be a ``.gz`` or a ``.zip``. Loops and repeats are dropped, and a note says so. With
    ``extract``, each run gets its own connected part of the graph: the first nodes that a random
    walk meets, and all the edges among them. The parameters from ``format`` on are found from the
    file unless they are given; ``netsim inspect`` shows what is found.
    """

    type_name = "file"

    path: Path = parameter(..., "The graph file.")
    weighted: bool = parameter(False, "Keep the file's edge weights.")
    directed: bool = parameter(False, "Keep each edge's direction, from source to target.")
    extract: int | None = parameter(None, "Number of nodes to sample by a random walk.", ge(2))
    format: str | None = parameter(None, "The format, such as edgelist, adjacency or graphml.")
    encoding: str | None = parameter(None, "The text's encoding, if it is not UTF-8.")
    separator: str | None = parameter(None, "The character between cells, or tab or space.")
    decimal: str | None = parameter(None, "The decimal mark of the weights.")
    header: bool | int | str | None = parameter(None, "The header's line, from 1; or none.")
    skip: int | None = parameter(None, "The number of lines above the first edge.", ge(0))
    variable: str | None = parameter(None, "The array, or the zipped file, to read.")
    source: str | int | None = parameter(None, "The column of the sources.")
    target: str | int | None = parameter(None, "The column of the targets.")
    weight: str | int | None = parameter(None, "The column or attribute to keep as weights.")
    transpose: bool | None = parameter(None, "Reverse every edge.")

    def generate(self, rng: Generator) -> Graph:
        options = attrs.asdict(
            self, filter=lambda field, _: field.name not in ("extract", "weighted")
        )
        graph = netsim.read_graph(weighted=self.weighted or None, **options)
        if self.extract is None:
            return graph
        return graph.subgraph(random_walk_sample(graph, self.extract, rng))
