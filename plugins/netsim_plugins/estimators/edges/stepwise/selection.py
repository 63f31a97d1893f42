"""Forward selection for many targets at once, from the correlations of the terms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netsim import Floats, Indices

_MOST_TERMS = 16
_ENTRIES_AT_ONCE = 2**16  # Targets × terms: what stays in the processor's cache.


class Regression(NamedTuple):
    """One regression for each of ``n`` series, on a common list of terms.

    The list starts with ``blocks`` blocks of ``n`` terms, one of each series. Products follow.
    """

    gram: Floats
    """Terms × terms."""
    cross: Floats
    """Targets × terms."""
    variances: Floats
    """Of the targets."""
    rows: int
    blocks: int
    forced: tuple[int, ...]
    """The blocks whose term of the target itself is always in its equation."""
    barred: tuple[int, ...] = ()
    """The blocks whose term of the target itself never is, since it holds the target."""
    products: Indices = np.zeros((2, 0), np.intp)
    """The two series of each product."""


class Selection(NamedTuple):
    """A statistic is the root of a likelihood ratio's ``rows · log(RSS without / RSS with)``."""

    strength: Floats
    """Target × source: of dropping the source's terms; if it has none, of adding its best."""
    statistics: Floats
    """Target × block × source: of dropping or adding that term alone, with its weight's sign."""
    weights: Floats
    """Target × block × source: the weight that the term has, or would have if it were added."""
    unexplained: Floats
    """Each target's residual variance."""


def select(regression: Regression, most: int = _MOST_TERMS) -> Selection:
    """Add each target's best term while it gains more than ``½ log rows + 2 log terms``."""
    n, terms = regression.cross.shape
    most = min(most, (regression.rows - len(regression.forced)) // 5)
    parts = np.array_split(np.arange(n), min(n, -(-n * terms // _ENTRIES_AT_ONCE)))
    selections = [_Equations(regression, targets, most).selection() for targets in parts]
    return Selection(*map(np.concatenate, zip(*selections, strict=True)))


class _Equations:
    """Some targets' equations, each kept as a Cholesky factor that grows by a row for a term."""

    def __init__(self, regression: Regression, targets: Indices, most: int) -> None:
        self.regression, self.targets, self.most = regression, targets, most
        gram, count, room = regression.gram, len(targets), len(regression.forced) + most
        self.each = np.arange(count)
        self.floor = 1e-7 if gram.dtype == np.float64 else 1e-4
        # A ridge keeps collinear terms apart. It grows from the first straight block on, so that
        # rounding doesn't choose among terms that are equal, as a binary series' bent forms are.
        block = np.arange(len(gram)) // len(regression.cross) - max(regression.barred, default=0)
        ridge = self.floor * (2 - 1 / (1 + np.where(block < 0, -99 * block, block)))
        # What is left of the terms' variances, their covariances with the target, and its own.
        self.left = np.tile(gram.diagonal() + ridge.astype(gram.dtype), (count, 1))
        self.cross = regression.cross[targets]
        self.unexplained = regression.variances[targets] + self.floor
        self.factor = np.empty((count, room, len(gram)), gram.dtype)
        self.explained = np.zeros((count, room))
        self.chosen = np.zeros((count, room), np.intp)
        self.used = np.zeros((count, room), bool)
        self.size = 0

    def selection(self) -> Selection:
        regression, n = self.regression, len(self.regression.cross)
        for block in regression.barred:
            self.left[self.each, block * n + self.targets] = np.inf
        going = np.ones(len(self.targets), bool)
        for block in regression.forced:
            self._enter(block * n + self.targets, going)
        needed = np.log(regression.rows) / 2 + 2 * np.log(len(regression.gram))
        for _ in range(self.most):
            gains = self.cross**2 / self.left
            best = gains.argmax(axis=1)
            share = -np.expm1(-needed / (regression.rows - self.size - 1))
            going &= gains[self.each, best] > share * self.unexplained
            if not going.any():
                break
            self._enter(best, going)
        return self._scored()

    def _enter(self, terms: Indices, going: NDArray[np.bool_]) -> None:
        each, size = self.each, self.size
        earlier = self.factor[:, :size]
        row = self.regression.gram[terms] - (earlier[each, :, terms][:, None] @ earlier)[:, 0]
        row[each, terms] = np.where(going, self.left[each, terms], 0)
        scale = going / np.sqrt(self.left[each, terms])
        row *= scale[:, None]
        explained = self.cross[each, terms] * scale
        self.cross -= explained[:, None] * row
        self.left -= row**2
        np.maximum(self.left, self.floor, out=self.left)
        self.left[each[going], terms[going]] = np.inf
        self.unexplained = np.maximum(self.unexplained - explained**2, self.floor)
        self.factor[:, size], self.explained[:, size] = row, explained
        self.chosen[:, size], self.used[:, size] = terms, going
        self.size += 1

    def _scored(self) -> Selection:
        regression, n, size = self.regression, len(self.regression.cross), self.size
        chosen, used = self.chosen[:, :size], self.used[:, :size]
        factor = np.triu(np.take_along_axis(self.factor[:, :size], chosen[:, None], axis=2))
        inverse = np.linalg.inv(_within(factor, used))
        fitted = (inverse @ self.explained[:, :size, None])[..., 0]
        covariance = inverse @ inverse.swapaxes(1, 2)
        freedom, unexplained = regression.rows - used.sum(axis=1) - 1, self.unexplained

        weights = self.cross / self.left
        share = np.minimum(weights * self.cross / unexplained[:, None], 1 - self.floor)
        ratios = -np.log1p(-share)
        target, slot = np.nonzero(used)
        term, weight = chosen[target, slot], fitted[target, slot]
        weights[target, term] = weight
        loss = weight**2 / covariance[target, slot, slot]
        ratios[target, term] = np.log1p(loss / unexplained[target])
        shape, plain = (len(used), regression.blocks, n), slice(regression.blocks * n)
        weights = weights[:, plain].reshape(shape)
        statistics = np.sqrt(ratios[:, plain] * freedom[:, None].astype(ratios.dtype)).reshape(
            shape
        )

        strength = statistics.max(axis=1)
        owners = np.hstack([np.tile(np.arange(n), (2, regression.blocks)), regression.products])
        target, source = np.divmod(np.unique(target * n + owners[:, term]), n)
        its = used[target] & (owners[:, chosen[target]] == source[:, None]).any(axis=0)
        dropped = fitted[target] * its
        solved = np.linalg.solve(_within(covariance[target], its), dropped[..., None])[..., 0]
        loss = np.maximum((dropped * solved).sum(axis=1), 0)
        strength[target, source] = np.sqrt(freedom[target] * np.log1p(loss / unexplained[target]))
        return Selection(strength, np.copysign(statistics, weights), weights, unexplained)


def _within(matrices: Floats, kept: NDArray[np.bool_]) -> Floats:
    """Each matrix on its kept rows and columns, and the identity elsewhere."""
    return np.where(kept[:, :, None] & kept[:, None], matrices, np.eye(kept.shape[1]))
