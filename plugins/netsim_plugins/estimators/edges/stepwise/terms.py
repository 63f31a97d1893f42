"""The terms that a stepwise regression chooses among."""

from collections.abc import Callable

import numpy as np

from netsim import Floats, Indices
from netsim_plugins.estimators.edges.stepwise.selection import Regression
from netsim_plugins.estimators.series.history import History

_BENDS: list[Callable[[Floats], Floats]] = [np.abs, lambda x: np.tanh(2 * x), np.square]
_PRODUCTS_FOR_EACH = 6
_SCREENING_WORK = 3e9
_MOST_FOR_PRODUCTS = 150


class LaggedTerms:
    """Each series at each lag, bent forms of them, and products of two, with their correlations.

    The blocks are laid out so that each regression's terms are neighbours, and need no copy: the
    bent present, the present, the lags, the bent lags and the products.
    """

    def __init__(self, history: History) -> None:
        self.history, values = history, history.values
        self._bends = _BENDS[: 3 if history.n <= _MOST_FOR_PRODUCTS else 1]
        self._bent_lags = history.lags[: 3 if history.n <= 40 else 1]
        self.products = likely_products(history, lambda rows: values[rows - 1])
        bent = [bend(values) for bend in self._bends]

        def terms(rows: Indices) -> list[Floats]:
            last = values[rows - 1]
            return [
                *(each[rows] for each in bent),
                *history.lagged(rows),
                *(each[rows - lag] for lag in self._bent_lags for each in bent),
                last[:, self.products[0]] * last[:, self.products[1]],
            ]

        self._gram = history.correlations(terms)
        self._now = len(self._bends)
        self._after_lags = self._now + 1 + len(history.lags)

    @property
    def linear_correlations(self) -> Floats:
        """Those of ``History.lagged``."""
        within = slice(self._now * self.history.n, self._after_lags * self.history.n)
        return self._gram[within, within]

    @property
    def curved_lags(self) -> list[int]:
        """The lag of each block of ``curved``."""
        return [*self.history.lags, *(lag for lag in self._bent_lags for _ in self._bends)]

    def curved(self) -> Regression:
        """On the lags, their bent forms and the products."""
        n, first = self.history.n, self._now * self.history.n
        return on_the_past(self._gram[first:, first:], n, self.history)._replace(
            blocks=len(self.curved_lags), products=self.products
        )

    def same_time(self) -> Regression:
        """On the others' present, bent and then straight, and on the lags."""
        n, now, end = self.history.n, self._now, self._after_lags * self.history.n
        return Regression(
            self._gram[:end, :end],
            self._gram[now * n : (now + 1) * n, :end],
            np.ones(n, self._gram.dtype),
            len(self.history.rows),
            blocks=self._after_lags,
            forced=tuple(range(now + 1, self._after_lags))[:5],
            barred=tuple(range(now + 1)),
        )


def on_the_past(gram: Floats, n: int, history: History) -> Regression:
    """The regression of the first block on the rest, which start with the lags."""
    forced = tuple(range(min(len(history.lags), 5)))
    variances = gram.diagonal()[:n]
    return Regression(
        gram[n:, n:], gram[:n, n:], variances, len(history.rows), len(gram) // n - 1, forced
    )


def flow_regression(history: History) -> Regression:
    """Each step on the others' values half way through it, and on their products.

    This is the trapezoid rule, which suits a differential equation better than a lag does.
    """
    values, n = history.values, history.n

    def midway(rows: Indices) -> Floats:
        return values[rows] + values[rows - 1]

    products = likely_products(history, midway)

    def terms(rows: Indices) -> list[Floats]:
        middle = midway(rows)
        return [
            values[rows],
            values[rows - 1],
            middle,
            middle[:, products[0]] * middle[:, products[1]],
        ]

    gram = history.correlations(terms)
    return on_the_past(gram, n, history)._replace(
        blocks=2, forced=(0,), barred=(1,), products=products
    )


def likely_products(history: History, factors: Callable[[Indices], Floats]) -> Indices:
    """The pairs of series whose product goes best with some series' step, or its innovation."""
    n = history.n
    pairs = np.array(np.triu_indices(n if n <= _MOST_FOR_PRODUCTS else 0, 1))
    if pairs.shape[1] <= n * _PRODUCTS_FOR_EACH:
        return pairs
    rows = history.rows[: int(_SCREENING_WORK / n**3)]
    columns, innovations = factors(rows), history.innovations[rows]
    squares = columns**2
    sizes = np.sqrt(squares.T @ squares + 1e-9)[pairs[0], pairs[1]]
    ties = [innovations.T @ (columns[:, k + 1 :] * columns[:, k, None]) for k in range(n - 1)]
    fits = np.abs(np.hstack(ties)) / sizes
    least = np.partition(fits, -_PRODUCTS_FOR_EACH, axis=1)[:, -_PRODUCTS_FOR_EACH, None]
    return pairs[:, (fits >= least).any(axis=0)]
