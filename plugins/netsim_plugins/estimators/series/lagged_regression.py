"""Least-squares vector autoregression with a constant, from one lagged Gram matrix."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim import Floats, InputError
from netsim_plugins.estimators.precision import UNEXPLAINED, precision

_ROWS_AT_ONCE = 4096


def whole_windows(present: NDArray[np.bool_], order: int) -> NDArray[np.bool_]:
    """Whether each row is present, with the ``order`` rows before it."""
    return np.convolve(present, np.ones(order + 1))[: len(present)] > order


class LaggedSeries:
    """Series of about unit variance, ``time × nodes``. A row that is not ``present`` holds zeros.

    A window is a row with the rows before it, and counts only if all of them are present.
    """

    def __init__(self, values: Floats, present: NDArray[np.bool_]) -> None:
        self.values, self.present = values, present
        self._products: list[Floats] = []

    def covariance(self, order: int) -> tuple[Floats, int]:
        """The covariance of the windows ``[y_t, y_{t−1}, … y_{t−order}]``, and their number."""
        values, lags = self.values, range(order + 1)
        for lag in lags[len(self._products) :]:
            self._products.append(values[lag:].T @ values[: len(values) - lag])
        # Over all windows, those that hang over an end or a gap too, the Gram matrix is block
        # Toeplitz, which costs one product a lag. The broken windows are then taken out.
        products = self._products
        gram = np.block(
            [[products[j - i] if j >= i else products[i - j].T for j in lags] for i in lags]
        )
        sums = np.tile(np.ones(len(values)) @ values, order + 1)
        held = np.convolve(self.present, np.ones(order + 1))
        broken = np.flatnonzero((held > 0) & (held <= order))
        for start in range(0, len(broken), _ROWS_AT_ONCE):
            windows = self._windows(broken[start : start + _ROWS_AT_ONCE], order)
            gram -= windows.T @ windows
            sums -= windows.sum(axis=0)
        if (count := int((held > order).sum())) < 2:
            raise InputError("too many rows are missing: hardly any two follow each other")
        gram -= np.outer(sums / count, sums)
        return gram / count, count

    def _windows(self, ends: NDArray[Any], order: int) -> Floats:
        rows = ends[:, None] - np.arange(order + 1)
        inside = (rows >= 0) & (rows < len(self.values))
        return (self.values[rows * inside] * inside[..., None]).reshape(len(ends), -1)

    def fit(self, order: int, labels: NDArray[Any]) -> "Autoregression":
        """Regress each series on the last ``order`` values of all."""
        covariance, count = self.covariance(order)
        n = len(labels)
        inverse = precision(covariance[n:, n:], np.tile(labels, order))
        weights = covariance[:n, n:] @ inverse
        left = covariance.diagonal()[:n] - np.einsum("ij,ij->i", weights, covariance[:n, n:])
        freedom = count - n * order - 1
        noise = np.maximum(left, UNEXPLAINED) / freedom
        blocks = np.einsum("iljl->lij", inverse.reshape(order, n, order, n))
        return Autoregression(weights.reshape(n, order, n).swapaxes(1, 2), noise, blocks, freedom)


@attrs.frozen(eq=False, slots=False)
class Autoregression:
    """A fit. The covariance of ``weights[k, l]`` is ``noise[k] * inverse_blocks[l]``."""

    weights: Floats
    """Target × source × lag."""
    noise: Floats
    inverse_blocks: Floats
    freedom: int
    """The residual degrees of freedom."""

    @property
    def order(self) -> int:
        return int(self.weights.shape[2])

    @property
    def errors(self) -> Floats:
        """The standard error of each weight."""
        return np.sqrt(self.noise[:, None, None] * np.einsum("lii->li", self.inverse_blocks))

    @cached_property
    def wald(self) -> Floats:
        """The Wald statistic of each source's lags in each target's equation."""
        by_source = self.weights.swapaxes(0, 1)
        forms = ((by_source @ np.linalg.inv(self.inverse_blocks)) * by_source).sum(axis=2)
        return np.maximum(forms.T, 0) / self.noise[:, None]
