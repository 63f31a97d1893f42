"""Where along an axis a mean reaches a level: how many samples does 90% recovery take?"""

from __future__ import annotations

import itertools
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.errors import InputError, NetsimWarning, suggest
from netsim.results.outline import dimension_name
from netsim.results.store import Status
from netsim.results.summary import Results, as_results, is_share, student, variable_of
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    import xarray as xr

_RESAMPLES = 1000
_FEW = 0.05


def crossing(results: Results, metric: str, *, along: str, level: float) -> xr.Dataset:
    """The value of ``along`` at which the mean of a variable first passes ``level``, up or down.

    It is interpolated between the two points that bracket it: for a share, its logit against the
    logarithm of a positive axis; otherwise on the scales, linear or logarithmic, on which the curve
    is straightest there. ``along`` is a dimension, or a parameter that a formula sets. The result
    has ``value``, and ``low`` and ``high``, a 95% interval from resampling the runs that also holds
    the error of the grid. Each is NaN where the finite values of the axis don't bracket it.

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
    values, share = variable_of(results, metric), is_share(results[metric])
    if share and not 0 < level < 1:
        raise InputError(f"level must be between 0 and 1 for the share {metric}, got {level}")
    axis, dim = axis_of(values, dimension_name(along))
    values = values.transpose(..., dim, "run")
    template = values.isel({dim: 0, "run": 0}, drop=True)
    positions = axis.broadcast_like(values.isel(run=0, drop=True)).transpose(*values.dims[:-1])

    status = results.status.transpose(*values.dims).values
    tried = np.maximum((status != Status.PENDING).sum(axis=-1), 1)
    lacking = np.isin(status, (Status.FAILED, Status.DECLINED, Status.SKIPPED)).sum(axis=-1) / tried
    counts, means = _resampled_means(values.values)
    found, worst = np.full((3, *template.shape), np.nan), 0.0
    for cell in np.ndindex(template.shape):
        at, x = (slice(None), *cell), positions.values[cell].astype(float)
        if (fit := _with_interval(x, counts[at], means[at], level, share)) is None:
            continue
        (value, low, high), (first, last) = fit
        # The trials that are left out may be the hard ones, so the mean of the rest can mislead.
        worst = max(worst, left_out := lacking[cell][(x >= first) & (x <= last)].max())
        if left_out > _FEW:
            low, high = np.minimum(low, first), np.maximum(high, last)
        found[at] = (value, low, high) if left_out < 0.5 else np.nan
    if worst > _FEW:
        message = (
            f"at a point next to a crossing, {worst:.0%} of the trials failed, declined or were "
            "skipped. Such a crossing may lie anywhere between its points, and is NaN if half did"
        )
        warnings.warn(message, NetsimWarning, stacklevel=2)
    title = f"{axis.attrs.get('long_name', along)} at which {metric} reaches {level:g}"
    variables = {
        name: (template.dims, each, {"long_name": title})
        for name, each in zip(("value", "low", "high"), found, strict=True)
    }
    return xr.Dataset(variables, template.coords)


def axis_of(variable: xr.DataArray, name: str) -> tuple[xr.DataArray, str]:
    """A numeric coordinate, and the dimension along which it changes most."""
    numeric = [
        str(key)
        for key, each in variable.coords.items()
        if each.dtype.kind in "fiu" and each.ndim and "run" not in each.dims
    ]
    if name not in numeric:
        raise InputError(f"the results have no numeric axis {name!r}; {suggest(name, numeric)}")
    return variable[name], steepest_dimension(variable[name])


def steepest_dimension(values: xr.DataArray) -> str:
    """The dimension along which values take the most distinct steps; of equals, the widest."""
    finite = values.where(np.isfinite(values))

    def steps(dim: str) -> tuple[float, float]:
        change = abs(finite.diff(dim)).fillna(0)
        return float((change > 0).sum(dim).mean()), float(change.sum(dim).mean())

    return max(map(str, values.dims), key=steps)


def _resampled_means(values: Floats) -> tuple[Floats, Floats]:
    """The counts and means over the last axis: as they are, and then in each resample of it.

    Whole runs are resampled, since the points of one run share their graph and noise.
    """
    runs, rng = values.shape[-1], np.random.default_rng(0)
    present = (~np.isnan(values)).reshape(-1, runs).T.astype(float)
    filled = np.nan_to_num(values).reshape(-1, runs).T
    counts, sums = [present.sum(axis=0)[None]], [filled.sum(axis=0)[None]]
    for some in np.array_split(range(_RESAMPLES), min(1 + runs // 2000, _RESAMPLES)):
        weights = np.array(
            [np.bincount(rng.integers(runs, size=runs), None, runs) for _ in some], float
        )
        counts.append(weights @ present)
        sums.append(weights @ filled)
    count, total = (np.concatenate(x).reshape(-1, *values.shape[:-1]) for x in (counts, sums))
    with np.errstate(invalid="ignore", divide="ignore"):
        return count, total / count


def _with_interval(
    axis: Floats, counts: Floats, means: Floats, level: float, share: bool
) -> tuple[Floats, tuple[float, float]] | None:
    """The crossing with its bounds, and its bracket. ``means`` are resamples × points."""
    order = np.argsort(axis)
    order = order[np.isfinite(axis[order]) & (counts[0, order] > 0)]
    if len(order) < 2:
        return None
    axis, counts, means = axis[order], counts[:, order], means[:, order]
    saturated = share & np.isin(means[0], (0, 1))
    if share:
        # Half a trial keeps the logit of a share of 0 or 1 finite, and on its side of the level.
        margin = np.minimum(0.5 / np.maximum(counts, 1), min(level, 1 - level) / 2)
        means = np.clip(means, margin, 1 - margin)
    if not np.isfinite(plain := _first_crossings(axis, means[:1] - level)[0]):
        return None
    after = max(int(np.searchsorted(axis, plain)), 1)
    bracket = axis[after - 1], axis[after]
    beside = [k for k in (after - 2, after + 1) if 0 <= k < len(axis) and not saturated[k]]

    # Resamples of few runs vary too little, by about what Student's t makes up for.
    runs = counts[0, [after - 1, after]].min()
    widening = student(runs) / student(np.inf) * np.sqrt(runs / max(runs - 1, 1))

    fits = []
    for (forth, back), upward in _scales(axis, means[0, [after - 1, after]], level, share):
        with np.errstate(invalid="ignore", divide="ignore"):
            x, excess = forth(axis), upward(means) - upward(np.array(level))
        crossings = _first_crossings(x, excess)
        shifts = [_bend(x, excess[0], after, k, crossings[0]) for k in beside]
        shifts = [each for each in shifts if np.isfinite(each)]
        doubt = max(map(abs, shifts), default=np.inf) / (x[after] - x[after - 1])
        low, high = np.quantile(crossings[1:], [0.025, 0.975], method="nearest")
        low, high = crossings[0] + widening * (np.array([low, high]) - crossings[0])
        # Twice the bend's effect, since the bend may itself grow within the bracket.
        low = min(low, max(low + 2 * min([0, *shifts]), x[after - 1]))
        high = max(high, min(high + 2 * max([0, *shifts]), x[after]))
        bounds = np.array([crossings[0], low, high])
        fits.append((doubt, back(np.where(np.isinf(bounds), np.nan, bounds))))
    doubt, found = fits[0] if share else min(fits, key=lambda fit: round(fit[0], 9))
    if np.isinf(doubt):  # Two points show no bend, so any of the scales may be the right one.
        found[1:] = np.min([x[1] for _, x in fits]), np.max([x[2] for _, x in fits])
    # A share of 0 or 1 bounds its logit on one side only, so the crossing may lie at the other end.
    found[1] = min(found[1], bracket[0]) if saturated[after] else found[1]
    found[2] = max(found[2], bracket[1]) if saturated[after - 1] else found[2]
    return found, bracket


def _scales(axis: Floats, ends: Floats, level: float, share: bool) -> list[tuple[Any, Any]]:
    """The scales of the axis and of the mean on which a curve may be straight, likeliest first."""
    same, log = (np.asarray, np.asarray), (np.log, np.exp)
    along = [log, same] if axis[0] > 0 else [same]
    if share:
        return [(each, _logit) for each in along]
    upward = [np.log, np.asarray] if min(*ends, level) > 0 else [np.asarray]
    if axis[-1] < 4 * axis[0] or axis[0] <= 0:
        along, upward = along[::-1], upward[::-1]
    return list(itertools.product(along, upward))


def _bend(x: Floats, excess: Floats, after: int, third: int, crossing: float) -> float:
    """How far a parabola through the bracket and a third point moves the crossing."""
    (a, b, c), (p, q, r) = x[[after - 1, after, third]], excess[[after - 1, after, third]]
    with np.errstate(invalid="ignore", divide="ignore"):
        slope = (q - p) / (b - a)
        curvature = ((r - q) / (c - b) - slope) / (c - a)
        return float(curvature * (crossing - a) * (b - crossing) / slope)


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
