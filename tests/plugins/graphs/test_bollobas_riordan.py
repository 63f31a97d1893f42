from collections import Counter, defaultdict

import numpy as np
import pytest
from scipy import stats

from netsim import InputError
from netsim_plugins.graphs.bollobas_riordan import BollobasRiordan


def exact_probabilities(n, eta):
    """Follow every history of the definition, by degrees, to the simple graph that it leaves."""
    histories = {((0,) * n, frozenset()): 1.0}
    for node in np.arange(n).repeat(eta).tolist():
        following = defaultdict(float)
        for (degrees, edges), chance in histories.items():
            pending = np.add(degrees, np.arange(n) == node)
            for far in range(node + 1):
                joined = edges | {(far, node)} if far != node else edges
                key = tuple(pending + (np.arange(n) == far)), joined
                following[key] += chance * pending[far] / pending.sum()
        histories = following
    graphs = Counter()
    for (_, edges), chance in histories.items():
        graphs[edges] += chance
    return graphs


@pytest.mark.parametrize(("n", "eta"), [(2, 1), (4, 1), (3, 2), (3, 3)])
def test_small_graphs_have_their_exact_probabilities(n, eta):
    rng, model, draws = np.random.default_rng(1), BollobasRiordan(n=n, eta=eta), 3000
    seen = Counter(
        frozenset(zip(*np.triu(model.generate(rng).adjacency.toarray()).nonzero(), strict=True))
        for _ in range(draws)
    )
    exact = exact_probabilities(n, eta)
    assert seen.keys() <= exact.keys()
    test = stats.chisquare([seen[g] for g in exact], [draws * p for p in exact.values()])
    assert test.pvalue > 0.001


def test_degrees_follow_the_power_law():
    n, eta = 100_000, 3
    degree = BollobasRiordan(n=n, eta=eta).generate(np.random.default_rng(2)).degree
    for d in (3, 4, 6, 10, 20):
        share = 2 * eta * (eta + 1) / (d * (d + 1) * (d + 2))
        assert abs((degree == d).mean() - share) < 4 * np.sqrt(share / n)


def test_a_graph_past_the_memory_is_refused():
    with pytest.raises(InputError, match="GB of memory"):
        BollobasRiordan(n=10**12).generate(np.random.default_rng(0))
