"""Whether known inputs explain a series any better than unrelated ones would."""

from typing import Any, NamedTuple, Self

import numpy as np

from netsim.values.arrays import Floats

_SHIFTS = 199
_BATCH_CELLS = 2**24


class Explained(NamedTuple):
    """The mean share of a series' variance that the inputs explain, as they are and shifted."""

    explained_share: float
    chance_share: float
    chance_p_value: float

    @classmethod
    def of(cls, result: Any) -> Self | None:
        """The numbers that one trial recorded, if it had inputs."""
        recorded = all(name in result for name in cls._fields)
        return cls(*(float(result[name]) for name in cls._fields)) if recorded else None

    @property
    def doubt(self) -> str | None:
        if self.chance_p_value > 0.05:
            return "a ranking that rests on them is no better than chance"
        if self.explained_share < 2 * self.chance_share:
            return "a ranking that rests on them is little better than chance"
        return None

    @property
    def verdict(self) -> str:
        """What a reader of a ranking that rests on these inputs must be told."""
        return (
            f"the inputs explain {self.explained_share:.1%} of the variance, and "
            f"{self.chance_share:.1%} when shifted in time (p = {self.chance_p_value:.2g}): "
            f"{self.doubt or 'well beyond chance'}"
        )


def explained(series: Floats, inputs: Floats) -> Explained:
    """Regress the series on the inputs, and on circular shifts of them.

    A shift keeps the inputs' own memory and breaks their tie to the series. The shifts are evenly
    spaced, so the answer needs no seed.
    """
    deviations = np.nan_to_num(series - np.nanmean(series, axis=0), copy=False)
    deviations /= np.maximum(np.linalg.norm(deviations, axis=0), np.finfo(float).tiny)
    standard = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    basis, sizes, _ = np.linalg.svd(standard, full_matrices=False)
    basis = basis[:, sizes > 1e-10 * sizes[0]].T
    shifts = np.unique(np.arange(_SHIFTS + 1) * len(series) // (_SHIFTS + 1))
    sums = []
    for batch in np.array_split(shifts, min(len(shifts), 1 + _SHIFTS * basis.size // _BATCH_CELLS)):
        shifted = np.concatenate([np.roll(basis, shift, axis=1) for shift in batch])
        sums.append(np.square(shifted @ deviations).reshape(len(batch), -1).sum(axis=1))
    shares = np.concatenate(sums) / np.vdot(deviations, deviations)
    return Explained(shares[0], shares[1:].mean(), (shares >= shares[0] * (1 - 1e-9)).mean())
