"""The signal that a dynamical system gives, and the reports of a run that goes wrong."""

import warnings
from collections.abc import Iterable, Iterator

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.dynamics.equations import Chain, Flow
from netsim.dynamics.stepper import BlowUp, Stepper
from netsim.errors import InputError, NetsimWarning
from netsim.values.arrays import Floats, Indices, Labels
from netsim.values.signal import Signal

_BLOCK_VALUES, _BLOCK_ROWS = 2**20, 1024
# A node may rest for a while by chance, as a healthy one does in an epidemic.
_LONG_REST = 200


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Trajectory(Signal):
    """``recordings`` runs of ``rows`` samples each. Every reading simulates them anew."""

    equations: Flow | Chain
    rows: int
    recordings: int
    burn_in: int
    seed: int
    _labels: Labels

    @property
    def labels(self) -> Labels:
        return self._labels

    @property
    def samples(self) -> float:
        return self.rows * self.recordings

    @property
    def lengths(self) -> tuple[int, ...] | None:
        return (self.rows,) * self.recordings if self.recordings > 1 else None

    def blocks(self, nodes: Indices) -> Iterator[Floats]:
        n = len(self.labels)
        stepper = Stepper(self.equations, n)
        rows = min(_BLOCK_VALUES // max(len(nodes), 1), _BLOCK_ROWS)
        longest, shortest = np.zeros(n, int), np.full(n, self.rows)
        all_stopped = False
        for recording in range(self.recordings):
            rng = np.random.default_rng([self.seed, recording])
            try:
                yield from _joined(stepper.run(-self.burn_in, self.rows, nodes, rng), rows)
            except BlowUp as error:
                raise InputError(self._blow_up(stepper, *error.args)) from None
            rest = self.rows - stepper.moved.clip(0)
            longest, shortest = np.maximum(longest, rest), np.minimum(shortest, rest)
            all_stopped |= rest.min() >= _LONG_REST
        still = (shortest == self.rows) | (longest >= max(self.rows / 4, _LONG_REST))
        if still.any() or all_stopped:
            self._report_rest(still, longest, stepper.last)

    def _blow_up(self, stepper: Stepper, sample: int) -> str:
        when = f"at sample {sample + 1:,}" if sample >= 0 else "before its first sample"
        node = self.labels[np.argmax(np.abs(stepper.last))]
        cause, enough = self.equations.if_unbounded, self.equations.enough_substeps
        substeps = self.equations.steps_per_sample
        if substeps < enough:
            cause = f"the integration step is too long; raise substeps to {enough}, or leave it out"
        elif isinstance(self.equations, Flow):
            cause += f". If it should be stable, raise substeps from {substeps}"
        return f"the system blew up {when}, at node {node}: {cause}"

    def _report_rest(self, still: NDArray[np.bool_], rest: Indices, last: Floats) -> None:
        """An error if every node stood still for long, and otherwise a note."""
        everywhere = still.all() or not still.any()
        stopped = slice(None) if everywhere else still
        what = "died out" if np.abs(last[stopped]).max() < 1e-6 else "froze"
        if everywhere:
            who = "the system"
        else:
            names = ", ".join(map(str, self.labels[still][:5])) + ", …" * int(still.sum() > 5)
            who = f"{still.sum():,} of {len(still):,} nodes ({names})"
        length = int(rest[stopped].min())
        span = "all" if length == self.rows else f"the last {length:,} of"
        message = (
            f"{who} {what}, with no change in {span} {self.rows:,} samples: "
            f"{self.equations.if_still}"
        )
        if still.all():
            raise InputError(message)
        warnings.warn(message, NetsimWarning, stacklevel=2)


def _joined(chunks: Iterable[Floats], rows: int) -> Iterator[Floats]:
    """Blocks of at least ``rows`` rows, but for the last. Covariances are slow on thin ones."""
    waiting: list[Floats] = []
    count = 0
    for chunk in chunks:
        waiting.append(chunk)
        count += len(chunk)
        if count >= rows:
            yield np.concatenate(waiting) if len(waiting) > 1 else chunk
            waiting, count = [], 0
    if waiting:
        yield np.concatenate(waiting)
