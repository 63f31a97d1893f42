"""Where along an axis a mean reaches a level: how many samples does 90% recovery take?"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from netsim.errors import InputError, suggest
from netsim.results.outline import dimension_name
from netsim.results.summary import Results, as_results, is_share, variable_of
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    import xarray as xr

_RESAMPLES = 1000


def crossing(results: Results, figure: str, *, along: str, level: float) -> xr.Dataset:
    """The value of ``along`` at which the mean of ``figure`` first passes ``level``, up or down.

    It is interpolated between the two points that bracket it: for a share, its logit against the
    logarithm of a positive axis; otherwise linearly. ``along`` is a dimension, or a parameter that
    a formula sets. The result has ``value``, and ``low`` and ``high``, its 95% interval from
    resampling the runs. Each is NaN where the finite values of the axis don't bracket it.

    >>> scenario = {"graph": "bollobas_riordan", "policy": "laplacian", "signal": "var"}
    >>> changes = {"graph.n": 20, "learners.paper.estimator": "granger"}
    >>> changes["sweep.signal.samples"] = [1000, 3000, 10_000, 30_000]
    >>> results = netsim.run(scenario, runs=10, overrides=changes, workers=1)
    >>> needed = netsim.crossing(results, "f1", along="signal_samples", level=0.9)
    >>> 1000 < needed.value.item() < 30_000
    True
    """
    import xarray as xr

    results = as_results(results)
    values, share = variable_of(results, figure), is_share(results[figure])
    if share and not 0 < level < 1:
        raise InputError(f"level must be between 0 and 1 for the share {figure}, got {level}")
    axis, dim = axis_of(values, dimension_name(along))
    values = values.transpose(..., dim, "run")
    template = values.isel({dim: 0, "run": 0}, drop=True)
    positions = axis.broadcast_like(values.isel(run=0, drop=True)).transpose(*values.dims[:-1])

    # Whole runs are resampled, since the points of one run share their graph and noise.
    runs, rng = values.sizes["run"], np.random.default_rng(0)
    weights = np.ones((_RESAMPLES + 1, runs), np.float32)
    for row in weights[1:]:
        row[:] = np.bincount(rng.integers(runs, size=runs), minlength=runs)
    found = np.full((3, *template.shape), np.nan)
    for cell in np.ndindex(template.shape):
        curve = positions.values[cell].astype(float), values.values[cell]
        found[(slice(None), *cell)] = _with_interval(*curve, weights, level, share)
    title = f"{axis.attrs.get('long_name', along)} at which {figure} reaches {level:g}"
    variables = {
        name: (template.dims, each, {"long_name": title})
        for name, each in zip(("value", "low", "high"), found, strict=True)
    }
    return xr.Dataset(variables, template.coords)


def axis_of(figure: xr.DataArray, name: str) -> tuple[xr.DataArray, str]:
    """A numeric coordinate, and the dimension along which it changes most."""
    numeric = [
        str(key)
        for key, each in figure.coords.items()
        if each.dtype.kind in "fiu" and each.ndim and "run" not in each.dims
    ]
    if name not in numeric:
        raise InputError(f"the results have no numeric axis {name!r}; {suggest(name, numeric)}")
    return figure[name], steepest_dimension(figure[name])


def steepest_dimension(values: xr.DataArray) -> str:
    """The dimension along which values take the most distinct steps; of equals, the widest."""
    finite = values.where(np.isfinite(values))

    def steps(dim: str) -> tuple[float, float]:
        change = abs(finite.diff(dim)).fillna(0)
        return float((change > 0).sum(dim).mean()), float(change.sum(dim).mean())

    return max(map(str, values.dims), key=steps)


def _with_interval(
    axis: Floats, values: Floats, weights: Floats, level: float, share: bool
) -> Floats:
    present = ~np.isnan(values)
    order = np.argsort(axis)
    order = order[np.isfinite(axis[order]) & present[order].any(axis=1)]
    if len(order) < 2:
        return np.full(3, np.nan)
    axis, values, present = axis[order], np.nan_to_num(values[order]), present[order]
    counts = weights @ present.T.astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = weights @ values.T / counts
        # Half a trial keeps the logit of a share of 0 or 1 finite, and on its side of the level.
        margin = np.minimum(0.5 / counts, min(level, 1 - level) / 2)
    saturated = share & np.isin(means[0], (0, 1))
    if share:
        means, level = _logit(np.clip(means, margin, 1 - margin)), float(_logit(np.array(level)))
    logarithmic = share and axis[0] > 0
    axis = np.log(axis) if logarithmic else axis
    crossings = _first_crossings(axis, means - level)
    if not np.isfinite(crossings[0]):
        return np.full(3, np.nan)
    found = np.array([crossings[0], *np.quantile(crossings[1:], [0.025, 0.975], method="nearest")])
    # A share of 0 or 1 bounds its logit on one side only, so the crossing may lie at the other end.
    after = max(int(np.searchsorted(axis, found[0])), 1)
    found[1] = min(found[1], axis[after - 1]) if saturated[after] else found[1]
    found[2] = max(found[2], axis[after]) if saturated[after - 1] else found[2]
    found[np.isinf(found)] = np.nan
    return np.exp(found) if logarithmic else found


def _logit(share: Floats) -> Floats:
    return np.log(share / (1 - share))


def _first_crossings(axis: Floats, excess: Floats) -> Floats:
    """Where each row passes zero the way that the first row does; ±inf if beyond the axis."""
    start = excess[0, np.argmax(excess[0] != 0)]
    falling = start < 0 if excess[0, 0] == 0 else start > 0
    excess = -excess if falling else excess
    reached = excess >= 0
    after = np.maximum(reached.argmax(axis=1), 1)
    below, above = (excess[np.arange(len(excess)), at] for at in (after - 1, after))
    with np.errstate(invalid="ignore", divide="ignore"):
        crossings = axis[after - 1] + (axis[after] - axis[after - 1]) * below / (below - above)
    crossings[excess[:, 0] == 0] = axis[0]
    crossings[excess[:, 0] > 0] = -np.inf
    crossings[~reached.any(axis=1) | np.isnan(crossings)] = np.inf
    return crossings
