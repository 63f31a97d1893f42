"""networkx's generators and bundled graphs, by name."""

import inspect
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

import attrs
from numpy.random import Generator

from netsim import Graph, GraphModel, InputError, parameter, suggest
from netsim_plugins.graphs.draws import connected_parameter, count_parts, first_fit

_NOT_THE_USERS = {
    "seed": "the scenario's seed decides it",
    "create_using": "for a directed graph, set directed = true beside name",
}
_ALWAYS_DIRECTED = {
    "directed_joint_degree_graph",
    "navigable_small_world_graph",
    "prefix_tree",
    "prefix_tree_recursive",
    "random_k_out_graph",
    "scale_free_graph",
    "triad_graph",
}


@attrs.frozen(kw_only=True)
class NetworkxGenerator(GraphModel):
    """Call one of networkx's graph generators, or load a graph that it bundles.

    For example ``name = "watts_strogatz_graph"`` with ``args = { n = 100, k = 4, p = 0.1 }``, or
    ``name = "les_miserables_graph"``. Those of ``networkx.bipartite`` are named like
    ``"bipartite.random_graph"``. Each run seeds the generator. Loops are dropped and repeated edges
    merged.
    """

    type_name = "networkx"

    name: str = parameter(..., "The generator's name in networkx.")
    args: dict[str, Any] = parameter(attrs.Factory(dict), "Its arguments, by name.")
    weighted: bool = parameter(False, "Keep the edge attribute weight.")
    directed: bool = parameter(False, "Ask for a directed graph. Some generators always give one.")
    connected: bool = connected_parameter()

    def __attrs_post_init__(self) -> None:
        if self.name not in generators():
            raise InputError(f"networkx has no graph generator {self.name!r}; {_hint(self.name)}")
        accepted = _parameters(self.name)
        for key, value in self.args.items():
            _check_argument(self.name, key, value)
        required = (key for key, each in accepted.items() if each.default is each.empty)
        if missing := [key for key in required if key not in self.args]:
            raise InputError(f"{self.name} needs {', '.join(missing)} in args")
        has_choice = {"directed", "create_using"} & accepted.keys()
        if self.directed and not has_choice and self.name not in _ALWAYS_DIRECTED:
            raise InputError(f"{self.name} has no choice of direction; leave directed out")

    def generate(self, rng: Generator) -> Graph:
        if "seed" in _parameters(self.name):
            return first_fit(lambda: self._draw(rng), self.connected, "ask args for more edges")
        graph = self._draw(rng)
        if self.connected and (parts := count_parts(graph.adjacency)) > 1:
            raise InputError(f"connected is true, but {self.name} always has {parts} parts")
        return graph

    def _draw(self, rng: Generator) -> Graph:
        import networkx as nx

        accepted = _parameters(self.name)
        named = {key: _whole(value) for key, value in self.args.items()}
        if "seed" in accepted:
            named["seed"] = int(rng.integers(2**32))
        if self.directed and self.name not in _ALWAYS_DIRECTED:
            named |= {"directed": True} if "directed" in accepted else {"create_using": nx.DiGraph}
        starred = [key for key, each in accepted.items() if each.kind is each.VAR_POSITIONAL]
        try:
            listed = [value for key in starred for value in named.pop(key)]
            graph = generators()[self.name](*listed, **named)
        except Exception as error:  # Generators check little, and fail in any way on bad arguments.
            raise InputError(f"{self.name} failed with args {self.args}: {error}") from error
        if not isinstance(graph, nx.Graph):
            raise InputError(f"{self.name} gives many graphs with these args, and one is needed")
        if len(graph) < 2:
            raise InputError(f"{self.name} gives fewer than two nodes with args {self.args}")
        if self.weighted and not nx.get_edge_attributes(graph, "weight"):
            raise InputError(f"weighted is true, but the edges of {self.name} have no weights")
        return Graph.from_networkx(graph, "weight" if self.weighted else None)


@cache
def generators() -> dict[str, Callable[..., Any]]:
    """The only functions that a scenario can call: those that make a graph from plain values."""
    import networkx as nx

    return {
        prefix + name: function
        for prefix, module in (("", nx.generators), ("bipartite.", nx.bipartite.generators))
        for name, function in vars(module).items()
        if getattr(function, "_returns_graph", False) and not function.graphs
    } | {"complete_bipartite_graph": nx.complete_bipartite_graph}


def _hint(name: str) -> str:
    # Nearly every name ends in _graph, which would make any two of them look alike.
    stems = {each.lower().removesuffix("_graph"): each for each in generators()}
    if close := get_close_matches(name.lower().removesuffix("_graph"), stems, n=1):
        return f"did you mean {stems[close[0]]!r}?"
    return "the names are those of networkx.generators, such as 'watts_strogatz_graph'"


@cache
def _parameters(name: str) -> Mapping[str, inspect.Parameter]:
    declared = inspect.signature(generators()[name]).parameters
    return {key: each for key, each in declared.items() if not key.startswith("backend")}


def _check_argument(name: str, key: str, value: Any) -> None:
    if key in _NOT_THE_USERS:
        raise InputError(f"args cannot hold {key}: {_NOT_THE_USERS[key]}")
    accepted = {k: each for k, each in _parameters(name).items() if k not in _NOT_THE_USERS}
    if key not in accepted:
        raise InputError(f"{name} has no argument {key!r}; {suggest(key, accepted)}")
    # networkx would read n = "100" as the three nodes "1", "0" and "0", and "no" as true.
    takes_text = isinstance(accepted[key].default, str) or key.endswith("_name")
    if isinstance(value, str) and not takes_text:
        raise InputError(f"args.{key} of {name} cannot be text, got {value!r}")


def _whole(value: Any) -> Any:
    """TOML reads ``1e3`` as a float, and networkx counts only with integers."""
    if isinstance(value, list | tuple):
        return [_whole(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
