"""Running a system: the arrays that the stepping loop works on, and the calls to it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.random import Generator

from netsim.dynamics.coupling import Coupling
from netsim.dynamics.equations import Chain, Flow
from netsim.errors import InputError
from netsim.values.arrays import Floats, Indices

# Noise is drawn in chunks that grow from small, for short runs, to what fits in the cache.
_FIRST_CHUNK, _LARGEST_CHUNK = 2**14, 2**16
_rehearsed: set[tuple[Any, ...]] = set()


class BlowUp(Exception):
    """A value passed all bounds at the sample with this number."""


class Stepper:
    """Runs a system of ``n`` nodes, one recording after another.

    The noise is cut into chunks by the system's size alone. So a run is the same whichever nodes
    are kept, and a longer run has the noise of a shorter one.
    """

    def __init__(self, equations: Flow | Chain, n: int) -> None:
        from netsim.dynamics.rule_kernel import compiled_rule

        self._equations, self._coupling = equations, Coupling.of(equations.coupling)
        if isinstance(equations, Flow):
            self._rules = equations.drift, equations.diffusion, equations.output
            self._floor, self._noise = float(equations.floor), equations.noise
        else:
            self._rules = equations.update, None, equations.output
            self._floor, self._noise = -np.inf, 0.0
        main = compiled_rule(self._rules[0])
        self._compiled = main, *(compiled_rule(each) if each else main for each in self._rules[1:])
        self.last = np.zeros(n)
        """Each node's latest sample."""
        self.moved = np.zeros(n, np.int64)
        """The number of each node's latest sample to differ from the one before."""

    def run(self, first: int, end: int, nodes: Indices, rng: Generator) -> Iterator[Floats]:
        """Run the samples from ``first`` up to ``end``, and give those from 0 on at ``nodes``."""
        from netsim.dynamics.stepping_kernel import advance

        equations, kept = self._equations, np.array(nodes, np.uint32)
        state, constants, scratch = self._start(rng)
        self._rehearse(state, constants, scratch)
        amplitude, slope, guess, shown = np.zeros((4, *state.shape))
        amplitude[:], self.moved[:] = self._noise, first
        has = isinstance(equations, Flow), *(each is not None for each in self._rules[1:])
        fixed = *self._compiled, has, equations.dt, equations.steps_per_sample, self._floor
        work = state, self._coupling, constants, scratch, amplitude, slope, guess
        results = shown if equations.output else state, self.last, self.moved, kept

        kicks, per_sample = (
            equations.kicks(rng, equations.dt),
            equations.steps_per_sample * state.size,
        )
        chunk = _FIRST_CHUNK
        while first < end:
            rows = max(1, chunk // per_sample)
            noise = np.ascontiguousarray(kicks(rows * per_sample), np.float32).ravel()
            if len(noise) != rows * per_sample:
                raise InputError(f"its kicks gave {len(noise)} values, not {rows * per_sample}")
            seen = np.empty((min(rows, end - first), len(kept)))
            arguments: Any = *fixed, first, *work, noise, *results, seen
            done = advance(*arguments)
            if done < len(seen):
                raise BlowUp(first + done)
            if first + done > 0:
                yield seen[max(-first, 0) :]
            first, chunk = first + done, min(2 * chunk, _LARGEST_CHUNK)

    def _start(self, rng: Generator) -> tuple[Floats, Floats, Floats]:
        """A recording's first state, its constants and its scratch."""
        equations, n = self._equations, len(self.last)
        given: tuple[Any, Any] = equations.start, equations.constants
        start, rows = (each(rng) if callable(each) else each for each in given)
        state = np.array(start, float, order="C", ndmin=2)
        if state.shape[1:] != (n,):
            raise InputError(f"its start must be variables × {n} nodes, got {state.shape}")
        constants = np.empty((len(rows), n))
        for row, values in zip(constants, rows, strict=True):
            if np.shape(values) not in ((), (n,)):
                raise InputError(f"each of its constants must be one number, or {n} of them")
            row[:] = values
        return state, constants, np.zeros((equations.scratch, n))

    def _rehearse(self, state: Floats, constants: Floats, scratch: Floats) -> None:
        """Call each rule once as plain Python, since compiled code doesn't check its indices."""
        shapes = len(state), len(constants), len(scratch)
        for rule in filter(None, self._rules):
            function = getattr(rule, "py_func", rule)
            if (function.__code__, shapes) in _rehearsed:
                continue
            arrays = constants.copy(), scratch.copy(), np.ones(state.shape)
            try:
                with suppress(ArithmeticError), np.errstate(all="ignore"):
                    function(0.0, state.copy(), self._coupling, *arrays)
            except (IndexError, ValueError) as error:
                raise InputError(
                    f"{function.__name__} failed ({error}), given these numbers of rows: "
                    f"state {len(state)}, constants {len(constants)}, scratch {len(scratch)}"
                ) from error
            _rehearsed.add((function.__code__, shapes))
