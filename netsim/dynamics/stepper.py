"""One run of a system: the arrays that the stepping loop works on, and the calls to it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from netsim.dynamics.coupling import Coupling
from netsim.dynamics.equations import Chain, Flow
from netsim.errors import InputError
from netsim.values.arrays import Floats, Indices

# Noise is drawn in chunks that grow from small, for short runs, to what fits in the cache.
_FIRST_CHUNK, _LARGEST_CHUNK = 2**14, 2**16


class Stepper:
    """Runs a system of ``n`` nodes from its start, drawing only from ``rng``.

    The noise is cut into chunks by the system's size alone. So a run is the same whichever nodes
    are kept, and a longer run begins with the shorter one.
    """

    def __init__(self, equations: Flow | Chain, coupling: Coupling, n: int, rng: Generator) -> None:
        self._equations, self._coupling = equations, coupling
        self.substeps = equations.substeps or equations.enough_substeps
        self._dt = equations.step / self.substeps
        self._state = np.array(_drawn(equations.start, rng), float, order="C", ndmin=2)
        if self._state.shape[1:] != (n,):
            raise InputError(f"its start must be variables × {n} nodes, got {self._state.shape}")
        rows = _drawn(equations.constants, rng)
        self._constants = np.empty((len(rows), n))
        for row, values in zip(self._constants, rows, strict=True):
            row[:] = values
        self._kicks = equations.kicks(rng, self._dt)
        self.last = np.zeros(n)
        """Each node's latest sample."""
        self.moved = np.zeros(n, np.int64)
        """The number of each node's latest sample to differ from the one before."""

    def run(self, first: int, end: int, nodes: Indices) -> Iterator[Floats]:
        """Run the samples from ``first`` up to ``end``, and give those from 0 on at ``nodes``."""
        from netsim.dynamics.stepping_kernel import advance

        fixed, work, kept = self._rules(), self._work(), np.array(nodes, np.uint32)
        per_sample, chunk = self.substeps * self._state.size, _FIRST_CHUNK
        while first < end:
            rows = max(1, chunk // per_sample)
            noise = np.ascontiguousarray(self._kicks(rows * per_sample), np.float32).ravel()
            if len(noise) != rows * per_sample:
                raise InputError(f"its kicks gave {len(noise)} values, not {rows * per_sample}")
            seen = np.empty((min(rows, end - first), len(kept)))
            done = advance(*fixed, first, *work, noise, self.last, self.moved, kept, seen)
            if done < len(seen):
                raise BlowUp(first + done)
            if first + done > 0:
                yield seen[max(-first, 0) :]
            first, chunk = first + done, min(2 * chunk, _LARGEST_CHUNK)

    def _rules(self) -> tuple[Any, ...]:
        from netsim.dynamics.rule_kernel import compiled_rule

        equations = self._equations
        if isinstance(equations, Flow):
            rule, diffusion, floor = equations.drift, equations.diffusion, equations.floor
        else:
            rule, diffusion, floor = equations.update, None, -np.inf
        rules = (compiled_rule(each or rule) for each in (rule, diffusion, equations.output))
        has = isinstance(equations, Flow), diffusion is not None, equations.output is not None
        return *rules, has, self._dt, self.substeps, float(floor)

    def _work(self) -> tuple[Any, ...]:
        equations, state = self._equations, self._state
        scratch = np.zeros((equations.scratch, state.shape[1]))
        amplitude, kick, slope, guess, shown = np.zeros((5, *state.shape))
        if isinstance(equations, Flow):
            amplitude[:] = equations.noise
        shown = shown if equations.output else state
        return state, self._coupling, self._constants, scratch, amplitude, kick, slope, guess, shown


class BlowUp(Exception):
    """A value passed all bounds at the sample with this number."""


def _drawn(value: Any, rng: Generator) -> Any:
    return value(rng) if callable(value) else value
