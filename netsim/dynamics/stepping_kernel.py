"""The stepping loop."""

import math
from typing import Any

import numpy as np
from numba import types

from netsim.compiling import compiled
from netsim.dynamics.coupling import Coupling
from netsim.dynamics.elementary_kernel import OPTIONS
from netsim.dynamics.rule_kernel import COUPLING, ROWS, RULE
from netsim.values.arrays import Floats, Indices

_RULE = types.FunctionType(RULE)
_NUMBER, _WHOLE = types.float64, types.int64
# Counting references to each rule's arguments would take longer than a small rule does.
_OPTIONS: dict[str, Any] = OPTIONS | {"_nrt": False}
_LARGEST = 1e12
_STILL = 1e-10


@compiled(
    signature=_WHOLE(
        *(_RULE, _RULE, _RULE, types.UniTuple(types.boolean, 3), _NUMBER, _WHOLE, _NUMBER, _WHOLE),
        *(ROWS, COUPLING, ROWS, ROWS, ROWS, ROWS, ROWS),
        *(types.float32[::1], ROWS, _NUMBER[::1], _WHOLE[::1], types.uint32[::1], ROWS),
    ),
    **_OPTIONS,
)
def advance(
    rule: Any,
    diffusion: Any,
    output: Any,
    has: tuple[bool, bool, bool],
    dt: float,
    substeps: int,
    floor: float,
    first: int,
    state: Floats,
    coupling: Coupling,
    constants: Floats,
    scratch: Floats,
    amplitude: Floats,
    slope: Floats,
    guess: Floats,
    noise: Floats,
    shown: Floats,
    last: Floats,
    moved: Indices,
    nodes: Indices,
    seen: Floats,
) -> int:
    """Fill ``seen`` with the samples from number ``first`` on. Give how many came before a blow-up.

    ``has`` says whether ``rule`` is a drift, and whether there is a ``diffusion`` and an
    ``output``. ``moved`` keeps the number of each node's latest sample to differ from its ``last``.
    """
    has_drift, has_diffusion, has_output = has
    size, root = np.uint64(state.size), math.sqrt(dt)
    drawn = np.uint64(0)
    if has_output:  # An output that compares with the sample before must have seen the start.
        output(first * substeps * dt, state, coupling, constants, scratch, shown)
    for row in range(len(seen)):
        sample = first + row
        for substep in range(substeps):
            t = (sample * substeps + substep) * dt
            if has_drift:
                # Heun's method. The noise's size is taken at the start, as Itô's calculus has it.
                if has_diffusion:
                    diffusion(t, state, coupling, constants, scratch, amplitude)
                rule(t, state, coupling, constants, scratch, slope)
                for i in range(size):
                    kicked = state.flat[i] + root * amplitude.flat[i] * noise[drawn + i]
                    state.flat[i] = kicked + 0.5 * dt * slope.flat[i]
                    guess.flat[i] = kicked + dt * slope.flat[i]
                rule(t + dt, guess, coupling, constants, scratch, slope)
                for i in range(size):
                    value = state.flat[i] + 0.5 * dt * slope.flat[i]
                    state.flat[i] = floor if value < floor else value
            else:
                for i in range(size):
                    guess.flat[i] = noise[drawn + i]
                rule(t, state, coupling, constants, scratch, guess)
            drawn += size
        if has_output:
            output((sample + 1) * substeps * dt, state, coupling, constants, scratch, shown)
        wild = 0
        for k in range(len(last)):
            value = shown[0, k]
            wild += not (abs(value) < _LARGEST)
            changed = abs(value - last[k]) > _STILL * (1 + abs(value))
            moved[k] = sample if changed else moved[k]
            last[k] = value
        if wild:
            return row
        for column in range(len(nodes)):
            seen[row, column] = last[nodes[column]]
    return len(seen)
