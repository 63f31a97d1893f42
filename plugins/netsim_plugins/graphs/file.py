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
    """Read a graph: Matrix Market, an edge list, an adjacency table, GraphML, GML, GEXF or Pajek.

    The file may be a ``.gz``, or alone in a ``.zip``. Loops and repeats are dropped, and a note
    says so. With ``extract``, each run gets its own connected part of the graph: the first nodes
    that a random walk meets, and all the edges among them.
    """

    type_name = "file"

    path: Path = parameter(..., "The graph file.")
    weighted: bool = parameter(False, "Keep the file's edge weights.")
    directed: bool = parameter(False, "Keep each edge's direction, from source to target.")
    extract: int | None = parameter(None, "Number of nodes to sample by a random walk.", ge(2))

    def generate(self, rng: Generator) -> Graph:
        graph = netsim.read_graph(self.path, weighted=self.weighted, directed=self.directed)
        if self.extract is None:
            return graph
        return graph.subgraph(random_walk_sample(graph, self.extract, rng))
