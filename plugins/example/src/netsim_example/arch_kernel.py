"""The recursion of ``arch``, compiled."""

import numpy as np

from netsim import Floats, Indices, compiled


@compiled
def scale_noise(
    block: Floats, squares: Floats, indptr: Indices, indices: Indices, weights: Floats
) -> None:
    """Turn a block of noise into the signal, in place. ``squares`` carries over to the next."""
    for row in block:
        for node in range(len(row)):
            variance = 1.0
            for entry in range(indptr[node], indptr[node + 1]):
                variance += weights[entry] * squares[indices[entry]]
            row[node] *= np.sqrt(variance)
        for node in range(len(row)):
            squares[node] = row[node] ** 2
