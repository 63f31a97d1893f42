"""What the random models share: refusing a draw too large, and drawing again until connected."""

import math
from collections.abc import Callable
from itertools import count
from typing import Any

from netsim import Graph, InputError, parameter, require_memory

_FEWEST_DRAWS, _MOST_DRAWS = 20, 10_000
_MOST_WORK = 10**8  # Nodes and edges, over all the draws: some seconds' worth.


def require_room(nodes: int, edges: float) -> None:
    """Raise ``InputError`` unless there is memory to draw and assemble a graph of this size."""
    require_memory(32 * nodes + 80 * edges, f"a graph of {nodes:,} nodes and {edges:,.0f} edges")


def connected_parameter() -> Any:
    """The declaration that all the random models share."""
    return parameter(False, "Draw again until a path joins every two nodes, ignoring direction.")


def count_parts(adjacency: Any) -> int:
    """The number of connected components, ignoring direction."""
    from scipy.sparse.csgraph import connected_components

    return int(connected_components(adjacency, connection="weak", return_labels=False))


def first_fit(draw: Callable[[], Graph], connected: bool, remedy: str) -> Graph:
    """The first draw, or with ``connected`` the first that is in one part.

    That is the model's own distribution given that it is connected, which joining the parts by
    extra edges would not be. The number of stray parts is roughly Poisson, so a mean of ``m`` puts
    the chance of none near ``exp(-m)``, and a few draws show when to give up.
    """
    if not connected:
        return draw()
    strays = 0
    for draws in count(1):
        graph = draw()
        if (parts := count_parts(graph.adjacency)) == 1:
            return graph
        strays += parts - 1
        allowed = min(max(_MOST_WORK / (graph.n + graph.edge_count), _FEWEST_DRAWS), _MOST_DRAWS)
        hopeless = strays / draws > math.log(allowed) + 2 + 20 / math.sqrt(draws)
        if hopeless or draws >= allowed:
            break
    found = (
        f"the graph fell into {parts:,} parts"
        if draws == 1
        else f"{draws:,} draws in a row fell into parts, {1 + strays / draws:,.0f} on average"
    )
    raise InputError(f"connected is true, but {found}; {remedy}")
