"""The manual's table and figure of br-scaling, from the searches' result files, and its bound."""

import sys

import numpy as np
import xarray as xr
from scipy.optimize import brentq
from scipy.special import log_ndtr

import netsim
from tests.studies import ROOT


def chance_of_recovery(trial):
    """As a function of the samples, for one who sees every node, and knows the gap and density.

    Each pair's score is then normal, with variance ``1 / (T (R_kk + R_ll))``, and the pair is taken
    for an edge where that is the likelier.
    """
    matrix, probed = trial.operator.sparse, trial.truth.nodes
    # The weights off the diagonal are small, so this is the diagonal of (I - A²)⁻¹.
    variances = 1 / (1 - np.asarray(matrix.multiply(matrix).sum(axis=1)).ravel()[probed])
    among = matrix[probed][:, probed].tocoo()
    upper = among.row < among.col
    joined = variances[among.row[upper]] + variances[among.col[upper]]
    edges = trial.graph.adjacency.tocoo()
    gap = matrix[edges.row[0], edges.col[0]]
    odds = np.log(trial.graph.n * (trial.graph.n - 1) / edges.nnz - 1)
    kinds, counts = np.unique(variances.round(2), return_counts=True)
    pairs = (np.outer(counts, counts) - np.diag(counts)) / 2

    def rightly(samples, sums, sign):
        distance = gap * np.sqrt(samples * sums)
        return log_ndtr(distance / 2 + sign * odds / distance)

    return lambda samples: np.exp(
        (pairs * rightly(samples, kinds[:, None] + kinds, 1)).sum()
        + (rightly(samples, joined, -1) - rightly(samples, joined, 1)).sum()
    )


def bound(n, graphs=400):
    trials = netsim.trials(ROOT / "scenarios/br-scaling.toml", graphs, overrides={"graph.n": n})
    chances = [chance_of_recovery(each) for each in trials]
    return np.exp(
        brentq(lambda u: np.mean([x(np.exp(u)) for x in chances]) - 0.9, 7, 21, xtol=1e-3)
    )


if __name__ == "__main__":
    found = xr.concat(map(xr.load_dataset, sys.argv[1:]), "graph_n")
    sizes = found.graph_n.values
    bounds = [bound(n) for n in sizes.tolist()]
    for n, least in zip(sizes, bounds, strict=True):
        rows = found[["value", "low", "high"]].sel(graph_n=n).to_dataarray().values.T / 1e6
        cells = " | ".join("{:.3g} ({:.3g}–{:.3g})".format(*each) for each in rows)
        print(f"| {n:,} | {cells} | {least / 1e6:.3g} |")
    print(netsim.power_law(found).to_dataframe())
    print("The bound's exponent:", np.polyfit(np.log(sizes), np.log(bounds), 1)[0])
    ax = netsim.plot_crossings(found, ylabel="samples for 90% exact recovery")
    ax.plot(sizes, bounds, ":", color="grey")
    ax.annotate(
        "bound", (sizes[-2], bounds[-2]), (4, -14), textcoords="offset points", color="grey"
    )
    ax.figure.savefig(ROOT / "docs/figures/br-scaling.png", dpi=130, bbox_inches="tight")
