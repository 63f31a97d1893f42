"""Iterating a splitting method to its fixed point, with Anderson's acceleration."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from netsim import Floats, require_memory

_RIDGE = 1e-10


class FixedPoint(NamedTuple):
    point: Floats
    iterations: int
    converged: bool


def fixed_point(
    step: Callable[[Floats], Floats],
    start: Floats,
    tolerance: float,
    max_iterations: int,
    memory: int,
) -> FixedPoint:
    """Apply ``step`` until it moves its argument by less than ``tolerance`` of its length.

    Each new point is the mix of the last ``memory`` whose moves most nearly cancel.
    A mix that moves farther than the point before it did is dropped for the plain step.
    """
    from scipy.linalg.lapack import dposv

    require_memory(16 * (memory + 4) * start.size, f"a solver on {start.shape[-1]:,} nodes")
    images, moves = np.empty((2, memory, start.size))
    gram, ridge, ones = np.empty((memory, memory)), 1 + _RIDGE, np.ones(memory)
    point, plain, held, last = start, start, 0, np.inf
    for iteration in range(1, max_iterations + 1):
        image = step(point)
        move = (image - point).ravel()
        if (size := float(move @ move)) <= tolerance**2 * np.vdot(image, image):
            return FixedPoint(image, iteration, True)
        if held > 1 and size > last:
            point, held = plain, 0
            continue
        slot, held, plain, last = held % memory, held + 1, image, size
        used = min(held, memory)
        images[slot], moves[slot] = image.ravel(), move
        gram[slot, :used] = gram[:used, slot] = moves[:used] @ move
        gram[slot, slot] *= ridge
        _, mix, failed = dposv(gram[:used, :used], ones[:used])
        point = image if failed else (mix / mix.sum() @ images[:used]).reshape(start.shape)
    return FixedPoint(plain, max_iterations, False)
