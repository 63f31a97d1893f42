"""The compiled step of the recursion."""

from typing import Any

from numba import types
from numba.core.cgutils import alloca_once
from numba.extending import intrinsic

from netsim import Floats, Indices, compiled

LANES = 64
"""Stretches of time that run side by side, so that each entry of A feeds whole vector registers."""


@intrinsic
def _on_stack(typing: Any, like: Any) -> Any:
    """Room for one value a lane. Unlike an array, the compiler can keep it in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return alloca_once(builder, context.get_data_type(like.dtype), size=LANES)

    return types.CPointer(like.dtype)(like), generate


@compiled(fastmath=True)
def advance(
    indptr: Indices,
    indices: Indices,
    weights: Floats,
    state: Floats,
    drive: Floats,
    nodes: Indices,
    seen: Floats,
) -> None:
    """Run ``y_t = A y_{t−1} + drive[t]`` in each lane, and add ``y_t[nodes]`` to ``seen[t]``.

    ``state``, nodes × lanes, moves to the last step. ``drive`` is overwritten with the path.
    """
    previous = state
    total: Any = _on_stack(state)  # type: ignore[call-arg]
    for t in range(len(drive)):
        current = drive[t]
        for row in range(len(state)):
            for lane in range(LANES):
                total[lane] = current[row, lane]
            for entry in range(indptr[row], indptr[row + 1]):
                weight, source = weights[entry], indices[entry]
                for lane in range(LANES):
                    total[lane] += weight * previous[source, lane]
            for lane in range(LANES):
                current[row, lane] = total[lane]
        for column in range(len(nodes)):
            node = nodes[column]
            for lane in range(LANES):
                seen[t, column, lane] += current[node, lane]
        previous = current
    for row in range(len(state)):
        for lane in range(LANES):
            # A response that dies away would reach subnormal numbers, which are very slow.
            value = previous[row, lane]
            state[row, lane] = value if abs(value) > 1e-20 else 0
