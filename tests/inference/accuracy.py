"""What ``infer_edges`` finds, and invents, with its defaults. Each run's seed is its number."""

import warnings

import numpy as np
from scipy.signal import lfilter

from netsim import InputError, infer_edges


def f1(seed, n, rows, density, shared=0.0, empty=0.0):
    """On a VAR whose edges weigh 0.1 to 0.4, of either sign, and whose nodes keep 0.3."""
    rng = np.random.default_rng(seed)
    joined = (rng.random((n, n)) < density) & ~np.eye(n, dtype=bool)
    weights = joined * rng.uniform(0.1, 0.4, (n, n)) * rng.choice([-1, 1], (n, n)) + 0.3 * np.eye(n)
    weights *= min(1, 0.9 / np.abs(np.linalg.eigvals(weights)).max())
    own, common = rng.normal(size=(rows, n)), rng.normal(size=(rows, 1))
    series = np.sqrt(1 - shared) * own + np.sqrt(shared) * common
    for t in range(1, rows):
        series[t] += weights @ series[t - 1]
    series[rng.random(series.shape) < empty] = np.nan
    return infer_edges(series, truth=np.argwhere(joined.T)).f1.item()


def outcome(seed, n, rows, memory):
    """On independent AR(1) series."""
    noise = np.random.default_rng(seed).normal(size=(rows + 500, n))
    try:
        found = infer_edges(lfilter([1], [1, -memory], noise, axis=0)[500:]).selected.any()
    except InputError:
        return "refused"
    return "edge" if found else "none"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for runs, *model in [
        (20, 25, 4000, 0.04),
        (20, 25, 4000, 0.04, 0.5),
        (5, 200, 10**4, 0.01, 0, 0.01),
    ]:
        print(
            model, f"mean F1 of {runs}: {np.mean([f1(seed, *model) for seed in range(runs)]):.3f}"
        )
    sizes = [(25, 4000, 0), (50, 260, 0), (94, 337, 0)]
    for model in sizes + [(25, rows, memory) for memory in (0.9, 0.99, 1) for rows in (260, 4000)]:
        outcomes = [outcome(seed, *model) for seed in range(100)]
        print(
            model,
            f"of 100: {outcomes.count('edge')} with an edge, {outcomes.count('refused')} refused",
        )
