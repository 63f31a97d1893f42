"""Refusing a graph that cannot fit in memory."""

from netsim import require_memory


def require_room(nodes: int, edges: float) -> None:
    """Raise ``InputError`` unless there is memory to draw and assemble a graph of this size."""
    require_memory(32 * nodes + 80 * edges, f"a graph of {nodes:,} nodes and {edges:,.0f} edges")
