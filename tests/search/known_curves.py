"""Searches on curves whose crossing is known. Run this module to print the manual's table."""

import math
import sys

import numpy as np
import xarray as xr
from scipy.optimize import brentq
from scipy.special import expit, ndtr

import netsim
from netsim.search.line import Line
from netsim.search.strategy import Strategy

GRID = [5e4, 1e5, 1.5e5, 2e5, 3e5, 4.5e5, 7e5, 1e6, 1.5e6, 2e6, 3e6]
"""That of br-sample-complexity.toml."""


def coin(mean):
    return mean, lambda rng, x, runs: (rng.random(runs) < mean(x)) * 1.0


def recovery(x, scale=1.0):
    """That each of 105 pairs, with normal errors, falls on its own side of a threshold."""
    return ndtr(np.sqrt(x / (3.6e4 * scale))) ** 105


def error(x):
    return 30 / np.sqrt(x)


def rare(x):
    return (3e4 / x) ** 2


def f1(x):
    return expit(1.5 * np.log(x / 1e5))


# The mean and a draw from it; the level; and whether it is a share.
CURVES = {
    "exact recovery": (*coin(recovery), 0.9, True),
    "logistic": (*coin(lambda x: expit(3 * np.log(x / 2e5))), 0.9, True),
    "levelling off at 0.96": (*coin(lambda x: 0.96 * recovery(x)), 0.9, True),
    "falling share": (*coin(lambda x: np.exp(-((x / 5e4) ** 2))), 0.5, True),
    "steep": (*coin(lambda x: expit(40 * np.log(x / 2e5))), 0.9, True),
    "F1": (f1, lambda rng, x, n: rng.beta(20 * f1(x), 20 - 20 * f1(x), n), 0.8, True),
    "skewed error": (error, lambda rng, x, n: error(x) * rng.gamma(4, 1 / 4, n), 0.1, False),
    "rare count": (rare, lambda rng, x, n: rng.poisson(rare(x), n) * 1.0, 0.1, False),
}


def crossing_of(mean, level):
    return math.exp(brentq(lambda u: mean(math.exp(u)) - level, 5, 17))


def search(draw, level, rng, *, share=True, precision=0.05, line=None, max_trials=20_000):
    """The last plan of a search, and its trials by value."""
    line = line or Line(1e4, 10, 1e7, whole=True)
    strategy = Strategy(
        line=line, level=level, share=share, precision=precision, max_trials=max_trials
    )
    seen = {}
    while (plan := strategy.plan(seen)).runs:
        for x, runs in plan.runs.items():
            earlier = seen.get(x, [])
            seen[x] = np.r_[earlier, draw(rng, x, runs - len(earlier))]
    return plan, seen


def repeated(name, repeats, rng, precision=0.05, scales=(1,)):
    """For each search: its error and half its width, in logarithms; if it covers; its trials."""
    mean, draw, level, share = CURVES[name]
    rows = []
    for scale in np.resize(scales, repeats):
        true = scale * crossing_of(mean, level)

        def scaled(rng, x, runs, scale=scale):
            return draw(rng, x / scale, runs)

        plan, seen = search(scaled, level, rng, share=share, precision=precision)
        rows.append([*judged(plan, true), sum(map(len, seen.values()))])
    return np.array(rows).T


def judged(found, true):
    value, low, high = (float(each) for each in (found.value, found.low, found.high))
    return math.log(value / true), math.log(high / low) / 2, low <= math.ceil(true) and true <= high


def on_the_grid(rng, scales):
    """The same of ``netsim.crossing``, on 11 points of 1,000 runs, for each scale of the curve."""
    mean, draw, level, _ = CURVES["exact recovery"]
    values = [[draw(rng, x / scale, 1000) for x in GRID] for scale in scales]
    shares = xr.DataArray(values, {"x": GRID}, ("curve", "x", "run"), "found", {"share": 1})
    found = netsim.crossing(shares, "found", along="x", level=level)
    true = crossing_of(mean, level) * np.asarray(scales)
    return np.array([judged(found.isel(curve=at), each) for at, each in enumerate(true)]).T


def _print(name, errors, widths, covers, trials):
    error = np.sqrt(np.nanmean(errors**2))
    cells = f"{np.nanmean(widths):.1%} | {error:.1%} | {covers.mean():.1%} | {np.mean(trials):,.0f}"
    print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    repeats, rng = int(sys.argv[1]), np.random.default_rng(0)
    # The crossing falls anywhere between the grid's points.
    scales = np.geomspace(0.6, 2.4, repeats)
    print("| Curve | Interval, ± | Error, RMS | Coverage | Trials |\n|---|---|---|---|---|")
    _print("grid", *(grid := on_the_grid(rng, scales)), 11_000)
    _print("matched", *repeated("exact recovery", repeats, rng, np.expm1(grid[1].mean()), scales))
    for precision in map(float, sys.argv[2:] or [0.05]):
        for name in CURVES:
            _print(f"{name}, {precision}", *repeated(name, repeats, rng, precision, scales))
