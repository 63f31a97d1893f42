"""What each scaling of the series costs ``infer_centrality`` with inputs, where units agree.

The series are ``(I − α A)⁻¹ B z`` plus noise, with few inputs ``z``. Each run's seed is its number.
"""

import itertools
import warnings

import networkx as nx
import numpy as np

from netsim import infer_centrality

RUNS, ROWS = 100, 600


def found(seed, kind, noise, unevenness):
    """For each scaling, the share of the most central nodes that it ranks first."""
    rng = np.random.default_rng(seed)
    star = nx.star_graph((5, 11, 29)[seed % 3])
    graph, top = (star, 1) if kind == "star" else (nx.barabasi_albert_graph(40, 2, seed), 5)
    adjacency, n = nx.to_numpy_array(graph), len(graph)
    values, vectors = np.linalg.eigh(adjacency)
    spread = np.linalg.inv(np.eye(n) - rng.choice([0.5, 0.9]) * adjacency / values[-1])
    inputs = rng.normal(size=(ROWS, count := max(3, n // rng.choice([2, 5]))))
    acts = np.eye(n)[rng.permutation(n)[:count]]
    acts += (rng.random(acts.shape) < 0.1) * rng.uniform(0.1, 1, acts.shape)
    series = inputs @ acts @ spread
    series += noise * unevenness ** rng.uniform(-1, 1, n) * rng.normal(size=series.shape)
    central = np.argsort(np.abs(vectors[:, -1]))[-top:]
    rankings = (infer_centrality(series, inputs=inputs, standardize=x) for x in (None, True, False))
    return [np.isin(each.strength.to_numpy().argsort()[-top:], central).mean() for each in rankings]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("graph, noise, its unevenness: default, --standardize, --no-standardize")
    for case in itertools.product(("star", "hubs"), (0.1, 1), (1, 2)):
        print(case, np.mean([found(seed, *case) for seed in range(RUNS)], axis=0).round(2))
