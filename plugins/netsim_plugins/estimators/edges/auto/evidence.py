"""All that the model is told about some series. No column's place, unit or name enters it."""

from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from netsim import Floats, Indices
from netsim_plugins.estimators.edges.auto import shape_evidence as shape
from netsim_plugins.estimators.edges.auto.linear_evidence import (
    dense_statistics,
    partial_correlations,
    strongest,
    without_drift,
    without_factors,
)
from netsim_plugins.estimators.edges.stepwise.selection import Selection, select
from netsim_plugins.estimators.edges.stepwise.terms import (
    LaggedTerms,
    flow_regression,
    on_the_past,
)
from netsim_plugins.estimators.series.chance import inflation, power
from netsim_plugins.estimators.series.history import History, normal_scores

VERSION = 1
"""A model fits only the evidence that it was trained on. Raise this when the evidence changes."""
STEPS = 7
_CELLS_FOR_SHAPES = 10**7
_CLEAR = 4.0


class Evidence(NamedTuple):
    pairs: Floats
    """Target × source × statistic."""
    nodes: Floats
    """Series × statistic. Those of the whole table are repeated for each series."""
    common: float = 0.0
    """The share of the typical series' innovations that one common factor explains."""


class Effects(NamedTuple):
    """Each source's strongest effect on each target."""

    lag: Indices
    weight: Floats
    """Linear, in the series' own units."""


def gather(history: History, advance: Callable[[int], None]) -> tuple[Evidence, Effects]:
    """The evidence, and what each edge would be like. ``advance`` is told of ``STEPS`` steps."""
    history = _upright(history)
    terms = LaggedTerms(history)
    sheet = _Sheet(terms.linear_correlations, history.n)
    advance(1)
    effects = _add_stepwise(sheet, terms)
    advance(1)
    common = _add_linear(sheet, terms.linear_correlations, history)
    del terms
    _add_uncentred(sheet, history)
    advance(1)
    sheet.selection(select(flow_regression(history)))
    advance(1)
    _add_ranks(sheet, history)
    advance(1)
    _add_shapes(sheet, history)
    advance(1)
    rows = len(history.rows)
    sheet.nodes += [history.missing, *np.log([rows, history.n, rows / history.recordings])]
    evidence = Evidence(*sheet.arrays(), common)
    advance(1)
    return evidence, effects


class _Sheet:
    """Collects the statistics, on a scale that is linear near chance and logarithmic beyond."""

    def __init__(self, gram: Floats, n: int) -> None:
        self.n, lagged = n, gram[:n, n : 2 * n]
        # Signs are told relative to the pair's own correlation: only their agreement matters.
        self.sign = np.sign(gram[:n, :n] + lagged + lagged.T).astype(np.float32)
        self.pairs: list[Floats] = [self.sign]
        self.nodes: list[Floats | float] = []

    def plain(self, *statistics: Floats) -> None:
        self.pairs += [np.arcsinh(each.astype(np.float32) / 2) for each in statistics]

    def signed(self, *statistics: Floats) -> None:
        self.plain(*(each * self.sign for each in statistics))

    def selection(self, selection: Selection) -> None:
        """Each source's strength, and the best that its target, and it as a source, reach."""
        self.plain(selection.strength)
        np.fill_diagonal(strength := self.pairs[-1], 0)
        self.nodes += [strength.max(axis=0), strength.max(axis=1), np.log(selection.unexplained)]

    def arrays(self) -> tuple[Floats, Floats]:
        pairs = np.empty((self.n, self.n, len(self.pairs)), np.float32)
        for start in range(0, self.n, 16):  # A few targets at a time stay in the cache.
            some = slice(start, start + 16)
            pairs[some] = np.moveaxis(np.array([each[some] for each in self.pairs]), 0, 2)
        pairs[np.diag_indices(self.n)] = 0
        return pairs, np.array(np.broadcast_arrays(*self.nodes), np.float32).T


def _upright(history: History) -> History:
    """Turn each series so that it, with those that it goes with, is skewed upwards.

    Depth and height then give the same evidence.
    """
    values = history.values
    skew = np.einsum("ti,ti,ti->i", values, values, values)
    signs = np.where((values @ skew) @ values < 0, -1, 1).astype(values.dtype)
    uncentred = None if history.uncentred is None else history.uncentred * signs
    spread = history.spread * signs
    return attrs.evolve(history, values=values * signs, uncentred=uncentred, spread=spread)


def _add_stepwise(sheet: _Sheet, terms: LaggedTerms) -> Effects:
    history, lags = terms.history, len(terms.history.lags)
    straight = select(on_the_past(terms.linear_correlations, history.n, history))
    curved, same_time = select(terms.curved()), select(terms.same_time())
    for each in (straight, curved, same_time):
        sheet.selection(each)
    now, past = np.split(same_time.statistics, [-lags], axis=1)
    sheet.signed(straight.statistics[:, 0], strongest(straight.statistics))
    sheet.signed(now[:, -1], past[:, 0], strongest(past))
    sheet.plain(np.abs(now[:, :-1]).max(axis=1), np.abs(curved.statistics[:, lags:]).max(axis=1))

    lag, weight = history.at_strongest(abs(curved.statistics), terms.curved_lags, straight.weights)
    sheet.plain(2.0 * (lag - 1) * (curved.strength > _CLEAR))
    # An effect at the same time echoes at later lags, so it counts first if it is the stronger.
    at_once = np.abs(now).max(axis=1) > np.maximum(curved.strength, np.abs(past).max(axis=1))
    weight = np.where(at_once, same_time.weights[:, -lags - 1], weight)
    return Effects(np.where(at_once, 0, lag), history.weights_in_units(weight))


def _add_linear(sheet: _Sheet, gram: Floats, history: History) -> float:
    n = history.n
    alone = select(on_the_past(gram, n, history), most=0)
    sheet.signed(alone.statistics[:, 0], strongest(alone.statistics))
    sheet.signed(*dense_statistics(gram, n, len(history.rows)))
    # Unlike an effect, a difference in noise or in smoothing looks the same with time reversed.
    backwards = np.arange(n * (1 + len(history.lags[:3]))).reshape(-1, n)[::-1].ravel()
    near = attrs.evolve(history, lags=history.lags[:3])
    sheet.plain(select(on_the_past(gram[np.ix_(backwards, backwards)], n, near)).strength)
    sheet.selection(select(on_the_past(without_drift(gram, history), n, history)))
    rest, shared = without_factors(gram, n)
    sheet.selection(select(on_the_past(rest, n, history)))
    sheet.nodes += [shared, np.log(alone.unexplained), gram[:n, n : 2 * n].diagonal().copy()]
    return float(np.median(shared))


def _add_uncentred(sheet: _Sheet, history: History) -> None:
    """Levels that differ between recordings may be each subject's own, or the work of an edge."""
    n = history.n
    if history.uncentred is None:
        sheet.pairs += [np.zeros((n, n), np.float32)] * 5
        sheet.nodes.append(1.0)
        return
    whole = attrs.evolve(history, values=history.uncentred)
    gram, root = whole.correlations(whole.lagged), len(history.rows) ** 0.5
    regression, now = on_the_past(gram, n, whole), gram[:n, :n]
    sheet.plain(select(regression).strength, select(flow_regression(whole)).strength)
    sheet.signed(select(regression, most=0).statistics[:, 0], root * now)
    sheet.signed(root * partial_correlations(now, n / root**2))
    sheet.nodes.append((whole.values * history.values)[history.present].mean(axis=0))


def _add_ranks(sheet: _Sheet, history: History) -> None:
    """The same on normal scores, for spiky series; with past means, for drawn-out effects."""
    scores, ties = normal_scores(history)
    totals = np.cumsum(scores, axis=0, dtype=float)
    widths = [min(width, history.reach) for width in (4, 16)[: 2 if history.n <= 600 else 0]]

    def terms(rows: Indices) -> list[Floats]:
        sums = [totals[rows - 1] - totals[np.maximum(rows - 1 - width, 0)] for width in widths]
        lagged = [scores[rows - lag] for lag in (0, *history.lags)]
        return lagged + [each.astype(scores.dtype) for each in sums]

    gram, n = history.correlations(terms), history.n
    sheet.selection(select(on_the_past(gram, n, history)))
    lags = slice(n * (1 + len(history.lags)))
    sheet.signed(*dense_statistics(gram[lags, lags], n, len(history.rows)))
    sheet.nodes.append(ties)


def _add_shapes(sheet: _Sheet, history: History) -> None:
    rows = history.rows[: _CELLS_FOR_SHAPES // history.n]
    values, innovations = history.values[: rows[-1] + 1], history.innovations[: rows[-1] + 1]
    sheet.signed(*shape.guarded_statistics(values, innovations, history.lags))
    slow, fast = power(values), power(innovations)
    for first, second in ((slow, slow), (fast, slow), (fast, fast)):
        sheet.pairs.append(np.log(inflation(first, second)).astype(np.float32))
    sheet.plain(*shape.shared_volatility(innovations[rows]))
    for columns, periodogram in ((values[rows], slow), (innovations[rows], fast)):
        columns -= columns.mean(axis=0)
        columns /= np.sqrt((columns**2).mean(axis=0) + 1e-9)
        sheet.plain(*shape.direction_statistics(columns))
        sheet.nodes += shape.shapes(columns, periodogram)
