"""The manual's tables for smooth signals and for communities.

Run it as ``python -m tests.plugins.estimators.smooth_accuracy [FOOTBALL.gml]``.
"""

import sys
import warnings

import numpy as np

import netsim
from tests.plugins.estimators.convex_problems import HIGH_PASS, SMOOTH

SMOOTH_FILTERS = {
    "`(I + L)⁻¹`": SMOOTH,
    "`exp(−L)`": SMOOTH | {"response": "heat"},
    "`(L⁺)^½`": SMOOTH | {"response": "pseudo_inverse"},
}


def study(graph, policy, samples, estimators, runs, **keys):
    scenario = {
        "graph": graph,
        "policy": policy,
        "signal": {"type": "graph_filter", "samples": samples, "sampler": "moments"},
        "learners": {name: {"estimator": name} for name in estimators},
    }
    return netsim.run(scenario | {"seed": 5, "runs": runs} | keys, workers=1)


def geometric(n):
    return {"type": "geometric", "n": n, "radius": (3 / n) ** 0.5, "connected": True}


def erdos_renyi(n, degree=6):
    return {"type": "erdos_renyi", "n": n, "p": degree / n, "connected": True}


def edges(name, graph, policy, samples, estimator, runs):
    """A trial that is declined counts as 0."""
    learners = [estimator, "correlation"]
    studies = (study(graph(n), policy, samples, learners, runs) for n in (20, 50, 100))
    means = (each.average_precision.fillna(0).mean("run").values for each in studies)
    cells = " | ".join(f"{ours:.2f} ({plain:.2f})" for ours, plain in means)
    print(f"| `{estimator}` | {graph.__name__} | {name} | {samples:,} | {cells} |", flush=True)


def communities(name, graph, true=1, attribute=None):
    for words, policy in SMOOTH_FILTERS.items():
        metrics = [{"type": "community_error", "attribute": attribute}] if attribute else []
        found = study(graph, policy, 1000, ["spectral_communities"], 50, metrics=metrics)
        counts = found.communities.values
        cells = [f"{np.mean(counts == true):.0%}", f"{counts.min():.0f} to {counts.max():.0f}"]
        cells += [f"{found[x].mean():.2f}" for x in ("misplaced", "adjusted_rand") if attribute]
        print(f"| {name} | {words} | {' | '.join(cells)} |", flush=True)


def main(football=None):
    warnings.simplefilter("ignore")
    for name, policy in SMOOTH_FILTERS.items():
        edges(name, geometric, policy, 1000, "log_degree", 20)
    for graph in (geometric, erdos_renyi):
        edges("`I − A/2`", graph, HIGH_PASS, 200_000, "spectral_templates", 5)
    if football:
        communities("Football", {"type": "file", "path": football}, 12, "value")
    communities("Two blocks of 50", {"type": "stochastic_block", "connected": True}, 2, "block")
    for degree in (12, 5):
        communities(f"Erdős–Rényi, degree {degree}", erdos_renyi(100, degree))


if __name__ == "__main__":
    main(*sys.argv[1:])
