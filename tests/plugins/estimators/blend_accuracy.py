"""How ``blend`` does where there are gaps: ``python -m tests.plugins.estimators.blend_accuracy``.

Prints the table in docs/blend.md.
"""

import warnings

import numpy as np

from netsim import Declined
from netsim_plugins.clusterers.gap_mixture import GapMixture
from netsim_plugins.estimators.edges.blend.estimator import Blend
from netsim_plugins.graphs.bollobas_riordan import BollobasRiordan
from netsim_plugins.observers.instrument import Instrument
from netsim_plugins.observers.random_subset import RandomSubset
from netsim_plugins.policies.laplacian import Laplacian
from netsim_plugins.policies.uniform import Uniform
from netsim_plugins.signals.var import Var

ROWS, RUNS = 50_000, 100
CASES = {
    "Nothing": (1, {}),
    "30% of the cells, at random": (1, {"missing": 0.3}),
    "30% of the rows, at random": (1, {"missing": 0.3, "shared": ("missing",)}),
    "30% of each series, in stretches of 100": (1, {"missing": 0.3, "gap": 100}),
    "Nothing, but there are 100 recordings": (100, {}),
}


def answers(policy, recordings, faults):
    """Each trial's scores, or None if it was declined; and the true weights."""
    observer = Instrument(probe=RandomSubset(fraction=0.15), **faults)
    for run in range(RUNS):
        rng = np.random.default_rng(run)
        graph = BollobasRiordan(n=100).generate(rng)
        operator = policy.combine(graph, rng)
        process = Var(samples=ROWS // recordings, recordings=recordings)
        seen = observer.observe(process.simulate(operator, graph, rng), graph, rng)
        try:
            yield Blend().estimate(seen, rng), operator.block(seen.labels)
        except Declined:
            yield None, operator.block(seen.labels)


def row(name, case):
    found = [each for each in answers(Laplacian(rho=0.9, lambda_=1), *case) if each[0] is not None]
    z = np.concatenate([(s.values - s.flatten(weights)) / s.errors for s, weights in found])
    exact = sum((GapMixture().split(s).selected == s.flatten(w != 0)).all() for s, w in found)
    declined = sum(scores is None for scores, _ in answers(Uniform(rho=0.9), *case))
    spread = np.sqrt(np.mean(z**2))
    return f"| {name} | {exact} | {spread:.2f} | {RUNS - len(found)} | {declined} |"


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # A directed system that passes looks like unequal noise.
    print("| Missing | Exact | Spread | Declined | Directed, and declined |\n|---|---|---|---|---|")
    for name, case in CASES.items():
        print(row(name, case), flush=True)
