"""Granger causality tests for measured series."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import ge
from numpy.random import Generator
from numpy.typing import NDArray

from netsim import (
    EdgeScores,
    Estimator,
    InputError,
    Needs,
    Observation,
    parameter,
    record,
    require_memory,
)
from netsim_plugins.estimators.edges.granger_test.inflation import (
    persistence_inflation,
    volatility_inflation,
)
from netsim_plugins.estimators.edges.granger_test.lag_order import choose_order
from netsim_plugins.estimators.precision import named, precision
from netsim_plugins.estimators.series.filtering import (
    Spectra,
    detect_filters_parameter,
    note_filtered,
)
from netsim_plugins.estimators.series.lagged_regression import LaggedSeries, whole_windows
from netsim_plugins.estimators.series.standard_series import (
    StandardSeries,
    fill_cells,
    standard_series,
)

_MOST_LAGS = 5
_STOP_BAND = 20.0  # The gain of a spectrum from which a fit of a few lags is misled.
_MASK = 0.2  # Standard deviations.
_SPARE_ROWS = 6  # The constant, and five residual degrees of freedom.


@attrs.frozen(kw_only=True)
class GrangerTest(Estimator):
    """Test whether each series' past helps to predict each other one, given the past of all.

    It fits a vector autoregression with a constant. A pair's score is the source's most significant
    coefficient in the target's equation, in the data's units. Its strength is the root of the Wald
    statistic of all the source's lags, reduced where slow series, shared volatility or outliers
    inflate it; p-values are from F. No lag is taken across a missing row. An empty cell is
    predicted from its row and the one before, and is not counted as evidence. Sharply filtered
    series get a little noise first. It records the order as ``lags``.
    """

    type_name = "granger_test"
    gives = ("edges", "p_values")
    default_clusterer = "evidence"

    lags: int | None = parameter(
        None, f"Order of the fit. By default the data choose it, up to {_MOST_LAGS}.", ge(1)
    )
    detect_filters: bool = detect_filters_parameter()

    @property
    def needs(self) -> Needs:
        order = self.lags or 1
        return Needs(lag=None, series=True, samples=order + _SPARE_ROWS, samples_per_node=order)

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        from scipy.special import fdtrc

        labels = observation.labels
        measured = standard_series(observation.series(), labels)
        most = self.lags or _most_lags(measured.present, len(labels))
        require_memory(40 * (len(labels) * (most + 1)) ** 2, f"testing {len(labels):,} series")
        _freedom(measured, most, labels)  # Refuses too few rows before any work.
        memory = measured.persistence
        if self.detect_filters and (spectra := Spectra.of(observation)):
            _mask_stop_bands(measured, spectra, labels, rng)
            if spectra.filtered.mean() > 0.5:  # They remember long, whatever their last value says.
                memory = np.ones(len(labels))
        fill_cells(measured)

        series = LaggedSeries(measured.values, measured.present)
        precision(series.covariance(0)[0], labels)  # Names collinear series.
        order = self.lags or choose_order(series, most)
        record("lags", order)
        fit = series.fit(order, labels)
        # A target's filled cells add no evidence, and they make its residuals look smaller too.
        freedom = _freedom(measured, order, labels)[:, None]
        wald = fit.wald * (freedom / fit.freedom) ** 2
        wald /= persistence_inflation(series, fit, memory, labels, rng)
        wald /= volatility_inflation(series, fit)

        strongest = np.abs(fit.weights / fit.errors).argmax(axis=2, keepdims=True)
        weights = np.take_along_axis(fit.weights, strongest, axis=2)[..., 0]
        return EdgeScores(
            weights * np.outer(measured.spread, 1 / measured.spread),
            labels,
            strength=np.sqrt(wald),
            p_values=fdtrc(order, freedom, wald / order),
        )


def _mask_stop_bands(
    measured: StandardSeries, spectra: Spectra, labels: NDArray[Any], rng: Generator
) -> None:
    """Add noise to the series that have a stop band, in place.

    Their own past predicts them almost exactly. What it leaves is not new shocks, but the filter's
    ripples at the ends and the fit's want of lags, which any other series helps to explain.
    """
    filtered = np.flatnonzero(spectra.gain > _STOP_BAND)
    if filtered.size:
        note_filtered(
            "a little noise was added to keep the tests valid; directions are less sure than in "
            "unfiltered series"
        )
    for k in filtered[np.argsort(labels[filtered])]:
        measured.values[:, k] += rng.normal(0, _MASK, len(measured.values)) * ~measured.empty[:, k]


def _most_lags(present: NDArray[np.bool_], n: int) -> int:
    """The highest order that leaves three rows for each coefficient, and loses few to gaps."""
    rows = {order: whole_windows(present, order).sum() for order in range(1, _MOST_LAGS + 1)}
    return max(
        (order for order, left in rows.items() if left >= max(3 * n * order + 5, rows[1] / 4)),
        default=1,
    )


def _freedom(measured: StandardSeries, order: int, labels: NDArray[Any]) -> NDArray[np.intp]:
    """Each target's residual degrees of freedom, from the rows where it was measured."""
    whole, unknowns = whole_windows(measured.present, order), len(labels) * order
    rows = whole.sum() - measured.empty[whole].sum(axis=0)
    if (short := rows < unknowns + _SPARE_ROWS).any():
        which = "there are fewer" if short.all() else f"these have fewer: {named(labels[short])}"
        raise InputError(
            f"{len(labels):,} series at order {order} need {unknowns + _SPARE_ROWS:,} values each "
            f"that follow no missing row, and {which}"
        )
    return rows - unknowns - 1
